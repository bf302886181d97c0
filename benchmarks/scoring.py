"""How long timing scores take: for a benchmark's worth of clips, ten times that, and two films.

Each is one whole `scenewright eval` command, the best of three, on generated files in the layout
of the paper's authors, whose prediction rows repeat the references.
"""

import json
import random
import tempfile
from itertools import pairwise
from pathlib import Path

from commands import timed

KEYS = (
    "segment_detail_caption camera_state video_background storyline shooting_style "
    "speech_content acoustics_content"
).split()
WORDS = "the a man woman walks slowly through bright room camera pans music plays and says".split()


def scenes(count: int, seconds: int, words: int, draw: random.Random) -> list[dict[str, str]]:
    cuts = [0, *sorted(draw.sample(range(1, seconds), count - 1)), seconds]
    each = max(1, round(words / count / len(KEYS)))
    return [
        {"timestamp": f"{a // 60:02}:{a % 60:02}-{b // 60:02}:{b % 60:02}"}
        | {key: " ".join(draw.choices(WORDS, k=each)) + "." for key in KEYS}
        for a, b in pairwise(cuts)
    ]


def measure(clips: int, scene_counts: range, seconds: int, words: int) -> dict[str, float]:
    draw = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        predictions, references = Path(folder, "p.jsonl"), Path(folder, "r.jsonl")
        with predictions.open("w") as predicted, references.open("w") as truths:
            for clip in range(clips):
                truth, guess = (
                    scenes(draw.choice(scene_counts), seconds, words, draw) for _ in "ab"
                )
                row = {"clip_path": f"{clip}.mp4", "duration": seconds, "human_json_anno": truth}
                print(json.dumps(row), file=truths)
                row |= {"prediction": json.dumps(guess), "prediction_json": guess}
                print(json.dumps(row), file=predicted)
        seconds_taken, peak_gb = min(timed(["eval", predictions, references]) for _ in range(3))
    return {"seconds": round(seconds_taken, 2), "peak_gb": round(peak_gb, 2)}


if __name__ == "__main__":
    figures = {
        "1122_clips": measure(1122, range(3, 9), 60, 1000),
        "11220_clips": measure(11220, range(3, 9), 60, 1000),
        "10000_scenes": measure(1, range(10_000, 10_001), 100_000, 200_000),
    }
    print(json.dumps(figures))
