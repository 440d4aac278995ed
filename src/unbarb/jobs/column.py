"""The columns of a table that hold texts."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from typing import IO, Any

import regex

from unbarb.errors import InputError
from unbarb.files.formats import convert, kind_of
from unbarb.files.formats.base import Added, Table, as_text, column_key, is_empty
from unbarb.files.formats.delimited import SHORT, Delimited
from unbarb.files.formats.lines import PlainText
from unbarb.files.selection import Nested, path_to, paths_with_text, strings_in
from unbarb.jobs.job import Job
from unbarb.jobs.texts import Cell, Result, Texts

logger = logging.getLogger(__name__)

_SAMPLE_ROWS = 200
# Words, and not a number, date, identifier or flag.
_TEXT = regex.compile(r"(?i)(?!(true|false|null|nan)$)(?=.*?\p{L}{2})(\D*$|.*?\S\s+\S)", regex.S)


class TextColumns(Texts):
    """The columns that the table's options name, or else its only column of text."""

    def __init__(self, table: Table, job: Job) -> None:
        super().__init__(table, job)
        named = {_named(table, name): name for name in table.table_options.columns}
        named = named or {(index := _only_text(table)): table.columns[index]}
        self._indexes = list(named)
        self.names = [name.strip() or "text" for name in named.values()]
        self.unit = "row" if len(named) == 1 else "text"

    def __iter__(self) -> Iterator[list[Cell]]:
        for row in self.table.cells(self._indexes):
            yield [
                self.cell(row.line, name, as_text(value), row.fault or _nested(name, value))
                for name, value in zip(self.names, row.values, strict=True)
            ]

    def write(
        self, file: IO[bytes], kind: str, results: Iterator[Result | None], *, dropped: bool
    ) -> None:
        job, same = self.job, kind == kind_of(self.table)
        as_it_was = dropped and same and isinstance(self.table, PlainText)

        def new_cells(result: Result) -> list[Any]:
            values = [job.added_values(cell.text, verdict) for cell, verdict in result]
            return [None] if as_it_was else [value for each in values for value in each]

        cells = (result and new_cells(result) for result in results)
        added = Added(self._added, cells, job.formula_guard, drops=bool(job.drop_rows))
        if same:
            self.table.extend(file, added)
        else:
            convert(self.table, kind, file, added)

    def outside(self) -> Iterator[Cell]:
        """A header or a title may be a row of data, and a row's text may be in another place."""
        table, guessed = self.table, not self.table.table_options.columns
        for row, is_header in table.above():
            for index, value in enumerate(row.values):
                if isinstance(value, str) and (
                    not is_header or (guessed and index in self._indexes)
                ):
                    yield self.cell(row.line, "header" if is_header else "title", value)
        ragged = SHORT in table.doubts
        if not (isinstance(table, Nested) or ragged or (guessed and len(table.columns) > 1)):
            return
        ours, seen = {column_key(table.columns[index]) for index in self._indexes}, set()
        for line, record in _records(table):
            others = {name: value for name, value in record.items() if column_key(name) not in ours}
            absent = all(is_empty(record[name]) for name in record if name not in others)
            for location, text in strings_in(others) if guessed or absent else ():
                missed = guessed or ragged or len(location) > 1 or len(others) == len(record)
                if missed and " " in text.strip() and _is_text(text):
                    flag = "--select" if len(location) > 1 else "--column"
                    name = path_to(location, exact=False) if len(location) > 1 else str(location[0])
                    if name not in seen:
                        seen.add(name)
                        yield Cell(line, name, "", f"'{name}' holds text too. Name it with {flag}")

    @cached_property
    def _added(self) -> dict[str, type]:
        """`<column>_<kind>` for each kind, all numbered if the table has any of them already."""
        taken, kinds = set(map(column_key, self.table.columns)), self.job.added_kinds
        for number in count(1):
            ending = "" if number == 1 else f"_{number}"
            added = {f"{n}_{kind}{ending}": kinds[kind] for n in self.names for kind in kinds}
            if taken.isdisjoint(map(column_key, added)):
                break
        if ending:
            logger.warning("%s has the usual names already. Adding %s.", self.table.path, [*added])
        return added


def _records(table: Table) -> Iterator[tuple[int, dict[str, Any]]]:
    if isinstance(table, Nested):
        return ((line, value) for line, value, _ in table.values() if isinstance(value, dict))
    return ((row.line, dict(zip(table.columns, row.values, strict=False))) for row in table.rows())


def _nested(name: str, value: Any) -> str | None:
    if not isinstance(value, list | dict | bytes):
        return None
    paths = (
        "" if isinstance(value, bytes) else f". --select takes {paths_with_text([{name: value}])}"
    )
    return f"'{name}' holds a {type(value).__name__}, not a text{paths}"


def _named(table: Table, name: str) -> int:
    found = [i for i, column in enumerate(table.columns) if column_key(column) == column_key(name)]
    if not found:
        raise InputError(
            f"{table.path} has no column '{name}'. It has: {_listed(table.columns)}.{_hint(table)}"
        )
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
            + _hint(table)
        )
    if isinstance(table, Delimited) and table.table_options.header:  # That too is a guess.
        logger.info(
            "Reading column %d of %s, under its header. If it has none, add --no-header.",
            found[0] + 1,
            table.path,
        )
    return found[0]


def _hint(table: Table) -> str:
    records = islice(_records(table), _SAMPLE_ROWS) if isinstance(table, Nested) else ()
    inner = ({k: v for k, v in record.items() if not isinstance(v, str)} for _, record in records)
    paths = paths_with_text(inner)
    return "" if paths == "none" else f" For nested text, --select takes {paths}."


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(_TEXT.match(value.strip()[:200]))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names) or "none"
