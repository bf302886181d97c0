"""The few sentences of a caption that bear on a claim, short enough for an entailment model."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from scenewright import sentences

Tokens = Callable[[str], list[int]]
Vectors = Callable[[Sequence[str]], NDArray[np.float32]]

_PIECE_TOKENS = 64
_CLAIM_TOKENS = 96
_BEST_PIECES = 3
_WORDING_WEIGHT = 0.3
# Where to divide a text, best first: after a clause, a phrase, a word, or anything.
_BREAKS = [re.compile(gap) for gap in (r"[.!?;]\s|[。！？；]", r",\s|，", r"\s", r".")]


def divided(text: str, tokens: Tokens, most: int) -> list[str]:
    """All of the text, in pieces of at most `most` tokens."""
    if len(text) < 2 or len(tokens(text)) <= most:
        return [text]
    quarter = len(text) // 4
    ends = (
        [match.end() for match in gap.finditer(text, quarter, len(text) - 1 - quarter)]
        for gap in _BREAKS
    )
    cut = min(next(filter(None, ends)), key=lambda end: abs(2 * end - len(text)))
    halves = filter(None, (text[:cut].strip(), text[cut:].strip()))
    return [piece for half in halves for piece in divided(half, tokens, most)]


def _pieces_of(text: str, tokens: Tokens) -> list[str]:
    return [piece for one in sentences(text) for piece in divided(one, tokens, _PIECE_TOKENS)]


def parts_of(claim: str, tokens: Tokens) -> list[str]:
    """A long claim says more than one passage holds, so it is checked a sentence at a time."""
    return [claim] if len(tokens(claim)) <= _CLAIM_TOKENS else _pieces_of(claim, tokens)


class Passages:
    """A caption, indexed by meaning and by wording: names and other languages embed poorly."""

    def __init__(self, caption: str, tokens: Tokens, vectors: Vectors) -> None:
        self._tokens, self._vectors = tokens, vectors
        self._pieces = _pieces_of(caption, tokens)
        # Each piece with the one before it, which says who "she" is.
        pairs = [" ".join(self._pieces[max(0, i - 1) : i + 1]) for i in range(len(self._pieces))]
        self._meanings, self._pair_meanings = np.split(vectors([*self._pieces, *pairs]), 2)
        self._wordings = [set(tokens(piece.lower())) for piece in self._pieces]
        self._counts = Counter(token for wording in self._wordings for token in wording)

    def about(self, claim: str, room: int) -> str:
        """One passage in the caption's own order, of at most `room` tokens.

        Trying several passages would give the model several chances to take a near miss.
        """
        [meaning] = self._vectors([claim])
        likeness = self._meanings @ meaning + _WORDING_WEIGHT * self._shared_wording(claim)
        best, *others = self._best_distinct(likeness)
        pair = int(np.argmax(self._pair_meanings @ meaning))
        kept: set[int] = set()
        for index in (best, best - 1, *others, pair, pair - 1, best + 1):
            more = kept | {index}
            if 0 <= index < len(self._pieces) and len(self._tokens(self._joined(more))) <= room:
                kept = more
        return self._joined(kept)

    def _shared_wording(self, claim: str) -> NDArray[np.float64]:
        """The share of the claim's tokens that each piece has. Rare tokens count for more."""
        weights = {
            token: math.log(1 + len(self._pieces) / (1 + self._counts[token]))
            for token in self._tokens(claim.lower())
        }
        shared = [sum(weights.get(token, 0) for token in wording) for wording in self._wordings]
        return np.array(shared, dtype=np.float64) / float(sum(weights.values()) or 1)

    def _best_distinct(self, likeness: NDArray[np.floating]) -> list[int]:
        """Merged scenes repeat sentences, and the copies must not crowd out the rest."""
        best: dict[str, int] = {}
        for index in np.argsort(-likeness, kind="stable"):
            best.setdefault(self._pieces[index], int(index))
        return list(best.values())[:_BEST_PIECES]

    def _joined(self, indices: set[int]) -> str:
        return " ".join(self._pieces[index] for index in sorted(indices))
