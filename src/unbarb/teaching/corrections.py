"""A table of texts, each with the label that a moderator gave it."""

import difflib
import logging
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from unbarb.errors import InputError
from unbarb.files.formats.base import column_key
from unbarb.files.records import read_records
from unbarb.stages import CATEGORIES

logger = logging.getLogger(__name__)

TOXIC, CLEAN = "toxic", "clean"
_SPELLINGS = {
    **dict.fromkeys(("1", "1.0", "true", "yes"), TOXIC),
    **dict.fromkeys(("0", "0.0", "false", "no"), CLEAN),
    **{name: name for name in (TOXIC, CLEAN, *CATEGORIES)},
}


class Correction(NamedTuple):
    """`labels` is empty for a clean text, and else has categories or just "toxic"."""

    line: int
    text: str
    labels: frozenset[str]


def read_corrections(path: Path, text: str, label: str) -> list[Correction]:
    """Less the rows that lack either."""
    rows = read_records(path, [text, label], "Name them with --text-column and --label-column.")
    text, label = column_key(text), column_key(label)
    for name, flag in ((text, "--text-column"), (label, "--label-column")):
        if rows and not any(name in row.cells for row in rows):
            raise InputError(
                f"{path} has no column '{name}'. Set {flag}. It has: {', '.join(rows[0].cells)}."
            )
    found = []
    for row in rows:
        # A list's later items are cells of their own.
        given = " ".join(
            v for k, v in row.cells.items() if re.fullmatch(rf"{re.escape(label)}( \d+)?", k)
        )
        if row.cells.get(text, "").strip() and given.strip():
            labels = _labels(given, f"{path}, line {row.line}")
            found.append(Correction(row.line, row.cells[text], labels))
    if len(found) < len(rows):
        logger.warning("Rows left out for having no text or no label: %d.", len(rows) - len(found))
    return found


def reconciled(corrections: list[Correction]) -> tuple[list[Correction], list[list[int]]]:
    """The rows that agree with most others of their text, and the lines of each text in dispute."""
    same: dict[str, list[Correction]] = defaultdict(list)
    for correction in corrections:
        same[key_of(correction.text)].append(correction)
    kept, disputes = [], []
    for rows in same.values():
        votes = Counter(bool(row.labels) for row in rows)
        kept += [row for row in rows if 2 * votes[bool(row.labels)] > len(rows)]
        disputes += [[row.line for row in rows]] if len(votes) > 1 else []
    return kept, disputes


def key_of(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")


def _labels(cell: str, place: str) -> frozenset[str]:
    joined = re.sub(r"(identity|self)[ -]", r"\1_", cell.lower())
    names = re.findall(r"[^\s,;|+/\[\]'\"]+", joined)
    for name in names:
        if name not in _SPELLINGS:
            nearest = difflib.get_close_matches(name, (TOXIC, CLEAN, *CATEGORIES), n=1)
            guess = f" Did you mean '{nearest[0]}'?" if nearest else ""
            raise InputError(
                f"{place}: '{name[:30]}' is not a label.{guess} Use toxic, clean, or any of: "
                f"{', '.join(CATEGORIES)}."
            )
    labels = {_SPELLINGS[name] for name in names}
    if CLEAN in labels and len(labels) > 1:
        raise InputError(f"{place}: a text that is clean has no other label.")
    return frozenset(labels - {TOXIC, CLEAN} or labels - {CLEAN})
