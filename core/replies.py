"""The one reader of a model's raw reply. It repairs what it can, and records each repair."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import json_repair

from scenewright.schema import TEXT_FIELDS, Scene
from scenewright.timestamps import parse_span

# Ten times the longest reply that a model is allowed to write.
MAX_REPLY_CHARACTERS = 400_000

_FIELDS = {name: name for name in TEXT_FIELDS} | {
    "segment_detail_caption": "events",
    "caption": "events",
    "video_background": "background",
    "camera_state": "camera",
    "shooting_style": "editing",
    "speech_content": "dialogue",
    "acoustics_content": "acoustics",
}
_SPAN_KEYS = ("timestamp", "timestamps", "time", "span")
_END_KEYS = (("start", "end"), ("start_time", "end_time"))
_JSON_START = re.compile(r"\[\s*\{|\{")


@dataclass
class ReadReply:
    scenes: list[Scene] = field(default_factory=list)
    """In the order and with the times that the model gave them."""
    repairs: list[str] = field(default_factory=list)


def read_reply(text: str) -> ReadReply:
    """The scenes in a reply. It never raises: a reply without any gives none, and the reason."""
    result = ReadReply()
    if len(text) > MAX_REPLY_CHARACTERS:
        result.repairs.append(f"the reply is longer than {MAX_REPLY_CHARACTERS:,} characters")
        return result
    try:
        items = _scene_items(_parse_json(text, result.repairs), result.repairs)
        for number, item in enumerate(items, 1):
            notes: list[str] = []
            try:
                result.scenes.append(_read_scene(item, notes))
            except ValueError as error:
                notes = [f"dropped: {error}"]
            result.repairs += [f"scene {number}: {note}" for note in notes]
    except RecursionError:
        result.repairs.append("the reply is nested too deeply")
    return result


def _parse_json(text: str, repairs: list[str]) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        start = _JSON_START.search(text)
    if start is None:
        repairs.append("the reply holds no JSON")
        return []
    body = text[start.start() :]
    try:
        parsed, end = json.JSONDecoder().raw_decode(body)
        if "{" not in body[end:]:
            repairs.append("removed the text around the JSON")
            return parsed
    except ValueError:
        pass
    body = body.rpartition("```")[0] or body
    complete = body.rstrip().endswith(("]", "}"))
    repairs.append("repaired invalid JSON" if complete else "closed JSON that was cut off")
    try:
        return json_repair.loads(body, skip_json_loads=True)
    except ValueError:
        repairs.append("the JSON is beyond repair")
        return []


def _scene_items(parsed: Any, repairs: list[str]) -> list[Any]:
    if not isinstance(parsed, list):
        repairs.append("the JSON was not a list of scenes")
        inner = parsed.values() if isinstance(parsed, dict) and not _span_of(parsed) else []
        parsed = next((value for value in inner if isinstance(value, list)), [parsed])
    return [item for group in parsed for item in (group if isinstance(group, list) else [group])]


def _read_scene(item: Any, notes: list[str]) -> Scene:
    if not isinstance(item, dict):
        raise ValueError("it is not an object")
    span = _span_of(item)
    if span is None:
        raise ValueError("it has no timestamp")
    start, end = parse_span(span)
    if end < start:
        notes.append("its start and end were swapped")
        start, end = end, start
    texts: dict[str, Any] = {}
    for key, value in _plain_keys(item).items():
        name = _FIELDS.get(key.removesuffix("_en"))
        text = _as_text(value) if name else ""
        if name and text and (name not in texts or key.endswith("_en")):
            texts[name] = text
            if not isinstance(value, str):
                notes.append(f"{key} was not text")
    if not texts:
        raise ValueError("it has no description")
    return Scene(start=start, end=end, **texts)


def _span_of(item: dict[Any, Any]) -> Any:
    plain = _plain_keys(item)
    spans = [plain[key] for key in _SPAN_KEYS if key in plain]
    spans += [[plain[start], plain[end]] for start, end in _END_KEYS if {start, end} <= set(plain)]
    return spans[0] if spans else None


def _plain_keys(item: dict[Any, Any]) -> dict[str, Any]:
    return {re.sub(r"[\s-]+", "_", str(key).strip().lower()): value for key, value in item.items()}


def _as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return " ".join(filter(None, map(_as_text, parts)))
    # A reply cut inside an escaped pair leaves half a character, which UTF-8 cannot hold.
    return "" if value is None else str(value).encode(errors="ignore").decode().strip()
