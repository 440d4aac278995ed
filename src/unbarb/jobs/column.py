"""The column of a table that holds the text."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import regex

from unbarb.errors import InputError
from unbarb.files.formats.base import Table, as_text, column_key
from unbarb.files.formats.delimited import Delimited
from unbarb.options import Options
from unbarb.read import check_nesting

logger = logging.getLogger(__name__)

_SAMPLE_ROWS = 200
# Words, and not a number, date, identifier or flag.
_TEXT = regex.compile(r"(?i)(?!(true|false|null|nan)$)(?=.*?\p{L}{2})(\D*$|.*?\S\s+\S)", regex.S)


@dataclass(frozen=True)
class Cell:
    line: int
    text: str
    fault: str | None


class TextColumn:
    """The column that the table's options name, or else its only column of text."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table, self._options = table, options
        wanted = next(iter(table.table_options.columns), None)
        self._index = _only_text(table) if wanted is None else _named(table, wanted)
        self.name = (wanted or table.columns[self._index]).strip() or "text"

    def __iter__(self) -> Iterator[Cell]:
        for line, value, fault in self.table.cells(self._index):
            if isinstance(value, list | dict | bytes):
                fault = fault or f"'{self.name}' holds a {type(value).__name__}, not a text"
            try:
                self._options.admit(text := as_text(value))
                check_nesting(text, self._options.markup)
            except InputError as error:
                fault = fault or str(error).removesuffix(".")
            yield Cell(line, text, fault)

    def new_names(self, kinds: list[str]) -> list[str]:
        """`<column>_<kind>` for each kind, all numbered if the table has any of them already."""
        taken = set(map(column_key, self.table.columns))
        endings = ("" if number == 1 else f"_{number}" for number in count(1))
        choices = ([f"{self.name}_{kind}{ending}" for kind in kinds] for ending in endings)
        names = next(names for names in choices if taken.isdisjoint(map(column_key, names)))
        if not names[0].endswith(kinds[0]):
            logger.warning("%s has the usual names already. Adding %s.", self.table.path, names)
        return names


def _named(table: Table, name: str) -> int:
    found = [i for i, column in enumerate(table.columns) if column_key(column) == column_key(name)]
    if not found:
        raise InputError(f"{table.path} has no column '{name}'. It has: {_listed(table.columns)}.")
    found = [index for index in found if table.columns[index] == name] or found
    if len(found) > 1:
        raise InputError(f"{table.path} has {len(found)} columns named '{name}'. Rename one.")
    return found[0]


def _only_text(table: Table) -> int:
    rows = [row.values for row in islice(table.rows(), _SAMPLE_ROWS) if not row.fault]
    every = range(len(table.columns))
    found = [index for index in every if any(_is_text(row[index]) for row in rows)] or list(every)
    if len(found) != 1:
        choices = _listed([table.columns[index] for index in found])
        raise InputError(
            f"Say which column of {table.path} holds the text with --column: {choices}."
        )
    if isinstance(table, Delimited):  # Its header is a guess too, and may be a row of data.
        logger.info("Reading column %d of %s, under its header.", found[0] + 1, table.path)
    return found[0]


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(_TEXT.match(value.strip()[:200]))


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names) or "none"
