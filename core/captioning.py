"""`scenewright.caption`: the call behind the command and the manifest step."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Self, overload

from pydantic import BeforeValidator, Field, model_validator

from scenewright import hooks, outputs
from scenewright.contracts import Backbone, DataSource
from scenewright.errors import ScenewrightError
from scenewright.logs import log
from scenewright.options import Overwrite, PluginOptions, Use, validated
from scenewright.schema import Clip, Failure, Script, Seconds
from scenewright.scripts import dump_script, load_scripts
from scenewright.settings import merge_settings

Location = str | os.PathLike[str]


def _track(choice: object) -> object:
    return int(choice) if isinstance(choice, str) and choice.isdecimal() else choice


class CaptionOptions(PluginOptions):
    source: Annotated[DataSource, Use("files")] = Field(description="Where the videos come from.")
    backbone: Annotated[Backbone[Any], Use("qwen-omni")] = Field(
        {}, validate_default=True, description="What writes the scenes."
    )
    limit: int | None = Field(None, ge=1, description="Caption only the first so many videos.")
    start: Seconds = Field(0, description="Begin at this time in each video.")
    end: Seconds | None = Field(None, description="Stop at this time in each video.")
    audio_track: Annotated[int | str | None, BeforeValidator(_track)] = Field(
        None, description="A number from 1, or a language tag. Default: a player's choice."
    )
    window_s: float = Field(60, ge=3, le=600, description="A long video goes in windows this long.")
    overwrite: Overwrite = False

    @model_validator(mode="after")
    def _range_runs_forwards(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError(f"end ({self.end:g} s) must be after start ({self.start:g} s).")
        return self


@dataclass
class Batch:
    """What came of captioning several videos. Iterate over it for the scripts."""

    output: Path | None = None
    captioned: int = 0
    scenes: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """The cause, by clip id."""
    _kept: list[Script] = field(default_factory=list, repr=False)

    def __iter__(self) -> Iterator[Script]:
        # With an output, scripts are read back one at a time, so any number fits in memory.
        return load_scripts(self.output) if self.output and self.captioned else iter(self._kept)

    def __len__(self) -> int:
        return self.captioned


@overload
def caption(
    source: Location, *, model: str | None = ..., output: Location | None = ..., **options: Any
) -> Any: ...
@overload
def caption(
    source: Iterable[Location] | Mapping[str, Any] | DataSource,
    *,
    model: str | None = ...,
    output: Location | None = ...,
    **options: Any,
) -> Batch: ...
def caption(
    source: Any, *, model: str | None = None, output: Location | None = None, **options: Any
) -> Script | Batch:
    """Caption one video and return its Script, or several and return a Batch.

    Args:
        source: A video, a folder, a list file, several of these, or a data source.
        model: Short for the backbone's `model` option.
        output: A `.json` file for one script, or a `.jsonl` file for any number.
        options: Those of CaptionOptions: `backbone` (a name, a mapping of `use` and options, or
            an object), `limit`, `start`, `end`, `audio_track`, `window_s` and `overwrite`.

    Raises:
        ScenewrightError: For a wrong setting, or when the one video named cannot be captioned.
    """
    one_path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    if not isinstance(source, Mapping | DataSource):
        source = {"paths": [source] if one_path else list(source)}
    if model is not None:
        if isinstance(options.get("backbone"), Backbone):
            raise ScenewrightError("model: a backbone object has its model already.")
        options = merge_settings(options, {"backbone": {"model": model}})
    chosen = validated(CaptionOptions, {**options, "source": source})
    batch = _caption_all(chosen, Path(output).expanduser() if output else None)
    if not (one_path and is_one_video(chosen.source, one_path)):
        return batch
    for cause in batch.failures.values():
        raise ScenewrightError(cause)
    return next(iter(batch))


def is_one_video(source: DataSource, path: Path) -> bool:
    """Whether `path` is the source's one video, rather than a folder or a list of them."""
    return [os.path.realpath(clip.video) for clip in islice(source.clips(), 2)] == [
        os.path.realpath(path)
    ]


