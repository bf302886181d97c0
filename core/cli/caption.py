import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenewright.cli.common import show_logs, work_options
from scenewright.errors import ScenewrightError
from scenewright.logs import log

if TYPE_CHECKING:
    from scenewright.captioning import Batch, CaptionOptions


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--backbone", metavar="NAME", help="What writes the scenes: see `plugins`.")
@click.option("--model", metavar="ID", help="The backbone's model: a hub id or a folder.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A .json file for one script, or .jsonl for several. Default: named after the input.",
)
@click.option("--limit", type=int, metavar="N", help="Caption only the first N videos.")
@click.option("--start", metavar="TIME", help="Begin at this time, such as 90 or 1:30.")
@click.option("--end", metavar="TIME", help="Stop at this time.")
@click.option("--audio-track", metavar="TRACK", help="A number from 1, or a language tag.")
@work_options
def caption(
    inputs: tuple[str, ...],
    model: str | None,
    output: Path | None,
    assignments: tuple[str, ...],
    quiet: bool,
    verbose: bool,
    **flags: Any,
) -> None:
    """Write the script of each video.

    INPUT is a video, a folder, or a list of videos (.txt, .csv or .tsv). One video's script is
    printed as well as saved. Run the same command again to go on after a stop.
    """
    from scenewright import captioning, printing
    from scenewright.options import validated
    from scenewright.settings import merge_settings, parse_assignments

    show_logs(quiet=quiet, verbose=verbose)
    if absent := [name for name in inputs if not os.path.exists(name)]:  # noqa: PTH110
        raise ScenewrightError(f"{absent[0]}: No such file or directory.")
    settings = {"source": {"paths": list(inputs)}, **flags}
    if model:
        settings = merge_settings(settings, {"backbone": {"model": model}})
    settings = merge_settings(settings, parse_assignments(assignments))
    options = validated(captioning.CaptionOptions, settings)
    first = Path(inputs[0])
    one = len(inputs) == 1 and captioning.is_one_video(options.source, first)
    output = output or _default_output(first if len(inputs) == 1 else Path("videos"), one, options)
    arguments: dict[str, Any] = dict(options) | ({"source": first} if one else {})
    result = captioning.caption(output=output, **arguments)
    if one:
        click.echo(printing.readable(result, min(shutil.get_terminal_size((100, 0)).columns, 100)))
        log.info("Saved", path=output)
    else:
        _report(result, output, captioning.failures_path(output))


def _default_output(named: Path, one: bool, options: "CaptionOptions") -> Path:
    """In the working folder. A trial gets a name of its own, apart from the full result."""
    parts = [named.stem if named.is_file() else named.resolve().name or "videos"]
    if options.start or options.end:
        parts.append(f"{options.start:g}-{f'{options.end:g}' if options.end else 'end'}")
    if options.audio_track is not None:
        parts.append(f"track-{Path(str(options.audio_track)).name}")
    return Path(".".join([*parts, "script.json" if one else "scripts.jsonl"]))


def _report(batch: "Batch", output: Path, failures: Path) -> None:
    total = batch.captioned + len(batch.failures)
    saved = f": {click.format_filename(output)}" if batch.captioned else "."
    click.echo(f"Captioned {batch.captioned} of {total} video{'s' * (total != 1)}{saved}")
    if total == len(batch.failures) == 1:
        log.error(*batch.failures.values())
    if batch.failures:
        if failures.exists():
            click.echo(f"{len(batch.failures)} failed: {click.format_filename(failures)}")
        raise click.exceptions.Exit(1)
