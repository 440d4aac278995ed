"""Shares as the manual gives them."""

from pathlib import Path

from scipy.stats import binomtest


def share(hits):
    """With its 95% Wilson interval."""
    hits = list(map(bool, hits))
    if not hits:
        return "none"
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits) / len(hits):.1%} ({100 * low:.1f}–{100 * high:.1f}) of {len(hits):,}"


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def fresh(name):
    """Model-written test texts. Their writer made no training data."""
    return (Path(__file__).with_name("fresh") / name).read_text(encoding="utf-8").splitlines()
