"""Plugins as a third party would write them, found through toys-1.0.dist-info."""

import json
import os
import random
import signal
from pathlib import Path

from scenewright import Backbone, InputPath, PluginOptions, Reply, Step, media


class Grid(Backbone):
    """A scene every few seconds, named after the colour that it really shows."""

    hears = True

    class Options(PluginOptions):
        every_s: float = 5
        model: str = "toy"
        batch: int = 1

    @property
    def batch_size(self):
        return self.options.batch

    def prepare(self, clip):
        return clip, media.read(clip, fps=2, max_pixels=64)

    def write(self, inputs):
        return [self._reply(*one) for one in inputs]

    def _reply(self, clip, footage):
        calls = Path(os.environ["TOY_CALLS"])
        if len(calls.read_text().splitlines()) == int(os.environ.get("TOY_DIE_AFTER", -1)):
            os.kill(os.getpid(), signal.SIGKILL)
        if "poison" in clip.id:
            raise RuntimeError("the model choked")
        with calls.open("a") as file:
            print(clip.id.encode(errors="replace").decode(), clip.start, clip.end, file=file)
        scenes, start = [], 0
        while start < clip.duration:
            end = min(start + self.options.every_s, clip.duration)
            frame = footage.frames[min(int(start + end), len(footage.frames) - 1)]
            events = f"Mostly {('red', 'green', 'blue')[frame[0, 0].argmax()]}."
            scenes.append({"timestamp": [start, end], "events": events, "dialogue": "Hello."})
            start = end
        return Reply(json.dumps(scenes))


class Needy(Grid):
    extra = "heavy"


class Future(Grid):
    api_version = 99


class Note(Step):
    """Counts the lines of a file, and draws a random number."""

    class Options(PluginOptions):
        file: InputPath | None = None
        lr: float = 1.0
        language: str = "en"

    def run(self, inputs, folder):
        lines = len(self.options.file.read_text().splitlines()) if self.options.file else 0
        return {"lines": lines, "after": list(inputs), "random": random.random()}
