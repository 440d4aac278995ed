"""A whole table in memory, as text, for training and evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unbarb.errors import InputError
from unbarb.files.formats import distinct, open_table
from unbarb.files.formats.base import TableOptions, as_text, column_key


@dataclass(frozen=True)
class Record:
    """Column names are lower-cased and stripped. A list's items are numbered as repeats are."""

    line: int
    cells: dict[str, str]


def read_records(path: Path, columns: Sequence[str], advice: str = "") -> list[Record]:
    """The rows of a table whose header names at least one of `columns`."""
    table, records = open_table(path, TableOptions(columns, advice=advice)), []
    names = distinct([column_key(name) for name in table.columns])
    for row in table.rows():
        if row.fault:
            raise InputError(f"{table.place(row.line)}: {row.fault}.")
        cells = {}
        for name, value in zip(names, row.values, strict=True):
            items = value if isinstance(value, list) else [value]
            for key, item in zip(distinct([name] * len(items)), items, strict=True):
                cells[key] = as_text(item).replace("\r\n", "\n")
        records.append(Record(row.line, cells))
    return records
