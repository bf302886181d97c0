from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scenewright import CaptionOptions, ScenewrightError, Step, caption


class Caption(Step):
    """Captions a data source's videos into scripts.jsonl, in the step's folder."""

    Options = CaptionOptions
    options: CaptionOptions

    def run(self, inputs: Mapping[str, Path], folder: Path) -> dict[str, Any]:
        batch = caption(output=folder / "scripts.jsonl", **dict(self.options))
        if not batch.captioned:  # A later step would find no scripts, or an earlier run's.
            first = next(iter(batch.failures.values()))
            raise ScenewrightError(
                f"none of its {len(batch.failures)} videos was captioned. {first}"
            )
        return {"captioned": batch.captioned, "failed": len(batch.failures), "scenes": batch.scenes}
