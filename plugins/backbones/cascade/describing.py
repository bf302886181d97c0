"""Events and background, from a describer that is asked little and believed with care."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from scenewright import Failure, Reply
from scenewright.plugins.backbones.cascade.grounding import (
    claims_in,
    ground,
    quoted_text,
    read_text,
)
from scenewright.plugins.backbones.cascade.phrases import Word
from scenewright.plugins.backbones.cascade.views import View

# Neutral on purpose: asked who is in a frame, a small model finds someone.
EVENTS = "Describe this image in one sentence."
SETTING = "What is the setting? Answer in a few words."
TEXT = "What does the text say? Answer with the text only."

_SETTING_SHARE = 0.7

NOTHING_SURE = "No action could be made out."

Told = tuple[list[str], str]
"""A view's events, and its setting."""


class _DescriberFailedError(Exception):
    pass


def describe(
    describer: Any, scenes: Sequence[Sequence[View]], *, cross_check: bool
) -> list[tuple[str, str]] | Failure:
    """Each scene's events and background."""
    shown = [view for views in scenes for view in views if view.kind != "blank"]
    try:
        told = iter((_checked if cross_check else _trusted)(describer, shown))
    except _DescriberFailedError as error:
        return Failure(f"The describer failed: {error}")
    described = []
    for views in scenes:
        parts = [_blank(view) if view.kind == "blank" else next(told) for view in views]
        events = _together(sentence for sentences, _ in parts for sentence in sentences)
        # The scene's place is that of its longer shots.
        least_s = _SETTING_SHARE * max(view.seconds for view in views)
        settings = [s for view, (_, s) in zip(views, parts, strict=True) if view.seconds >= least_s]
        events = events or _view_of(_together(settings, most=1)) or NOTHING_SURE
        described.append((events, _together(settings, most=2)))
    return described


def _trusted(describer: Any, views: Sequence[View]) -> list[Told]:
    events = _ask(describer, [(view, EVENTS) for view in views], max_tokens=120)
    settings = _ask(describer, [(view, SETTING) for view in views], max_tokens=60)
    return [([event.text], setting.text) for event, setting in zip(events, settings, strict=True)]


def _checked(describer: Any, views: Sequence[View]) -> list[Told]:
    events = _ask(describer, [(view, EVENTS) for view in views], max_tokens=32)
    short = _ask(describer, [(view, p) for p in (SETTING, TEXT) for view in views], max_tokens=14)
    settings, readings = short[: len(views)], short[len(views) :]
    texts = [quoted_text(a) or read_text(b) for a, b in zip(events, readings, strict=True)]
    claims = [
        ([], [])
        if _is_title(view, text)
        else (claims_in(event, on_screen=text), claims_in(setting, on_screen=text, people=False))
        for view, event, setting, text in zip(views, events, settings, texts, strict=True)
    ]
    questions = [
        list(dict.fromkeys(question for claim in acts + places for question in claim.questions))
        for acts, places in claims
    ]
    asked = [(view, one) for view, several in zip(views, questions, strict=True) for one in several]
    replies = iter(_ask(describer, asked, max_tokens=1))

    told: list[Told] = []
    for view, text, (acts, places), several in zip(views, texts, claims, questions, strict=True):
        answers = {question: next(replies) for question in several}
        if _is_title(view, text):
            told.append(([f'A title card reads "{text}".'], _blank(view)[1]))
            continue
        setting = ground(places, answers, acts)
        sentences = [ground(acts, answers, places), text and f'Text on screen reads "{text}".']
        told.append((sentences, setting))
    return told


def _ask(describer: Any, questions: Sequence[tuple[View, str]], max_tokens: int) -> list[Reply]:
    if not questions:
        return []
    frames, prompts = [view.frame for view, _ in questions], [prompt for _, prompt in questions]
    replies: list[Reply] = describer.answer(frames, prompts, max_tokens=max_tokens)
    for reply in replies:
        if isinstance(reply, Failure):
            raise _DescriberFailedError(reply.cause)
    return replies


def _together(sentences: Iterable[str], most: int | None = None) -> str:
    """The sentences in their order, without those that add little to a fuller one."""
    distinct = [sentence for sentence in dict.fromkeys(sentences) if sentence]
    said: set[str] = set()
    kept: list[str] = []
    for sentence in sorted(distinct, key=len, reverse=True):
        claims = {word.stem for word in map(Word, re.findall(r"[\w'-]+", sentence)) if word.claims}
        if not kept or '"' in sentence or len(claims - said - {"person"}) > len(claims) / 3:
            kept.append(sentence)
            said |= claims
    return " ".join(sentence for sentence in distinct if sentence in kept[:most])


def _is_title(view: View, text: str) -> bool:
    return view.kind == "card" and any(map(str.isalpha, text))


def _view_of(setting: str) -> str:
    return setting and f"A view of {setting[0].lower()}{setting[1:]}"


def _blank(view: View) -> Told:
    return [f"The screen is {view.ground}."], f"A plain {view.ground} background."