def failures_path(output: Path) -> Path:
    return output.with_suffix(".failures.jsonl")


def _caption_all(options: CaptionOptions, output: Path | None) -> Batch:
    # These bring in PyAV and numpy, which validating a manifest has no use for.
    from scenewright.captioner import Captioner
    from scenewright.console import progress_bar

    _check(options, output)
    total = options.limit if (count := options.source.count()) is None else count
    total = min(total, options.limit) if total and options.limit else total
    batch = Batch(output)
    # Scripts in an earlier output that this run has not made again: replacing it would lose them.
    unmatched: set[object] = set()
    with ExitStack() as stack:
        if output:
            file = stack.enter_context(
                outputs.writing(
                    output, overwrite=options.overwrite, loses_work=lambda: bool(unmatched)
                )
            )
            if output.exists() and not options.overwrite:
                unmatched.update(map(_subject, load_scripts(output)))
                log.info("An earlier output will be replaced", path=output)
        bar = stack.enter_context(progress_bar("Captioning", total))
        for clip, result in Captioner(options.backbone, options.window_s).scripts(
            _clips(options), bar
        ):
            if isinstance(result, Failure):
                batch.failures[clip.id] = result.cause
                (log.debug if total == 1 else log.error)("Failed", id=clip.id, cause=result.cause)
                hooks.call("clip_failed", clip=clip, cause=result.cause)
                continue
            batch.captioned += 1
            batch.scenes += len(result.scenes)
            unmatched.discard(_subject(result))
            if output:
                file.write(dump_script(result, indent=2 if _holds_one(output) else None))
            else:
                batch._kept.append(result)
            log.info("Captioned", id=clip.id, scenes=len(result.scenes))
            for warning in result.warnings:
                log.warning(warning, id=clip.id)
            hooks.call("clip_captioned", script=result)
    if output and not _holds_one(output):
        _record_failures(batch.failures, failures_path(output), options.overwrite)
    return batch


def _check(options: CaptionOptions, output: Path | None) -> None:
    problems = options.source.problems() + options.backbone.problems()
    if problems:
        raise ScenewrightError("\n".join(problems))
    first = list(islice(_clips(options), 2))
    if not first:
        raise ScenewrightError(f"The source {options.source.name} has no videos.")
    if output is None:
        return
    if output.suffix.lower() not in (".json", ".jsonl"):
        raise ScenewrightError(f"{output}: the output must end in .json (one script) or .jsonl.")
    if not _holds_one(output):
        outputs.check_writable(failures_path(output), overwrite=options.overwrite)
    elif len(first) > 1:
        raise ScenewrightError(
            f"{output} can hold one script, but there are several videos. "
            f"Write to {output.with_suffix('.jsonl')}."
        )


def _clips(options: CaptionOptions) -> Iterator[Clip]:
    for clip in islice(options.source.clips(), options.limit):
        ends = [end for end in (clip.end, options.end) if end is not None]
        yield replace(
            clip,
            start=max(clip.start, options.start),
            end=min(ends, default=None),
            audio_track=clip.audio_track if options.audio_track is None else options.audio_track,
        )


def _holds_one(output: Path) -> bool:
    return output.suffix.lower() == ".json"


def _subject(script: Script) -> object:
    """What a script is of, and what made it. A new one replaces an old one if these agree."""
    maker = script.made_by.backbone, script.made_by.model
    return script.video, script.duration, script.span, script.audio_track, maker


def _record_failures(failures: dict[str, str], path: Path, overwrite: bool) -> None:
    rows = [
        json.dumps({"id": id, "cause": why}, ensure_ascii=False) for id, why in failures.items()
    ]
    if rows:
        outputs.write_text(path, "\n".join(rows) + "\n", overwrite=overwrite)
    else:
        outputs.remove_if_ours(path)
