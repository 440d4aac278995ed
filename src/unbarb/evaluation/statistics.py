"""Bootstrap intervals and paired tests over sentences. Seeded, so a rerun gives the same."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

RESAMPLES = 1000
PERMUTATIONS = 10_000
_BATCH = 100  # Resamples in memory at once.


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
        def score(sentences: np.ndarray) -> float:
            return float(self.score(self.rows[sentences].sum(axis=0)))

        indices = np.arange(len(self.rows))
        value = score(indices)
        if len(indices) < 2:  # SciPy refuses so few.
            return Estimate(value, value, value)
        low, high = stats.bootstrap(
            (indices,), score, n_resamples=RESAMPLES, batch=_BATCH, method="percentile", rng=0
        ).confidence_interval
        return Estimate(value, float(low), float(high))


@dataclass(frozen=True)
class Comparison:
    """A mean difference on the same sentences, its 95% interval, and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float


def paired_test(ones: np.ndarray, others: np.ndarray) -> Comparison:
    """If two systems are alike, swapping their scores on any sentence is as likely as not."""
    differences, p = ones - others, 1.0
    if len(differences) > 1:
        p = stats.permutation_test(
            (differences,),
            lambda swapped, axis: abs(swapped.sum(axis)),
            permutation_type="samples",
            alternative="greater",
            n_resamples=PERMUTATIONS,
            batch=_BATCH,
            rng=0,
        ).pvalue
    estimate = Statistic.mean(differences).estimate()
    return Comparison(estimate.value, estimate.low, estimate.high, float(p))
