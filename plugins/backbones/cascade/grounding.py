"""Cutting a small model's sentence down to what the frame bears out.

Such a model starts well and then adds props. Two signs together tell its inventions: it was
unsure when it wrote them, and it is unsure again when asked whether they are there.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from statistics import fmean

from scenewright import Reply
from scenewright.plugins.backbones.cascade.phrases import (
    BEING,
    FILLERS,
    LINKS,
    PLACES,
    SHOWN,
    Word,
    phrases_of,
    spelled_out,
    word_set,
)

# Plain "is there a ...?" gets a yes far more often than these do. Each has a weight.
_QUESTIONS = {
    "Are you certain that this image contains {}? Answer yes or no.": 2,
    "Is {} visible in the image?\nGive a very brief answer.": 1,
}
# A claim holds if the mean log-odds of "yes", plus this weight times the log of its first
# confidence over the usual, pass the bar. Small models lean to "yes", so even odds are too few.
_BAR = 0.9
_BAR_FOR_ACTS = 1.45  # A still frame shows things better than what they do.
_FIRST_WEIGHT = 0.3
_USUAL_CONFIDENCE = 0.3
_SURE_OF_TEXT = 0.4
_MOST_PHRASES = 6

_PEOPLE = word_set("person man woman boy girl character figure soldier people worker")
_POSSESSIVES = word_set("its his her their it them")
_WHERE_INSTEAD = {"down": "on", "up": "on", "along": "on", "across": "on", "through": "in"}
_SAY_NOTHING_ALONE = word_set(
    "holding wearing looking using featuring carrying reaching making showing displaying "
    "interacting lying"
)


@dataclass(frozen=True)
class Claim:
    """One phrase of a sentence."""

    words: list[Word]
    is_act: bool
    questions: list[str]
    """Empty if it claims nothing, like "in the background"."""


def claims_in(reply: Reply, *, on_screen: str = "", people: bool = True) -> list[Claim]:
    """The phrases of a reply's first sentence, each with the questions that test it.

    Args:
        on_screen: Text in the picture. A model that reads "bunny" sees one, and is sure of it.
        people: False to stop where people come in, as a description of the setting should.
    """
    banned = {Word(word).stem for word in on_screen.split()} | (set() if people else _PEOPLE)
    claims: list[Claim] = []
    subject = ""
    for phrase in phrases_of(reply)[:_MOST_PHRASES]:
        words = [word for word in phrase if word.plain not in FILLERS]
        if any(word.claims and word.stem in banned for word in words):
            break
        is_act = bool(claims) and words[-1].is_verb
        thing = " ".join(_named(words))
        subject = subject or (thing if words[-1].claims else "")
        asked = f"{subject} {thing}" if is_act else thing
        testable = words[-1].claims and not (is_act and _dangles(words[-1]))
        claims.append(Claim(words, is_act, [q.format(asked) for q in _QUESTIONS if testable]))
    # Asked for the setting, a model may tell an event instead.
    return [] if not people and any(claim.is_act for claim in claims[:2]) else claims


def ground(
    claims: Sequence[Claim], answers: Mapping[str, Reply], also: Sequence[Claim] = ()
) -> str:
    """The sentence as far as it holds. Empty if even its subject does not.

    Args:
        answers: The reply to each question.
        also: Another answer about the frame. A word that is in both has the higher confidence.
    """
    confidence = {word.stem: word.chance for claim in also for word in claim.words}

    def holds(claim: Claim) -> bool:
        if not claim.questions:
            return claim.words[-1].plain not in SHOWN
        head = claim.words[-1]
        first = min(max(head.chance, confidence.get(head.stem, 0)) / _USUAL_CONFIDENCE, 2)
        odds = [_log_odds_of_yes(answers[question]) for question in claim.questions]
        again = fmean(odds, _QUESTIONS.values())
        return again + _FIRST_WEIGHT * math.log(first) >= (_BAR_FOR_ACTS if claim.is_act else _BAR)

    def has_a_feature_that_holds(subject: Claim) -> bool:
        """Where there is "with red hair", there is someone."""
        features = [claim for claim in claims[1:2] if claim.words[0].plain == "with"]
        return subject.words[-1].stem in _PEOPLE and any(map(holds, features))

    kept: list[Word] = []
    skipped = False
    for claim in claims:
        words = claim.words
        if skipped:
            # Only a place still fits: "a man is skiing down a slope" leaves "a man on a slope".
            link = _WHERE_INSTEAD.get(words[0].plain, words[0].plain)
            if link not in PLACES or not claim.questions or words[1].plain in _POSSESSIVES:
                continue
            words = [Word(link), *words[1:]]
        skipped = not (holds(claim) or (not kept and has_a_feature_that_holds(claim)))
        if skipped and not any(word.claims for word in kept):
            return ""
        kept = _complete(kept) if skipped else kept + words
    return _sentence(_complete(kept))


def _named(words: Sequence[Word]) -> Iterator[str]:
    for word in dropwhile(lambda word: word.plain in LINKS | BEING | _POSSESSIVES, words):
        # Small models call any drawn or rendered person a character, and then deny seeing one.
        yield "person" if word.plain == "character" else word.plain


def _log_odds_of_yes(answer: Reply) -> float:
    chance = min(max(answer.tokens[0][1] if answer.tokens else 1, 0.5), 0.999)
    odds = math.log(chance / (1 - chance))
    return odds if re.match(r"\W*yes", answer.text, re.IGNORECASE) else -odds


def quoted_text(description: Reply) -> str:
    """The words that a description says are on screen, as far as it was sure of them."""
    text, _ = spelled_out(description)
    # A quotation that the token limit cut off ends with its last whole word.
    quote = re.search(r'(?:reads?|says|text|title|words?) "([^"]+)[" ]', text)
    return _sure_start(description, *quote.span(1)) if quote else ""


def read_text(answer: Reply) -> str:
    """The answer to "what does it say?". Of a frame with no text, it is an unsure invention."""
    text = spelled_out(answer)[0].rstrip(". ")
    if not answer.tokens or re.match(r"\s*(the text|there|no\b|none|nothing)", text, re.IGNORECASE):
        return ""
    return text.strip() if _sure_start(answer, 0, len(text)) == text.strip() else ""


def _sure_start(reply: Reply, start: int, end: int) -> str:
    text, chances = spelled_out(reply)
    sure = start
    for word in re.compile(r"\S+").finditer(text, start, end):
        # The first word competes with other ways to begin, so less is asked of it.
        least = _SURE_OF_TEXT if sure > start else 0.3
        if min(chances[word.start() : word.end()]) < least:
            break
        sure = word.end()
    return text[start:sure].strip()


def _complete(words: list[Word]) -> list[Word]:
    while len(words) > 1 and _dangles(words[-1]):
        words = words[:-1]
    return words


def _sentence(words: list[Word]) -> str:
    if len(words) < 2 or not any(word.claims for word in words):
        return ""
    text = " ".join(word.text for word in words).replace(" ,", ",")
    # Dropping a word can leave the wrong article.
    text = re.sub(r"\b([Aa])n? (?=(\w))", lambda a: a[1] + "n" * (a[2] in "aeioAEIO") + " ", text)
    return f"{text[0].upper()}{text[1:]}."


def _dangles(word: Word) -> bool:
    """Whether it leads to something that was cut: "holding", "surrounded", "with"."""
    incomplete = word.is_verb and not word.plain.endswith("ing")
    return incomplete or word.plain in _SAY_NOTHING_ALONE | LINKS | BEING
