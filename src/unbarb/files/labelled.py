"""Texts with labels, for training a classifier."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from unbarb.errors import InputError
from unbarb.files.formats.base import column_key
from unbarb.files.records import Record, read_records
from unbarb.files.text import read_lines


@dataclass(frozen=True)
class Labelled:
    """A text and, for each label that is known for it, a value from 0 to 1."""

    text: str
    labels: Mapping[str, float]


@dataclass(frozen=True)
class LabelledSet:
    """With `multi_label`, each label is its own yes or no; otherwise exactly one applies."""

    examples: list[Labelled]
    multi_label: bool


@dataclass(frozen=True)
class Poles:
    """A score up to `low` gives one attribute, and a score from `high` the other."""

    low: float
    high: float
    low_name: str
    high_name: str


def read_corpora(files: Mapping[str, Path]) -> LabelledSet:
    """One file of lines for each attribute."""
    examples = []
    for attribute, path in files.items():
        texts = [line.strip() for line in read_lines(path) if line.strip()]
        if not texts:
            raise InputError(f"{path} holds no text.")
        examples += [Labelled(text, {attribute: 1.0}) for text in texts]
    return LabelledSet(examples, multi_label=False)


def read_labelled(path: Path) -> LabelledSet:
    """A table with `text`, and either `label` or a column of values from 0 to 1 for each label."""
    rows = [row for row in read_records(path, ["text"]) if row.cells.get("text", "").strip()]
    if not rows:
        raise InputError(f"{path} holds no rows with a 'text'.")
    multi_label = "label" not in rows[0].cells
    labels = _scores if multi_label else _class
    examples = [Labelled(row.cells["text"].strip(), labels(path, row)) for row in rows]
    return LabelledSet(examples, multi_label)


def read_attributes(path: Path, text: str, label: str, poles: Poles) -> list[tuple[str, str]]:
    """Each row's attribute and text, less rows with no label or with one between the poles."""
    rows = read_records(path, [text])
    text, label = column_key(text), column_key(label)
    if not any(label in row.cells for row in rows):
        names = ", ".join(rows[0].cells) if rows else "no rows"
        raise InputError(f"{path} has no column '{label}'. Set --label-column. It has: {names}.")
    rows = [row for row in rows if all(row.cells.get(name, "").strip() for name in (text, label))]
    scores = [_number(row.cells[label]) for row in rows]
    if 2 * scores.count(None) > len(rows):
        return [(row.cells[label].strip(), row.cells[text]) for row in rows]
    found = []
    for row, score in zip(rows, scores, strict=True):
        if score is None:
            raise InputError(f"{path}, line {row.line}: '{label}' must be a number, as elsewhere.")
        if score <= poles.low or score >= poles.high:
            found.append(
                (poles.low_name if score <= poles.low else poles.high_name, row.cells[text])
            )
    if len({name for name, _ in found}) < 2:
        raise InputError(
            f"{path} needs rows with a '{label}' up to {poles.low:g}, and rows with one from "
            f"{poles.high:g}. Set --low and --high."
        )
    return found


def _number(cell: str) -> float | None:
    try:
        return float(cell.lower().replace("true", "1").replace("false", "0").replace(",", "."))
    except ValueError:
        return None


def _class(path: Path, row: Record) -> dict[str, float]:
    if not (name := row.cells.get("label", "").strip()):
        raise InputError(f"{path}, line {row.line}: the label is empty.")
    return {name: 1.0}


def _scores(path: Path, row: Record) -> dict[str, float]:
    scores = {}
    for name, cell in row.cells.items():
        if name in ("text", "id", "") or not cell.strip():
            continue
        if (value := _number(cell)) is None or not 0 <= value <= 1:
            raise InputError(
                f"{path}, line {row.line}: '{name}' must be a number from 0 to 1. "
                "Class names go in a column named 'label'."
            )
        scores[name] = value
    return scores
