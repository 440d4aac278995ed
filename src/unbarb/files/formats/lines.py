"""The formats with one row on each line: plain text and JSON Lines."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.formats.base import Added, Row, Table, TableOptions, as_text, column_key
from unbarb.files.text import UNDECODED, find_encoding, is_undecoded, split_end, stream_lines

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
        for (text, end), (new, *_) in zip(self._lines(), added.cells, strict=True):
            line = text if new is None else as_text(new)
            file.write((line + (end or "\n")).encode(errors="surrogateescape"))


class JsonLines(_Lines):
    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        names = dict.fromkeys(name for _, record, _ in self._records() for name in record)
        self.columns = list(names or table_options.columns or ["text"])
        if self.columns == [_MALFORMED]:
            raise InputError(f"{path} is not JSON Lines, which has one whole object on each line.")

    def rows(self) -> Iterator[Row]:
        for number, record, fault in self._records():
            yield Row(number, [record.get(name) for name in self.columns], fault)

    def cells(self, column: int) -> Iterator[tuple[int, Any, str | None]]:
        name = self.columns[column]
        spellings = [name, *(n for n in self.columns if column_key(n) == column_key(name))]
        for number, record, fault in self._records():
            if not fault and record.keys().isdisjoint(spellings):
                self.doubts.setdefault(f"no field '{name}', so its text is taken as empty", number)
            yield number, next((record[n] for n in spellings if n in record), None), fault

    def extend(self, file: IO[bytes], added: Added) -> None:
        for text, end in self._lines():
            if text.strip():
                new = dict(zip(added.columns, next(added.cells), strict=True))
                record, fault = _parse(text)
                if record and not fault:  # Spliced in, so numbers and escapes keep their spelling.
                    line = f"{text.rstrip()[:-1]}, ".encode() + json_bytes(new)[1:]
                else:
                    line = json_bytes(record | new)
                file.write(line + (end or "\n").encode())

    def _records(self) -> Iterator[tuple[int, dict[str, Any], str | None]]:
        for number, (text, _) in enumerate(self._lines(), 1):
            if text.strip():
                yield number, *_parse(text)


def _parse(line: str) -> tuple[dict[str, Any], str | None]:
    """A line's object. A malformed line becomes one that holds it, with its fault."""
    try:
        record = json.loads(line)
        fault = None if isinstance(record, dict) else "expected a JSON object"
    except (ValueError, RecursionError) as error:
        fault = f"not valid JSON ({getattr(error, 'msg', 'too long or too deep')})"
    fault = UNDECODED if is_undecoded(line) else fault
    return ({_MALFORMED: line}, fault) if fault else (record, None)


def json_bytes(record: Mapping[str, Any]) -> bytes:
    # A lone surrogate, which UTF-8 cannot hold, becomes its JSON escape.
    text = json.dumps(_finite(record), ensure_ascii=False, default=as_text)
    return text.encode(errors="backslashreplace")


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
