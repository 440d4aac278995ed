"""The words that give a text's attribute away, by a linear classifier of its words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from unbarb.runtime.generator import WORD

_PIECE = 4
_WEAK_SHARE = 0.4
_WORD_STARTS = ("▁", "Ġ")
# Unbounded, the one most telling word would be written everywhere.
_EVIDENCE_RANGE = -8, 2


def features(word: str) -> list[str]:
    """The word and its pieces, through which "idiocy" learns from "idiot"."""
    whole = f"<{word.lower()}>"
    pieces = [whole[i : i + _PIECE] for i in range(len(whole) - _PIECE + 1)]
    return [whole, *pieces] if len(whole) > _PIECE else [whole]


@dataclass(frozen=True)
class Markers:
    """Log-odds for each attribute, by its index: at the outset, and added by each feature.

    A word's evidence is what it adds for one attribute over another. From `strong`, a word is
    always a marker. A weaker one is a marker while the rest of the text still leans the same way.
    """

    intercepts: list[float]
    weights: dict[str, list[float]]
    strong: float

    def classify(self, text: str) -> int:
        return int(self._totals(text).argmax())

    def lead(self, text: str, to: int) -> float:
        """The log-odds of `to` against the likeliest other attribute."""
        totals = self._totals(text)
        return float(totals[to] - np.delete(totals, to).max())

    def find(self, text: str, to: int, source: int | None = None) -> dict[tuple[int, int], float]:
        """The span and evidence of each word that speaks for `source` against `to`.

        With no `source`, it is the likeliest attribute other than `to`.
        """
        words = list(WORD.finditer(text))
        odds = self._odds([word[0] for word in words])
        totals = odds.sum(axis=0) + self.intercepts
        if source is None:
            source = max((i for i in range(len(totals)) if i != to), key=totals.__getitem__)
        lead, evidence = totals[source] - totals[to], odds[:, source] - odds[:, to]
        found: dict[tuple[int, int], float] = {}
        for index in np.argsort(-evidence, kind="stable"):
            needed = lead > 0 and evidence[index] > (_WEAK_SHARE * self.strong if found else 0)
            if needed or evidence[index] >= self.strong:
                found[words[index].span()] = float(evidence[index])
                lead -= evidence[index]
        return found

    def strong_words(self, text: str, to: int) -> set[str]:
        found = self.find(text, to).items()
        return {text[slice(*span)].lower() for span, evidence in found if evidence >= self.strong}

    def token_evidence(self, vocabulary: Mapping[str, int], to: int) -> np.ndarray:
        """For each token that is a word, what it adds for `to` over the nearest other attribute."""
        words = {
            index: token[1:]
            for token, index in vocabulary.items()
            if token.startswith(_WORD_STARTS) and WORD.fullmatch(token[1:])
        }
        odds, evidence = self._odds(list(words.values())), np.zeros(len(vocabulary), np.float32)
        evidence[list(words)] = odds[:, to] - np.delete(odds, to, axis=1).max(axis=1)
        return evidence.clip(*_EVIDENCE_RANGE)

    def _totals(self, text: str) -> np.ndarray:
        return np.asarray(self._odds(WORD.findall(text)).sum(axis=0) + self.intercepts)

    def _odds(self, words: list[str]) -> np.ndarray:
        odds = np.zeros((len(words), len(self.intercepts)))
        for row, word in zip(odds, words, strict=True):
            if known := [self.weights[part] for part in features(word) if part in self.weights]:
                row[:] = list(map(sum, zip(*known, strict=True)))
        return odds
