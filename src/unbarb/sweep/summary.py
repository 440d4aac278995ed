"""A sweep's tables, in the form of COUNT's tables 1 to 4, and its plot of J against α."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from unbarb.evaluation.difficulty import GRADES
from unbarb.evaluation.statistics import Statistic, paired_test
from unbarb.evaluation.tables import Table, format_comparison, format_score
from unbarb.sweep.arms import Arm

Methods = Mapping[str, Sequence[Arm]]
_COLUMNS = {
    "input_char_bleu": "Input char BLEU",
    "sta": "STA",
    "sim": "SIM",
    "fl": "FL",
    "j": "J",
    "copies": "Copies",
}


def write_summary(tried: Methods, chosen: Methods, output: Path, *, complete: bool) -> None:
    """`tried` has each method's arm for each α; `chosen` its arm for each seed at the best α."""
    tried = {name: sorted(arms, key=_alpha) for name, arms in tried.items() if arms}
    tables = [_results(chosen), _tests(chosen), _difficulty(chosen)] if chosen else []
    tables += [_by_alpha(name, arms) for name, arms in tried.items() if name != "lm"]
    parts = ["# Sweep", *(["Some arms have not been run yet."] if not complete else [])]
    parts += [_markdown(table) for table in tables if table.rows]
    if tried:
        _plot(tried, output / "alpha.png")
        parts += [
            "![Validation J against α](alpha.png)",
            "Brackets hold 95% bootstrap intervals over sentences, after averaging over seeds.",
            f"`{next(iter(tried.values()))[0].test['signature']}`",
        ]
    (output / "results.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _alpha(arm: Arm) -> float:
    return float(arm.provenance["recipe"]["alpha"])


def _column(arms: Sequence[Arm], name: str) -> np.ndarray:
    return np.asarray(np.mean([arm.test[name] for arm in arms], axis=0))


def _mean(values: np.ndarray, name: str = "j") -> str:
    return format_score(Statistic.mean(values).estimate(), name)


def _results(chosen: Methods) -> Table:
    rows = [
        [
            method,
            "" if method == "lm" else f"{_alpha(arms[0]):g}",
            f"{fmean(arm.test['bleu'] for arm in arms):.1f}",
            *(_mean(_column(arms, name), name) for name in _COLUMNS),
            ", ".join(f"{fmean(arm.test['j']):.3f}" for arm in arms),
        ]
        for method, arms in chosen.items()
    ]
    header = ["Method", "α", "BLEU", *_COLUMNS.values(), "J by seed"]
    return Table("Test scores at the best α", header, rows)


def _tests(chosen: Methods) -> Table:
    rows = [
        [
            f"{later} − {earlier}",
            *format_comparison(
                paired_test(_column(chosen[later], "j"), _column(chosen[earlier], "j"))
            ),
            *format_comparison(
                paired_test(_column(chosen[later], "sta"), _column(chosen[earlier], "sta"))
            ),
        ]
        for earlier, later in combinations(chosen, 2)
    ]
    return Table("Paired tests", ["Difference", "J", "p", "STA", "p"], rows)


def _difficulty(chosen: Methods) -> Table:
    grades = np.array(next(iter(chosen.values()))[0].test["grade"])
    levels = sorted(set(grades.tolist()))
    header = [f"{level} {GRADES.get(level, '')} ({(grades == level).sum()})" for level in levels]
    rows = [
        [method, *(_mean(_column(arms, "j")[grades == level]) for level in levels)]
        for method, arms in chosen.items()
    ]
    return Table("Test J by difficulty", ["Method", *header], rows)


def _by_alpha(method: str, arms: Sequence[Arm]) -> Table:
    header = ["α", *(f"{_alpha(arm):g}" for arm in arms)]
    row = ["J", *(f"{arm.validation_j:.3f}" for arm in arms)]
    return Table(f"Validation J of {method}", header, [row])


def _markdown(table: Table) -> str:
    rows = [table.header, ["---"] * len(table.header), *table.rows]
    return f"## {table.title}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _plot(tried: Methods, path: Path) -> None:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for method, arms in tried.items():
        if method == "lm":
            axes.axhline(arms[0].validation_j, color="grey", linestyle="--", label=method)
        else:
            axes.plot(
                list(map(_alpha, arms)), [arm.validation_j for arm in arms], "o-", label=method
            )
    axes.set(xlabel="α", ylabel="validation J")
    axes.legend()
    figure.savefig(path, dpi=110)
