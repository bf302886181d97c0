"""The `files` source: videos named one by one, in folders, or in lists."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from scenewright import Clip, DataSource, InputPath, PluginOptions, ScenewrightError
from scenewright.plugins.datasources.video_lists import LIST_SUFFIXES, read_list

VIDEO_SUFFIXES = frozenset(
    ".3g2 .3gp .asf .avi .divx .dv .f4v .flv .m2t .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf "
    ".ogv .qt .rm .rmvb .ts .vob .webm .wmv .y4m".split()
)


class Files(DataSource):
    """Videos, folders of videos (searched to any depth), and lists of videos (.txt, .csv, .tsv).

    A video's id is its path from the folder that all the inputs share.
    """

    class Options(PluginOptions):
        paths: list[InputPath] = Field(min_length=1, description="Videos, folders and lists.")

        @field_validator("paths", mode="before")
        @classmethod
        def _one_is_a_list(cls, paths: Any) -> Any:
            return [paths] if isinstance(paths, str | Path) else paths

    options: Options

    def clips(self) -> Iterator[Clip]:
        paths = self.options.paths
        folders = [_absolute(path if path.is_dir() else path.parent) for path in paths]
        root = os.path.join(os.path.commonpath(folders), "")  # noqa: PTH118
        seen: dict[str, tuple[str, float, float | None]] = {}
        for clip in (clip for path in paths for clip in _clips_at(path)):
            subject = (_absolute(clip.video), clip.start, clip.end)
            name = clip.id or subject[0].removeprefix(root).replace(os.sep, "/") + _span_mark(clip)
            if name not in seen:
                seen[name] = subject
                yield replace(clip, id=name)
            elif seen[name] != subject:
                raise ScenewrightError(
                    f"{seen[name][0]} and {subject[0]} both have the id {name!r}."
                )

    def count(self) -> int:
        return sum(1 for _ in self.clips())


def _clips_at(path: Path) -> Iterator[Clip]:
    clips: Iterator[Clip] = iter([Clip("", path)])
    if path.is_dir():
        clips = (Clip("", video) for video in _videos_under(path))
    elif path.suffix.lower() in LIST_SUFFIXES:
        clips = read_list(path)
    first = next(clips, None)
    if first is None:
        raise ScenewrightError(f"There is no video in {path}.")
    yield first
    yield from clips


def _videos_under(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise ScenewrightError(f"{error.filename} cannot be listed: {error.strerror}.")

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        # Hidden files include the `._` twins that macOS leaves on other file systems.
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() in VIDEO_SUFFIXES:
                yield path


def _span_mark(clip: Clip) -> str:
    if not clip.start and clip.end is None:
        return ""
    return f"#t={clip.start:.10g}" + ("" if clip.end is None else f",{clip.end:.10g}")


def _absolute(path: Path) -> str:
    # Links are not followed: an id is the name that the user knows.
    return os.path.abspath(path)  # noqa: PTH100
