"""What the benchmarks' sources share: a file of annotations, and a folder of videos."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

from pydantic import Field

from scenewright import Clip, DataSource, InputPath, PluginOptions, ScenewrightError
from scenewright.plugins.datasources.video_folders import VideoFolder


class BenchmarkOptions(PluginOptions):
    annotations: InputPath = Field(description="The benchmark's own annotation file.")
    videos: InputPath | None = Field(
        None, description="The folder of videos. A step that opens none does not need it."
    )


class Benchmark(DataSource):
    """Reads all of its annotations before the first clip, so a bad row costs no model's time."""

    Options = BenchmarkOptions
    options: BenchmarkOptions

    @abstractmethod
    def read(self, videos: VideoFolder) -> Iterator[Clip]:
        """The clips, each once, in the annotations' order."""

    def clips(self) -> Iterator[Clip]:
        return iter(self._clips)

    def count(self) -> int:
        return len(self._clips)

    def problems(self) -> list[str]:
        videos = self.options.videos
        wrong = (
            [f"videos: {videos} is a file. Name a folder."] if videos and videos.is_file() else []
        )
        return super().problems() + wrong

    @cached_property
    def _clips(self) -> list[Clip]:
        annotations, videos = self.options.annotations, self.options.videos
        folder = VideoFolder(videos or annotations.parent, search=videos is not None)
        clips: dict[str, Clip] = {}
        for clip in self.read(folder):
            if clip.id in clips:
                raise ScenewrightError(f"{annotations} has the id {clip.id!r} twice.")
            clips[clip.id] = clip
        if not clips:
            raise ScenewrightError(f"{annotations} has no annotations that can be used.")
        return list(clips.values())
