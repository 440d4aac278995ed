"""Fit a lesson: logistic regression on top of the detector's own logits.

A text is as toxic as its worst sentence, so each label is a claim about the highest of some logits.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unbarb.detect.lesson import Lesson, bag, dense
from unbarb.runtime.encoder import Encoder, sigmoid

# Chosen on validation data. The detector is far surer than any site's labels are, and at full
# strength a few rows that it gets very wrong would decide everything.
_TRUST = 0.35
# The standard deviations of the priors.
_STATE, _TOKEN, _BIAS = 1.0, 3.0, 2.0
_STEPS, _MEMORY = 60, 8


@dataclass(frozen=True)
class Sentences:
    """Those of some texts. `logits` are calibrated, and text i's are from `starts[i]` on."""

    starts: np.ndarray
    rows: list[list[int]]
    logits: np.ndarray
    states: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[Sequence[str]], encoder: Encoder) -> "Sentences":
        rows = encoder.rows([sentence for text in texts for sentence in text])
        logits, states = encoder.logits_and_states(rows)
        return cls(np.cumsum([0, *map(len, texts)]), rows, encoder.calibrated(logits), states)

    def worst(self, lesson: Lesson | None = None) -> np.ndarray:
        """Each text's highest logit for each label."""
        logits = self.logits + (lesson.correction(self.states, self.rows) if lesson else 0)
        return np.maximum.reduceat(logits, self.starts[:-1])


class Claim(NamedTuple):
    """That one of `columns` holds of a text, or that none does, or with None that they stay."""

    text: int
    columns: Sequence[int]
    holds: bool | None
    weight: float = 1.0


class Fitter:
    def __init__(self, sentences: Sentences, vocabulary: int) -> None:
        self._sentences, self._vocabulary = sentences, vocabulary
        features = dense(sentences.states, sentences.rows)
        self._mean = features.mean(axis=0)
        self._scale = _STATE / (features.std(axis=0) + 1e-6) / (features.shape[1] / 2) ** 0.5
        self._features = ((features - self._mean) * self._scale).astype(np.float32)
        bags = list(map(bag, sentences.rows))
        self._owner = np.repeat(range(len(bags)), [len(ids) for ids, _ in bags])
        tokens = np.array([token for ids, _ in bags for token in ids], np.int64)
        self._seen, self._token = np.unique(tokens, return_inverse=True)
        self._share = _TOKEN * np.array([share for _, share in bags])[self._owner]

    def fit(self, claims: Sequence[Claim], breadth: float) -> Lesson:
        """With less `breadth`, it learns less from a text's gist and more from its words."""
        starts, logits = self._sentences.starts, self._sentences.logits
        size, labels = logits.shape
        cells = [
            (number, sentence * labels + column)
            for number, claim in enumerate(claims)
            for sentence in range(starts[claim.text], starts[claim.text + 1])
            for column in claim.columns
        ]
        claim_of, cell = np.array(cells).T
        holds, weights = np.array([(claim.holds, claim.weight) for claim in claims], float).T
        own = sigmoid(_TRUST * np.log(np.bincount(claim_of, np.exp(logits.ravel()[cell]))))
        holds = np.where(np.isnan(holds), own, holds)
        edges = np.cumsum([len(self._mean), len(self._seen)])
        used = np.unique(cell % labels)

        def parts(flat: np.ndarray) -> list[np.ndarray]:
            return np.split(flat.reshape(-1, labels), edges)

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            state, tokens, bias = parts(flat)
            change = breadth * (self._features @ state.astype(np.float32) + _BIAS * bias)
            for column in used:
                change[:, column] += np.bincount(
                    self._owner, self._share * tokens[self._token, column], size
                )
            odds = np.exp(np.clip((logits + change / _TRUST).ravel()[cell], -200, 200))
            total = np.bincount(claim_of, odds)
            logit = _TRUST * np.log(total)
            errors = weights * (sigmoid(logit) - holds)
            slope = np.bincount(cell, (errors / total)[claim_of] * odds, logits.size).reshape(
                size, labels
            )
            by_token = np.zeros_like(tokens)
            for column in used:
                by_token[:, column] = np.bincount(
                    self._token, self._share * slope[self._owner, column]
                )
            by_state = breadth * (self._features.T @ slope.astype(np.float32))
            gradient = np.vstack([by_state, by_token, breadth * _BIAS * slope.sum(axis=0)])
            value = weights @ (np.logaddexp(0, logit) - holds * logit) + flat @ flat / 2
            return value, gradient.ravel() + flat

        state, seen, bias = parts(_minimise(loss, np.zeros((edges[-1] + 1) * labels)) / _TRUST)
        tokens = np.zeros((self._vocabulary, labels))
        tokens[self._seen], state = _TOKEN * seen, breadth * self._scale[:, None] * state
        return Lesson(state, tokens, breadth * _BIAS * bias[0] - self._mean @ state)


def _minimise(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], x: np.ndarray) -> np.ndarray:
    """L-BFGS, since SciPy is not in the base install."""
    value, gradient = loss(x)
    history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_MEMORY)
    for _ in range(_STEPS):
        step, factors = -gradient, []
        for moved, turned in reversed(history):
            factors.append(moved @ step / (moved @ turned))
            step = step - factors[-1] * turned
        for moved, turned in list(history)[-1:]:
            step = step * (moved @ turned) / (turned @ turned)
        for (moved, turned), factor in zip(history, reversed(factors), strict=True):
            step = step + (factor - turned @ step / (moved @ turned)) * moved
        while (tried := loss(x + step))[0] > value + 1e-4 * (gradient @ step):
            if np.abs(step := step / 2).max() < 1e-8:
                return x
        if step @ (tried[1] - gradient) > 0:
            history.append((step, tried[1] - gradient))
        x, gain, (value, gradient) = x + step, value - tried[0], tried
        if gain < 1e-4:
            break
    return x
