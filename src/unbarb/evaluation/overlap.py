"""Scores of shared n-grams."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from unbarb.evaluation.statistics import Statistic


def against_references(
    outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> dict[str, Statistic]:
    """sacreBLEU's BLEU and chrF at their defaults, kept per sentence as its own bootstrap does."""
    return {"bleu": _bleu(outputs, references), "chrf": _chrf(outputs, references)}


def _bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Statistic:
    metric = BLEU(force=True, effective_order=True)  # The order does not affect the counts.
    scores = map(metric.sentence_score, outputs, references)
    rows = np.array([[s.sys_len, s.ref_len, *s.counts, *s.totals] for s in scores])

    def score(total: np.ndarray) -> float:
        length, reference_length, *ngrams = total.tolist()
        return BLEU.compute_bleu(ngrams[:4], ngrams[4:], length, reference_length, "exp").score

    return Statistic(rows, score)


def _chrf(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Statistic:
    """sacreBLEU has no public way to a sentence's chrF counts."""
    metric = CHRF()
    rows = np.array(metric._extract_corpus_statistics(outputs, list(zip_longest(*references))))
    return Statistic(rows, lambda total: metric._compute_score_from_stats(total.tolist()).score)


def character_bleu(source: str, output: str) -> float:
    """COUNT's "BLEU": NLTK's sentence BLEU on raw strings, so on characters, against the input."""
    logs = []
    for n in range(1, 5):
        wanted, given = (
            Counter(text[i : i + n] for i in range(len(text) - n + 1)) for text in (source, output)
        )
        if not (shared := (wanted & given).total()):
            return 0.0
        logs.append(math.log(shared / given.total()))
    return 100 * math.exp(sum(logs) / 4 + min(0, 1 - len(source) / len(output)))
