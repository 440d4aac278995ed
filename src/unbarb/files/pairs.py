"""Toxic sources with their civil references."""

import hashlib
import json
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unbarb.errors import InputError
from unbarb.files.records import Record, read_records

logger = logging.getLogger(__name__)

_SOURCES = ("source", "input", "text", "toxic", "en_toxic_comment", "offensive-text")
_REFERENCE = re.compile(
    r"(reference|target|civil|neutral|output|en_neutral_comment|style-transferred-text)s?[ _-]?\d*"
)
_REJECTED = re.compile(r"rejected[ _-]?\d*")


@dataclass(frozen=True)
class Example:
    """A source, its references, and a difficulty grade where the corpus gives one.

    `to` is the attribute that a transfer is to have, where that is not simply "civil".
    `rejected` holds bad rewrites, for the model to learn to avoid.
    """

    source: str
    references: tuple[str, ...]
    grade: int | None = None
    to: str | None = None
    rejected: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("references", "rejected"):
            if isinstance(getattr(self, name), str):
                raise InputError(f"'{name}' takes a tuple of texts, not one string.")


def read_pairs(path: Path, *, need_references: bool = True) -> list[Example]:
    """One example for each row of a table with a source column and reference columns."""
    examples, skipped = [], []
    for row in read_records(path, _SOURCES):
        column = next((name for name in _SOURCES if name in row.cells), None)
        if column is None:
            raise InputError(f"{path}, line {row.line}: no field named 'source'.")
        source = row.cells[column].strip()
        references, rejected = _texts(row, _REFERENCE), _texts(row, _REJECTED)
        if source and (references or not need_references):
            grade = (row.cells.get("grade") or row.cells.get("type 1", "")).strip()
            level, to = int(grade) if grade.isdecimal() else None, row.cells.get("to", "").strip()
            examples.append(Example(source, references, level, to or None, rejected))
        else:
            skipped.append(row.line)
    if not examples:
        raise InputError(
            f"{path} holds no pairs. It needs a column named 'source' and one or more named "
            "'reference', 'reference2' and so on."
        )
    if skipped:
        logger.warning(
            "%s: left out %d rows that lack a source or a reference, the first on line %d.",
            path,
            len(skipped),
            skipped[0],
        )
    return examples


def _texts(row: Record, columns: re.Pattern[str]) -> tuple[str, ...]:
    cells = (cell.strip() for name, cell in row.cells.items() if columns.fullmatch(name))
    return tuple(filter(None, cells))


def merge_sources(examples: Iterable[Example]) -> list[Example]:
    """Join the examples that have the same source."""
    merged: dict[str, Example] = {}
    for new in examples:
        old = merged.get(new.source, replace(new, references=(), rejected=()))
        merged[new.source] = replace(
            old, references=old.references + new.references, rejected=old.rejected + new.rejected
        )
    return list(merged.values())


def fingerprint(examples: Sequence[Example]) -> str:
    """A short hash of the texts, in order."""
    data = json.dumps([[e.source, *e.references, *filter(None, [e.to])] for e in examples])
    return hashlib.sha256(data.encode()).hexdigest()[:12]
