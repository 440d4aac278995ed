"""The formats with one row on each line: plain text and JSON Lines."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.formats.base import Added, Row, Table, TableOptions, as_text, column_key
from unbarb.files.formats.json_text import json_bytes, parsed, string_edits
from unbarb.files.selection import Changes, Nested
from unbarb.files.text import UNDECODED, find_encoding, is_undecoded, split_end, stream_lines
from unbarb.results import apply_edits

_MALFORMED = "malformed"


class _Lines(Table):
    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        self.encoding = table_options.encoding or find_encoding(path)

    def _lines(self) -> Iterator[tuple[str, str]]:
        return map(split_end, stream_lines(self.path, self.encoding))


class PlainText(_Lines):
    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        self.columns = ["text"]

    def rows(self) -> Iterator[Row]:
        for number, (text, _) in enumerate(self._lines(), 1):
            yield Row(number, [text], UNDECODED if is_undecoded(text) else None)

    def extend(self, file: IO[bytes], added: Added) -> None:
        """There is room for one column, so the first new one takes each line's place."""
        for (text, end), new in zip(self._lines(), added.cells, strict=True):
            if new is not None:
                line = text if new[0] is None else as_text(new[0])
                file.write((line + (end or "\n")).encode(errors="surrogateescape"))


class JsonLines(Nested, _Lines):
    @cached_property
    def columns(self) -> list[str]:  # type: ignore[override]
        names = dict.fromkeys(name for _, record, _ in self._records() for name in record)
        if list(names) == [_MALFORMED]:
            raise InputError(
                f"{self.path} is not JSON Lines, which has one whole object on each line."
            )
        return list(names or self.table_options.columns or ["text"])

    def rows(self) -> Iterator[Row]:
        for number, record, fault in self._records():
            yield Row(number, [record.get(name) for name in self.columns], fault)

    def cells(self, columns: Sequence[int]) -> Iterator[Row]:
        names = [self.columns[column] for column in columns]
        keys = set(map(column_key, names))
        others = [n for n in self.columns if column_key(n) in keys and n not in names]
        spellings = [
            [name, *(n for n in others if column_key(n) == column_key(name))] for name in names
        ]
        for number, record, fault in self._records():
            values = []
            for each in spellings:
                name = next((name for name in each if name in record), None)
                if name is None and not fault:
                    doubt = f"no field '{each[0]}', so its text is taken as empty"
                    self.doubts.setdefault(doubt, number)
                values.append(None if name is None else record[name])
            yield Row(number, values, fault)

    def extend(self, file: IO[bytes], added: Added) -> None:
        for text, end in self._lines():
            if text.strip() and (cells := next(added.cells)) is not None:
                new = dict(zip(added.columns, cells, strict=True))
                record, fault = _parse(text)
                if record and not fault:  # Spliced in, so numbers and escapes keep their spelling.
                    line = f"{text.rstrip()[:-1]}, ".encode() + json_bytes(new)[1:]
                else:
                    line = json_bytes(record | new)
                file.write(line + (end or "\n").encode())

    def values(self) -> Iterator[tuple[int, Any, str | None]]:
        for number, (text, _) in enumerate(self._lines(), 1):
            if text.strip():
                yield (number, None, UNDECODED) if is_undecoded(text) else (number, *parsed(text))

    def replace(self, file: IO[bytes], changes: Iterator[Changes | None]) -> None:
        for text, end in self._lines():
            if (new := next(changes) if text.strip() else {}) is not None:
                line = apply_edits(text, string_edits(text, new)) + end
                file.write(line.encode(errors="surrogateescape"))

    def _records(self) -> Iterator[tuple[int, dict[str, Any], str | None]]:
        for number, (text, _) in enumerate(self._lines(), 1):
            if text.strip():
                yield number, *_parse(text)


def _parse(line: str) -> tuple[dict[str, Any], str | None]:
    """A line's object. A malformed line becomes one that holds it, with its fault."""
    record, fault = parsed(line)
    fault = fault or (None if isinstance(record, dict) else "expected a JSON object")
    fault = UNDECODED if is_undecoded(line) else fault
    return ({_MALFORMED: line}, fault) if fault else (record, None)
