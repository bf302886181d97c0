"""What the steps that score a benchmark share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

from pydantic import Field

from scenewright import (
    Clip,
    DataSource,
    Overwrite,
    PluginOptions,
    ScenewrightError,
    Use,
    write_text,
)


class ScoringOptions(PluginOptions):
    source: Annotated[DataSource, Use()] = Field(description="The benchmark.")
    limit: int | None = Field(None, ge=1, description="Score only the first so many videos.")
    seed: int = Field(0, ge=0, description="Seeds the bootstrap interval.")
    overwrite: Overwrite = False


def clips_with(what: Literal["questions", "queries"], options: ScoringOptions) -> list[Clip]:
    clips = [clip for clip in islice(options.source.clips(), options.limit) if getattr(clip, what)]
    if not clips:
        raise ScenewrightError(f"The source {options.source.name} has no {what}.")
    return clips


def mean(values: Sequence[float]) -> float | None:
    """None where nothing was scored, which is not a score of 0."""
    return fmean(values) if values else None


def save_answers(rows: Iterable[Mapping[str, Any]], folder: Path, options: ScoringOptions) -> None:
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    write_text(folder / "answers.jsonl", text, overwrite=options.overwrite)
