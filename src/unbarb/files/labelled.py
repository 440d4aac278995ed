"""Texts with labels, for training a classifier."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from unbarb.errors import InputError
from unbarb.files.tables import Row, read_lines, read_table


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
    rows = [row for row in read_table(path, ["text"]) if row.cells.get("text", "").strip()]
    if not rows:
        raise InputError(f"{path} holds no rows with a 'text'.")
    multi_label = "label" not in rows[0].cells
    labels = _scores if multi_label else _class
    examples = [Labelled(row.cells["text"].strip(), labels(path, row)) for row in rows]
    return LabelledSet(examples, multi_label)


def _class(path: Path, row: Row) -> dict[str, float]:
    if not (name := row.cells.get("label", "").strip()):
        raise InputError(f"{path}, line {row.line}: the label is empty.")
    return {name: 1.0}


def _scores(path: Path, row: Row) -> dict[str, float]:
    scores = {}
    for name, cell in row.cells.items():
        if name in ("text", "id", "") or not cell.strip():
            continue
        value = cell.strip().lower().replace("true", "1").replace("false", "0").replace(",", ".")
        try:
            scores[name] = float(value)
        except ValueError:
            scores[name] = -1
        if not 0 <= scores[name] <= 1:
            raise InputError(
                f"{path}, line {row.line}: '{name}' must be a number from 0 to 1. "
                "Class names go in a column named 'label'."
            )
    return scores
