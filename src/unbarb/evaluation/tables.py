"""Results as tables of strings, for the terminal and for the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbarb.evaluation.difficulty import GRADES
from unbarb.evaluation.scoring import Result
from unbarb.evaluation.statistics import Comparison, Estimate

_GROUPS = {
    "COUNT's metrics": {"sta": "STA", "sim": "SIM", "fl": "FL", "j": "J"},
    "Pipeline": {"coverage": "Coverage", "j_answered": "J on what it answers"},
    "Meaning, by entailment": {"j": "J", "entailed": "Entailed", "specific": "Specific"},
    "Overlap": {
        "bleu": "BLEU",
        "chrf": "chrF",
        "input_char_bleu": "Input char BLEU",
        "copies": "Copies",
    },
    "CAE-T5's metrics": {"acc": "ACC", "ppl": "PPL", "self_sim": "self-SIM", "gm": "GM"},
}
_ONE_DECIMAL = ("bleu", "chrf", "input_char_bleu", "ppl")


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def make_tables(results: Sequence[Result]) -> list[Table]:
    """Every score with its 95% interval. A table that would be empty is left out."""
    tables = [_scores(title, columns, results) for title, columns in _GROUPS.items()]
    tables += [_difficulty(results), _comparisons(results)]
    return [table for table in tables if table.rows and set(table.header) - {"System", "J"}]


def _scores(title: str, columns: dict[str, str], results: Sequence[Result]) -> Table:
    names = [name for name in columns if any(name in result.scores for result in results)]
    rows = [
        [result.system.name, *(format_score(result.scores.get(name), name) for name in names)]
        for result in results
    ]
    return Table(title, ["System", *(columns[name] for name in names)], rows)


def _difficulty(results: Sequence[Result]) -> Table:
    first = results[0]
    header = [
        f"{level} {GRADES.get(level, '')} ({first.grades.count(level)})"
        for level in first.by_difficulty
    ]
    rows = [
        [
            result.system.name,
            *(format_score(scores["j"], "j") for scores in result.by_difficulty.values()),
        ]
        for result in results
    ]
    return Table("J by difficulty", ["System", *header], rows)


def _comparisons(results: Sequence[Result]) -> Table:
    first = results[0].system.name
    rows = [[r.system.name, *format_comparison(r.comparisons[first]["j"])] for r in results[1:]]
    return Table(f"Paired test against {first}", ["System", "Difference in J", "p"], rows)


def format_comparison(test: Comparison) -> list[str]:
    return [f"{test.difference:+.3f} ({test.low:+.3f}, {test.high:+.3f})", f"{test.p:.4f}"]


def format_score(score: Estimate | None, name: str) -> str:
    if score is None:
        return ""
    places = 1 if name in _ONE_DECIMAL else 3
    return f"{score.value:.{places}f} ({score.low:.{places}f}–{score.high:.{places}f})"
