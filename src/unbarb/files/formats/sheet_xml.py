"""Add cells to one sheet of a workbook. Every other byte of every part stays as it is."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl.utils import column_index_from_string, get_column_letter

from unbarb.errors import InputError

MAX_CHARACTERS, _MAX_COLUMNS = 32_767, 16_384
_BLOCK = 1 << 18
_ATTRIBUTES = rb"""((?:\s++[^\s=<>]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*+)\s*+"""
_ROW_START = re.compile(rb"<((?:\w+:)?)row" + _ATTRIBUTES + rb"(/?)>")
_CELL = re.compile(rb"<((?:\w+:)?c)" + _ATTRIBUTES + rb"(?:/>|>.*?</\1\s*>)", re.DOTALL)
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)""")
_SPANS = re.compile(rb"""\sspans\s*=\s*["'][^"']*["']""")
_DIMENSION = re.compile(rb"""(<(?:\w+:)?dimension\s+ref=["'])([A-Z]+\d+)(?::([A-Z]+)(\d+))?""")
# What XML cannot hold or would change, and an underscore that would be read as starting an escape.
_UNSAFE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)")
_ESCAPE = re.compile(r"_x([\dA-Fa-f]{4})_")


def escaped(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A cell holds {MAX_CHARACTERS:,} characters. Write another format.")
    return _UNSAFE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescaped(value: Any) -> Any:
    if not isinstance(value, str) or "_x" not in value:
        return value
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def copy_with_cells(
    source: Path, file: IO[bytes], part: str, columns: range, cells: Callable[[int], Sequence[Any]]
) -> None:
    """`cells` gives each row's values for `columns`, which count from 1, or else nothing."""
    if columns[-1] > _MAX_COLUMNS:
        raise InputError(f"A sheet holds {_MAX_COLUMNS:,} columns. Write another format.")
    with ZipFile(source) as old, ZipFile(file, "w") as new:
        for item in old.infolist():
            copy = ZipInfo(item.filename, item.date_time)
            copy.compress_type = ZIP_DEFLATED
            large = item.file_size > 1 << 27
            with old.open(item) as given, new.open(copy, "w", force_zip64=large) as written:
                if item.filename == part:
                    written.writelines(_extended(given, columns, cells))
                else:
                    shutil.copyfileobj(given, written)


def _extended(
    sheet: IO[bytes], columns: range, cells: Callable[[int], Sequence[Any]]
) -> Iterator[bytes]:
    def widened(found: re.Match[bytes]) -> bytes:
        last = max(column_index_from_string((found[3] or b"A").decode()), columns[-1])
        row = found[4] or found[2].lstrip(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        return found[1] + found[2] + b":" + get_column_letter(last).encode() + row

    held, number = _DIMENSION.sub(widened, sheet.read(_BLOCK), 1), 0
    while True:
        done = 0
        parts: list[bytes] = []
        while start := _ROW_START.search(held, done):
            prefix, attributes, empty = start.groups()
            end = start.end() if empty else held.find(b"</" + prefix + b"row>", start.end())
            if end < 0:
                break
            number = int(place[2]) if (place := _PLACE.search(attributes)) else number + 1
            if values := not empty and cells(number):
                inside = _with_cells(
                    held[start.end() : end], prefix.decode(), number, columns, values
                )
                parts += held[done : start.start()], _SPANS.sub(b"", start[0]), inside
            else:
                parts.append(held[done:end])
            done = end
        yield b"".join(parts)
        if not (more := sheet.read(max(_BLOCK, len(held) - done))):
            yield held[done:]
            return
        held = held[done:] + more


def _with_cells(
    row: bytes, prefix: str, number: int, columns: range, values: Sequence[Any]
) -> bytes:
    """Empty cells that have only a style may lie in those columns, and after them."""
    before, after, column = 0, 0, 0
    for cell in _CELL.finditer(row):
        place = _PLACE.search(cell[2])
        column = column_index_from_string(place[1].decode()) if place else column + 1
        before = cell.end() if column < columns[0] else before
        after = cell.end() if column <= columns[-1] else after
    new = ""
    for column, value in zip(columns, values, strict=True):
        start = f'<{prefix}c r="{get_column_letter(column)}{number}"'
        if isinstance(value, str):
            text = f'<{prefix}t xml:space="preserve">{escape(escaped(value))}</{prefix}t>'
            new += f'{start} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
        elif value is not None:
            new += f"{start}><{prefix}v>{value}</{prefix}v></{prefix}c>"
    return row[:before] + new.encode() + row[after:]
