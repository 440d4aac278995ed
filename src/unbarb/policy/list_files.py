"""Word lists as people save them."""

import csv
import json
import logging
import re
from pathlib import Path

from unbarb.errors import InputError
from unbarb.files.formats.base import as_text
from unbarb.files.text import read_lines

logger = logging.getLogger(__name__)

_COMMENT = re.compile(r"(?:^|\s)#+(?:\s.*|$)")
_BULLET = re.compile(r"^[-*•]\s+")
_HEADINGS = {"word", "words", "term", "terms", "phrase", "phrases", "entry", "entries"}


def read_list(path: Path) -> list[str]:
    suffix = path.suffix.lower()
    if suffix == ".json":
        entries = _json_list(path)
    else:
        entries = _column(_rows(path)) if suffix in (".csv", ".tsv", ".xlsx") else _lines(path)
    if not any(entries):
        logger.warning("%s has no entries.", path)
    if joined := sum("," in entry for entry in entries):
        logger.warning("%s has %d entries with commas. Each is taken as one phrase.", path, joined)
    return entries


def _column(rows: list[list[str]]) -> list[str]:
    """The one with a heading such as "word", or else the only row, or else the first."""
    headed = [i for row in rows[:1] for i, cell in enumerate(row) if cell.lower() in _HEADINGS]
    if headed:
        return [row[headed[0]] for row in rows[1:] if len(row) > headed[0]]
    return rows[0] if len(rows) == 1 else [row[0] for row in rows]


def _lines(path: Path) -> list[str]:
    """One entry a line, or where most lines have a delimiter, several."""
    lines = [_COMMENT.sub("", line).strip() for line in read_lines(path)]
    if lines and lines[0].startswith("{\\rtf"):
        raise InputError(f"{path} is rich text. Save it as plain text.")
    lines = [_BULLET.sub("", line) for line in lines if line]
    parting = (sign for sign in ",;\t|" if 2 * sum(sign in line for line in lines) > len(lines))
    delimiter = next(parting, "\0")
    rows = (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines)
    return [cell.strip() for row in rows for cell in row]


def read_wordings(path: Path) -> dict[str, str]:
    """A table of two columns."""
    rows = [row for i, row in enumerate(_rows(path)) if i or row[0].lower() not in _HEADINGS]
    if odd := [row for row in rows if len(row) < 2 or not row[1]]:
        raise InputError(f"{path} needs a word and its replacement in each row: '{odd[0][0]}'.")
    return {row[0]: row[1] for row in rows}


def _rows(path: Path) -> list[list[str]]:
    if path.suffix.lower() == ".xlsx":
        from unbarb.files.formats.xlsx import first_sheet  # Slow to import.

        rows = [list(map(as_text, row)) for row in first_sheet(path)]
    else:
        lines = read_lines(path)
        delimiter = max(",;\t", key="".join(lines[:50]).count)
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    return [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))]


def _json_list(path: Path) -> list[str]:
    try:
        entries = json.loads("\n".join(read_lines(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise InputError(f"{path} must hold one list of strings.")
    return entries
