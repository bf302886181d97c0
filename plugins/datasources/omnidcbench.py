"""The `omnidcbench` source."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from scenewright import Clip, load_references
from scenewright.plugins.datasources.benchmark import Benchmark
from scenewright.plugins.datasources.text_files import located_at
from scenewright.plugins.datasources.video_folders import VideoFolder


class OmniDCBench(Benchmark):
    """OmniDCBench's clips, each with its reference script, from ours_gt_file_keypoints.json."""

    def read(self, videos: VideoFolder) -> Iterator[Clip]:
        for reference in load_references(self.options.annotations):
            path = PurePosixPath(reference.id)
            # Clips of different films share base names, so the film's folder is part of the name.
            name = PurePosixPath(path.parent.name, path.stem)
            with located_at(f"{self.options.annotations}, clip {reference.id!r}"):
                video = videos.find(reference.id, str(name))
            yield Clip(reference.id, video, reference=reference)
