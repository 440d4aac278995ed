"""Bootstrap intervals and paired tests over sentences. Seeded, so a rerun gives the same."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

RESAMPLES = 1000
PERMUTATIONS = 10_000


@dataclass(frozen=True)
class Estimate:
    """A score and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Statistic:
    """A row of counts for each sentence, and the score of any sum of rows."""

    rows: np.ndarray
    score: Callable[[np.ndarray], float]

    @classmethod
    def mean(cls, values: np.ndarray, counted: np.ndarray | None = None) -> "Statistic":
        """The mean of `values`, or of those that are `counted`."""
        weights = np.ones(len(values)) if counted is None else counted
        rows = np.stack([values * weights, weights], axis=1)
        return cls(rows, lambda total: total[0] / max(total[1], 1))

    def estimate(self) -> Estimate:
        rng, size = np.random.default_rng(0), len(self.rows)
        draws = (self.rows[rng.integers(size, size=size)].sum(axis=0) for _ in range(RESAMPLES))
        low, high = np.percentile([self.score(total) for total in draws], [2.5, 97.5])
        return Estimate(float(self.score(self.rows.sum(axis=0))), float(low), float(high))


@dataclass(frozen=True)
class Comparison:
    """A mean difference on the same sentences, its 95% interval, and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float


def paired_test(ones: np.ndarray, others: np.ndarray) -> Comparison:
    """If two systems are alike, swapping their scores on any sentence is as likely as not."""
    differences, rng = ones - others, np.random.default_rng(0)
    observed = abs(differences.sum()) - 1e-9
    swaps = (1 - 2 * rng.integers(2, size=len(differences)) for _ in range(PERMUTATIONS))
    extreme = sum(abs((signs * differences).sum()) >= observed for signs in swaps)
    estimate = Statistic.mean(differences).estimate()
    p = float((extreme + 1) / (PERMUTATIONS + 1))
    return Comparison(estimate.value, estimate.low, estimate.high, p)
