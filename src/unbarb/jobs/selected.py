"""The strings of a file that --select names."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.formats import convert, kind_of, open_table
from unbarb.files.formats.base import Added, Table
from unbarb.files.formats.json_document import JsonDocument
from unbarb.files.formats.json_text import json_bytes
from unbarb.files.selection import Changes, Location, Nested, Selector, path_to, paths_with_text
from unbarb.jobs.job import Job
from unbarb.jobs.texts import Cell, Result, Texts

_WORST_FIRST = ("toxic", "error", "unsupported", "clean")


class Selection(Texts):
    """`rewrite` replaces them in place. `score` gives a row its worst; in a document, each."""

    unit = "text"

    def __init__(self, table: Table, job: Job) -> None:
        super().__init__(table, job)
        if not isinstance(table, Nested):
            raise InputError(f"--select is for JSON and Parquet. For {table.path}, use --column.")
        self._nested, self._selector = table, Selector(table.table_options.select)

    def __iter__(self) -> Iterator[list[Cell]]:
        for line, strings, fault in self._nested.picked(self._selector):
            cells = [self.cell(s.line, Place(s.location), s.text) for s in strings]
            yield [Cell(line, "$", "", fault)] if fault else cells
        if not self.job.matches_somewhere:
            require_matches([self.table], self._selector)
        for cell in self.outside():
            self.table.doubts[str(cell.fault)] = cell.line

    def outside(self) -> Iterator[Cell]:
        for path, line in self._selector.passed.items():
            fault = (
                f"a list or an object is selected, and its text is not read. Add --select '{path}'"
            )
            yield Cell(line, path, "", fault)

    def require_writable(self, kind: str) -> None:
        table = self.table
        if self.job.task == "rewrite" and kind != kind_of(table):
            raise InputError(
                f"--select replaces strings in place, so {table.path} needs an --output in its "
                "own format."
            )
        if isinstance(table, JsonDocument):
            if self.job.task == "score" and kind != "jsonl":
                raise InputError(f"The scores of {table.path} are written as JSON Lines.")
            if self.job.drop_rows and not table.has_only_items:
                raise InputError(
                    f"--drop-rows needs each selected string of {table.path} in a list."
                )

    def write(
        self, file: IO[bytes], kind: str, results: Iterator[Result | None], *, dropped: bool
    ) -> None:
        if self.job.task == "rewrite":
            changes = (None if r is None else {} if dropped else _changes(r) for r in results)
            self._nested.replace(file, changes)
        elif isinstance(self.table, JsonDocument):
            for cell, verdict in (pair for result in results for pair in result or ()):
                values = zip(self.job.added_kinds, self.job.added_values("", verdict), strict=True)
                file.write(json_bytes({"path": cell.column, **dict(values)}) + b"\n")
        else:
            taken = {"selected_toxicity", "selected_status"} & {*self.table.columns}
            columns = {f"selected_toxicity{'_2' * bool(taken)}": float}
            columns[f"selected_status{'_2' * bool(taken)}"] = str  # type: ignore[assignment]
            cells = (None if result is None else _worst(result) for result in results)
            added = Added(dict(columns), cells, self.job.formula_guard)
            if kind == kind_of(self.table):
                self.table.extend(file, added)
            else:
                convert(self.table, kind, file, added)


def require_matches(tables: Iterable[Table], selector: Selector) -> None:
    """Each path must match a string in one of the files, which are read only until all have."""
    first = None
    for table in (table for table in tables if isinstance(table, Nested)):
        for _ in table.picked(selector) if selector.unmatched else ():
            first = first or table
            if not selector.unmatched:
                return
        first = first or (table if isinstance(table, JsonDocument) else None)
        if not selector.unmatched:
            return
    if first:
        paths = paths_with_text(value for _, value, _ in first.values())
        raise InputError(
            f"--select {min(selector.unmatched)} matches no string in {first.path}. "
            f"These would: {paths}."
        )


def for_files(job: Job, paths: Iterable[Path]) -> Job:
    """Among many files, one may well have no match."""
    if not (select := job.table_options.select):
        return job
    require_matches((open_table(path, job.table_options) for path in paths), Selector(select))
    return replace(job, matches_somewhere=True)


class Place(str):
    """A string's path, which remembers its steps."""

    location: Location

    def __new__(cls, location: Location) -> "Place":
        place = super().__new__(cls, path_to(location))
        place.location = location
        return place


def _changes(result: Result) -> Changes:
    return {
        cell.column.location: verdict.civil
        for cell, verdict in result
        if verdict.civil is not None and isinstance(cell.column, Place)
    }


def _worst(result: Result) -> list[Any]:
    toxicity = max((verdict.toxicity or 0.0 for _, verdict in result), default=0.0)
    return [toxicity, min((v.status for _, v in result), key=_WORST_FIRST.index, default="clean")]
