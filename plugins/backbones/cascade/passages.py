"""Utterances packed into Whisper's 30 seconds, and its words put back on the video's clock.

One pass over many utterances costs what a pass over one does, and each gives the others context.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from scenewright import Line, media
from scenewright.plugins.backbones.cascade.speech import Span

_CAPACITY_S = 29.5
_MARGIN_S = 0.5  # Cut tightly, an utterance loses its first word.
_PAUSE_S = 0.3
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St))(?<!\bMrs)[.!?。！？।؟][\"”’]?$")
_NOT_WORDS = re.compile(r"[\[(*♪][^\])*♪]*[\])*♪]")
_LEAST_CONFIDENCE = 0.3
_LONGEST_LINE_S = 8.0


@dataclass(frozen=True)
class Word:
    text: str
    """With its leading space, in languages that have them."""
    end: float
    """In the passage."""
    confidence: float


@dataclass(frozen=True)
class Utterance:
    start: float
    end: float
    heard: Span
    """With its margins."""
    offset: float = 0.0
    """From the passage's clock to the window's."""


@dataclass(frozen=True)
class Passage:
    sound: media.Sound
    utterances: list[Utterance]

    @property
    def spoken_s(self) -> float:
        return sum(utterance.end - utterance.start for utterance in self.utterances)

    def lines(self, words: Sequence[Word], language: str) -> list[Line]:
        """A line is a sentence, or the part of one that was said without a pause."""
        lines: list[Line] = []
        for utterance, group in groupby(
            zip(self._owners(words), words, strict=True), lambda p: p[0]
        ):
            sentences = _divide([word for _, word in group])
            start = utterance.start
            for sentence in sentences:
                # Punctuation is timed somewhere in the pause that follows it.
                end = min(max(sentence[-1].end + utterance.offset, start), utterance.end)
                end = utterance.end if sentence is sentences[-1] else end
                text = _NOT_WORDS.sub("", "".join(word.text for word in sentence)).strip(" -")
                sure = np.exp(np.mean([np.log(word.confidence) for word in sentence]))
                # Whisper loops by saying one thing again and again, in no time.
                again = bool(lines) and lines[-1].text == text
                hurried = len(sentence) > 3 * (not again) + 12 * (end - start)
                if any(map(str.isalnum, text)) and sure >= _LEAST_CONFIDENCE and not hurried:
                    lines.append(Line(start=start, end=end, text=text, language=language))
                start = end
        return lines

    def _owners(self, words: Sequence[Word]) -> list[Utterance]:
        def distance(utterance: Utterance, word: Word) -> float:
            time = word.end + utterance.offset
            return max(utterance.start - time, time - utterance.end - 0.2, 0)

        owners = [min(self.utterances, key=lambda u: distance(u, word)) for word in words]
        # A sentence's first word is timed loosely, often in the pause before it.
        for index in range(len(words) - 1):
            opens = index == 0 or _SENTENCE_END.search(words[index - 1].text)
            if opens and words[index].text[-1].isalnum():
                owners[index] = owners[index + 1]
        return owners


def pack(sound: media.Sound, spans: Sequence[Span]) -> list[Passage]:
    length = len(sound) / media.SAMPLE_RATE
    # Margins stop halfway to the next utterance, so that nothing is heard twice.
    limits = [0.0, *((a[1] + b[0]) / 2 for a, b in pairwise(spans)), length]
    utterances = [
        Utterance(start, end, (max(low, start - _MARGIN_S), min(high, end + _MARGIN_S)))
        for (start, end), low, high in zip(spans, limits, limits[1:], strict=False)
    ]
    groups: list[list[Utterance]] = []
    room = 0.0
    for utterance in utterances:
        needed = utterance.heard[1] - utterance.heard[0] + _PAUSE_S
        if needed > room:
            groups.append([])
            room = _CAPACITY_S
        groups[-1].append(utterance)
        room -= needed
    return [passage_of(sound, group) for group in groups]


def passage_of(sound: media.Sound, utterances: Sequence[Utterance]) -> Passage:
    pause = np.zeros(round(_PAUSE_S * media.SAMPLE_RATE), np.float32)
    pieces: list[media.Sound] = []
    placed = []
    for utterance in utterances:
        offset = utterance.heard[0] - sum(map(len, pieces)) / media.SAMPLE_RATE
        placed.append(replace(utterance, offset=offset))
        pieces += [media.excerpt(sound, *utterance.heard), pause]
    return Passage(np.concatenate(pieces), placed)


def _divide(words: Sequence[Word]) -> list[list[Word]]:
    """At the end of each sentence, and at a comma once a line has grown long."""
    parts: list[list[Word]] = [[]]
    for word in words:
        parts[-1].append(word)
        long = word.end - parts[-1][0].end > _LONGEST_LINE_S and word.text[-1] in ",，、"
        if long or _SENTENCE_END.search(word.text):
            parts.append([])
    return [part for part in parts if part]
