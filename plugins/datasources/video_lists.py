"""Lists of videos, as people type them and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from scenewright import Clip, ScenewrightError, parse_time

LIST_SUFFIXES = (".txt", ".csv", ".tsv")

_COLUMNS = {
    "video": ("video", "videopath", "path", "filepath", "file", "filename"),
    "id": ("id",),
    "start": ("start", "starttime"),
    "end": ("end", "endtime"),
}
_MOST_TITLE_ROWS = 20


def read_list(path: Path) -> Iterator[Clip]:
    """The clips in a list; their paths are relative to it. An id is empty unless it gives one."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = _lines(file) if path.suffix.lower() == ".txt" else _table(file, path)
            for number, row in rows:
                try:
                    yield _clip(row, path.parent)
                except ValueError as error:
                    raise ScenewrightError(f"{path}, line {number}: {error}.") from error
    except UnicodeDecodeError as error:
        raise ScenewrightError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, csv.Error) as error:
        raise ScenewrightError(f"{path} cannot be read: {error}.") from error


def _lines(file: TextIO) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in enumerate(file, 1):
        text = line.strip()
        # A file's name can start with # too; a comment has a space after it, or no suffix.
        if text and not re.fullmatch(r"#+(\s.*|[^.]*)", text):
            quoted = text[0] == text[-1] and text[0] in "\"'"
            yield number, {"video": text[1:-1] if quoted else text}


def _table(file: TextIO, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    for header_line, line in enumerate(islice(file, _MOST_TITLE_ROWS), 1):
        delimiter = max(",;\t|", key=line.count)
        names = [re.sub(r"[\W_]", "", name.lower()) for name in line.split(delimiter)]
        columns = {
            column: names.index(found[0])
            for column, spellings in _COLUMNS.items()
            if (found := [spelling for spelling in spellings if spelling in names])
        }
        if "video" in columns:
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
            for cells in reader:
                number = header_line + reader.line_num
                if any(cell.strip() for cell in cells[len(names) :]):
                    raise ScenewrightError(
                        f"{path}, line {number}: more cells than the header has. "
                        f"Put a value with {delimiter!r} in it between double quotes."
                    )
                if any(cell.strip() for cell in cells):
                    yield (
                        number,
                        {k: cells[i].strip() for k, i in columns.items() if i < len(cells)},
                    )
            return
    raise ScenewrightError(f"{path} has no header row with a column `video`, `path` or `file`.")


def _clip(row: dict[str, str], folder: Path) -> Clip:
    video = row.get("video")
    if not video or "\0" in video:
        raise ValueError("it names no video")
    start = round(parse_time(row.get("start") or 0), 3)
    end = round(parse_time(row["end"]), 3) if row.get("end") else None
    if end is not None and end <= start:
        raise ValueError(f"its end ({row['end']}) is not after its start")
    path = Path(video).expanduser() if video.startswith("~/") else folder / video
    return Clip(row.get("id", ""), path, start, end)
