import json
from pathlib import Path

import pytest

import scenewright
from scenewright import Backbone, Failure, Reply, ScenewrightError, media

from support.videos import make_video, shots

MANIFEST = """
steps:
  grounding:
    source: {use: charades-sta, annotations: sta.txt, videos: videos}
"""


class Spotter(Backbone):
    """Says when the colour that a prompt names really fills the picture."""

    def __init__(self):
        super().__init__()
        self.prompts = []

    def prepare(self, clip):
        return media.read(clip, fps=1, max_pixels=64, sound=False).frames

    def write(self, inputs):
        return [Failure("it only answers")] * len(inputs)

    def answer(self, inputs, prompts, schema=None, *, max_tokens=None):
        self.prompts += prompts
        return list(map(self._reply, inputs, prompts))

    def _reply(self, frames, prompt):
        if "poison" in prompt:
            return Failure("it choked")
        colours = [("Red", "Green", "Blue")[frame[0, 0].argmax()] for frame in frames]
        seconds = [second for second, colour in enumerate(colours) if colour in prompt]
        return Reply(f"I see it at {seconds[0]} - {seconds[-1] + 1} seconds." if seconds else "No.")


@pytest.fixture(autouse=True)
def _benchmark():
    Path("videos").mkdir()
    make_video(Path("videos/00123.mp4"), 10, shots(3, 8))
    Path("m.yaml").write_text(MANIFEST)


def run(*lines, **options):
    Path("sta.txt").write_text("\n".join(lines))
    summary = scenewright.run("m.yaml", {"steps": {"grounding": {"backbone": Spotter()} | options}})
    return summary["status"], summary["steps"]["grounding"]


def answers():
    return list(map(json.loads, Path("runs/m/grounding/answers.jsonl").read_text().splitlines()))


def test_an_overlap_on_a_threshold_counts_an_overrun_is_kept_and_no_answer_is_a_miss():
    lines = ["0 10##Red", "0 10##Green", "8 10##Blue", "8 10.5##Blue again", "0 5##Purple"]
    status, figures = run(*(f"00123 {line}" for line in lines))
    assert [answer["iou"] for answer in answers()] == [0.3, 0.5, 1, 0.8, 0]
    low, high = figures.pop("miou_interval")
    assert low < 0.52 < high
    assert status == "done"
    assert figures == {
        "r1@0.3": 0.8,
        "r1@0.5": 0.6,
        "r1@0.7": 0.4,
        "miou": pytest.approx(0.52),
        "queries": 5,
        "unanswered": 1,
        "failed": 0,
    }
    assert answers()[1] == {
        "id": "00123",
        "query": "Green",
        "span": [0, 10],
        "reply": "I see it at 3 - 8 seconds.",
        "found": [3, 8],
        "iou": 0.5,
    }


def test_failures_are_counted_and_left_out():
    Path("videos/bad.mp4").write_text("not a video")
    lines = [
        "gone 0 3##Red",
        "gone 3 8##Green",
        "00123 0 3##poison",
        "00123 0 3##Red",
        "bad 0 3##Red",
    ]
    status, figures = run(*lines)
    assert (status, figures["queries"], figures["failed"], figures["miou"]) == ("partial", 5, 4, 1)
    assert "gone.mp4" in answers()[0]["cause"]
    assert answers()[2]["cause"] == "it choked"


def test_nothing_scored_is_not_a_score_of_zero():
    _, figures = run("gone 0 3##Red")
    assert (figures["r1@0.5"], figures["miou"], figures["miou_interval"]) == (None, None, None)


def test_the_prompt_gives_the_length_and_only_a_new_one_is_asked_again():
    backbone = Spotter()
    for options in ({}, {}, {"prompt": "When in {duration} s: {query}?"}):
        run("00123 0 3##Red", "gone 0 3##Red", backbone=backbone, limit=1, **options)
    default, own = backbone.prompts
    assert "10.0 seconds long" in default
    assert "START - END seconds" in default
    assert own == "When in 10.0 s: Red?"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": "When?"}, "must have {query}"),
        ({"prompt": "{query} {duraton}"}, "Did you mean 'duration'"),
        ({"backbone": "grid"}, "lacks AnswersPrompts"),
        ({"source": {"use": "files", "paths": "videos"}}, "files has no queries"),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(ScenewrightError, match=message):
        run("00123 0 3##Red", **options)
