"""A describer's first English sentence as phrases, with its confidence in each word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from scenewright import Reply


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = word_set("a an the its his her their some another")
BEING = word_set("is are being be")
PLACES = word_set("in on at under inside near beside behind against")
LINKS = PLACES | word_set(
    ", and with of to from by for into onto over above below through across along around down up "
    "out off towards toward among between front next nearby"
)
# Flourishes, which are neither true nor false, and guesses at the genre.
FILLERS = word_set(
    "large small tall big vast huge serene beautiful lush vibrant majestic imposing intricate cozy "
    "ornate breathtaking dramatic peaceful bustling chaotic mysterious various futuristic"
)
SHOWN = word_set("shown seen depicted displayed placed")
_FRAMING = word_set("background foreground center distance close-up view scene")
# From any of these on, a sentence guesses or adds to what it saw.
_AFTERTHOUGHTS = word_set(
    "possibly perhaps probably likely seemingly maybe or suggesting indicating creating resembles "
    "resembling appears appearing seems showcasing captured because but while as where "
    "which that who"
)
_COLOURS = word_set("black white grey gray red yellow green blue purple pink brown")
_VERBS = SHOWN | word_set("shows has displays features holds stands sits")
_NOT_VERBS = word_set(
    "building ceiling clothing lighting painting drawing setting evening morning railing ring wing "
    "king thing something string swing wedding scaffolding bed shed sled red speed"
)
_CLAIMLESS = ARTICLES | BEING | LINKS | FILLERS | SHOWN | _FRAMING
_OPENER = re.compile(
    r"((the|this) (image|picture|video|frame|setting) "
    r"(is|shows|depicts|features|captures|displays) "
    r"|in (the|this) (image|picture) , "
    r"|an? (\S+ ){0,2}scene (from .*? (shows|where)|shows|of|unfolds in) )+"
)


@dataclass(frozen=True)
class Word:
    text: str
    chance: float = 1.0

    @property
    def plain(self) -> str:
        return self.text.lower()

    @property
    def stem(self) -> str:
        return re.sub(r"('s|(?<=\w{3})way|(?<=[^s])s)$", "", self.plain)

    @property
    def claims(self) -> bool:
        """Whether it says something about the picture that could be false."""
        return self.plain not in _CLAIMLESS

    @property
    def is_verb(self) -> bool:
        ending = self.plain.endswith(("ing", "ed")) and "-" not in self.plain
        return self.plain in _VERBS or (ending and self.plain not in _NOT_VERBS | FILLERS)


def spelled_out(reply: Reply) -> tuple[str, list[float]]:
    """The text, and a probability for each character: 1 if the describer gives none."""
    tokens = reply.tokens or [(reply.text, 1.0)]
    return "".join(piece for piece, _ in tokens), [p for piece, p in tokens for _ in piece]


def phrases_of(reply: Reply) -> list[list[Word]]:
    """Phrases that each end in their noun or verb: "a cat", "is sitting", "on a red mat"."""
    words, complete = _first_sentence(reply)
    phrases: list[list[Word]] = [[]]
    for word, following in zip(words, [*words[1:], Word(",")], strict=False):
        phrase = phrases[-1]
        headed = _has_head(phrase)
        if word.plain in _AFTERTHOUGHTS or (word.text == "," and headed and following.is_verb):
            complete = True
            break
        if word.text == "," and (not headed or following.claims or following.plain in FILLERS):
            continue  # As in "a dark, industrial setting".
        # Without an article a verb ends its phrase; with one it is an adjective: "a flying bird".
        modifies = any(other.plain in ARTICLES for other in phrase)
        after_verb = headed and phrase[-1].is_verb and not modifies
        is_verb = word.is_verb and not (modifies and following.claims and not following.is_verb)
        if headed and (word.plain in LINKS | BEING | ARTICLES or is_verb or after_verb):
            phrases.append(phrase := [])
        # After "wooden", "door" is likely whether or not there is one.
        earlier = [other.chance for other in phrase if other.claims]
        phrase.append(replace(word, chance=min([word.chance, *earlier])))
    # Where the token limit ended the reply, the last phrase may lack its noun.
    return [phrase for phrase in (phrases if complete else phrases[:-1]) if _has_head(phrase)]


def _first_sentence(reply: Reply) -> tuple[list[Word], bool]:
    text, chances = spelled_out(reply)
    stop = re.search(r'(?<=\w)([.!?](\s|$)|\s*[\n";:(])', text)
    found = re.finditer(r"\w[\w'-]*|,", text[: stop.start()] if stop else text)
    words = [Word(match[0], chances[match.start()]) for match in found]
    if opener := _OPENER.match(" ".join(word.plain for word in words)):
        words = words[len(opener[0].split()) :]
    # A guess at the medium is none of the picture's doing.
    medium = [
        i for i, (a, b) in enumerate(pairwise(words)) if (a.plain, b.plain) == ("video", "game")
    ]
    words = [word for i, word in enumerate(words) if i not in medium and i - 1 not in medium]
    return words, stop is not None or len(words) < 6


def _has_head(phrase: Sequence[Word]) -> bool:
    last = phrase[-1] if phrase else Word(",")
    # "A yellow and black tower" is one thing.
    return (last.claims and last.plain not in _COLOURS) or last.plain in SHOWN | _FRAMING
