import json
from pathlib import Path

import click

from scenewright.cli.common import show_logs, work_options


@click.command()
@click.argument("manifest", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Validate, print the resolved manifest, and stop.")
@work_options
def run(
    manifest: Path,
    dry_run: bool,
    assignments: tuple[str, ...],
    overwrite: bool,
    quiet: bool,
    verbose: bool,
) -> None:
    """Run the steps of a YAML manifest, and print their figures."""
    from scenewright import runs
    from scenewright.settings import parse_assignments

    show_logs(quiet=quiet, verbose=verbose)
    settings = parse_assignments(assignments) | ({"overwrite": True} if overwrite else {})
    result = runs.run(manifest, settings, dry_run=dry_run)
    if dry_run:
        click.echo(runs.as_yaml(result), nl=False)
        return
    click.echo(json.dumps(result, indent=2, default=str))
    if result["status"] != "done":
        raise click.exceptions.Exit(1)
