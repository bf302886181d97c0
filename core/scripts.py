"""Scripts as files, and as text for people."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path

from scenewright.errors import ScenewrightError
from scenewright.logs import printable
from scenewright.options import validated
from scenewright.schema import TEXT_FIELDS, Script
from scenewright.timestamps import format_span, format_time

FORMAT = 1


def load_scripts(path: Path | str) -> Iterator[Script]:
    """The scripts in a file: one a line in `.jsonl`, read lazily; otherwise one, or a JSON list."""
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            if path.suffix.lower() != ".jsonl":
                yield from _parse(file.read(), str(path))
                return
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield from _parse(line, f"{path}, line {number}")
    except OSError as error:
        raise ScenewrightError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise ScenewrightError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _parse(text: str, where: str) -> Iterator[Script]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ScenewrightError(f"{where}: not valid JSON: {error}.") from error
    for record in parsed if isinstance(parsed, list) else [parsed]:
        found = record.get("format") if isinstance(record, dict) else None
        if isinstance(found, int) and found > FORMAT:
            raise ScenewrightError(f"{where} is in script format {found}. Upgrade scenewright.")
        yield validated(Script, record, where)


def dump_script(script: Script, *, indent: int | None = None) -> str:
    return json.dumps(script.model_dump(), ensure_ascii=False, indent=indent) + "\n"


def readable(script: Script, width: int = 100) -> str:
    """The script as plain text: each scene's span, then its dimensions."""
    count = len(script.scenes)
    rows = [f"{script.id}  ({format_time(script.duration)}, {count} scene{'s' * (count != 1)})"]
    rows += [f"Warning: {warning}" for warning in script.warnings]
    for number, scene in enumerate(script.scenes, 1):
        rows += ["", f"Scene {number}  {format_span(scene.start, scene.end)}"]
        for name in TEXT_FIELDS:
            paragraphs = [getattr(scene, name)]
            if name == "dialogue" and scene.lines:
                paragraphs = [f"[{format_time(line.start)}] {line.text}" for line in scene.lines]
            wrapped = [
                row for text in paragraphs for row in textwrap.wrap(text, max(width - 14, 20))
            ]
            rows += [f"  {'' if i else name.title():<12}{row}" for i, row in enumerate(wrapped)]
    return printable("\n".join(rows))
