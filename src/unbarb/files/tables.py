"""Read text files and tables as people save them."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from unbarb.errors import InputError


@dataclass(frozen=True)
class Row:
    """One record. Column names are lower-cased and stripped; `line` is where it ends."""

    line: int
    cells: dict[str, str]


def read_text(path: Path) -> str:
    """The file's text, from UTF-8, UTF-16 or Windows-1252, with Unix line ends."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if match is None:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return io.StringIO(str(match), newline=None).read()


def read_lines(path: Path) -> list[str]:
    """One text for each line. Empty lines are kept."""
    return [line.removesuffix("\n") for line in io.StringIO(read_text(path))]


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows of a CSV, TSV or JSON Lines file that has at least one of `columns`.

    The header is the first row that names one. Empty rows are skipped.
    """
    text = read_text(path)
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return list(_json_rows(path, text))
    return list(_delimited_rows(path, text, {column_key(name) for name in columns}))


def column_key(name: str) -> str:
    return name.strip().lower()


def _json_rows(path: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(io.StringIO(text), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {number}: not valid JSON ({error.msg}).") from error
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}: expected a JSON object.")
        cells = {}
        for name, value in record.items():
            for index, item in enumerate(value if isinstance(value, list) else [value]):
                suffix = f" {index + 1}" if index else ""
                cells[column_key(name) + suffix] = "" if item is None else str(item)
        yield Row(number, cells)


def _delimited_rows(path: Path, text: str, wanted: set[str]) -> Iterator[Row]:
    lines = list(io.StringIO(text))
    start, delimiter, header = _find_header(path, lines, wanted)
    plain = delimiter == "\t" and not _is_quoted_tsv(lines[start:])
    quoting = csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL
    reader = csv.reader(lines[start:], delimiter=delimiter, quoting=quoting, strict=True)  # type: ignore[arg-type]
    try:
        for cells in reader:
            line = start + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                    f"Put a cell that holds {delimiter!r} in double quotes."
                )
            if any(cell.strip() for cell in cells):
                padded = cells + [""] * len(header)
                yield Row(line, dict(zip(header, padded, strict=False)))
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start + reader.line_num}: {error}. A cell that starts with a double "
            "quote must end with one, and have the quotes inside it doubled."
        ) from error


def _is_quoted_tsv(lines: list[str]) -> bool:
    """Spreadsheets quote a TSV's cells; scripts often do not, and then a quote is just text."""
    try:
        cells = (cell for row in csv.reader(lines, delimiter="\t", strict=True) for cell in row)
        return not any("\t" in cell and "\n" in cell for cell in cells)
    except csv.Error:
        return False


def _find_header(path: Path, lines: list[str], wanted: set[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:50], 1):
        splits = {d: next(csv.reader([line[:10_000]], delimiter=d), []) for d in ",\t;|"}
        for delimiter, cells in sorted(splits.items(), key=lambda split: -len(split[1])):
            names = [column_key(cell) for cell in cells]
            if wanted.intersection(names):
                # A repeated name gets a number, as a JSON list's items do.
                repeats = [names[:i].count(name) for i, name in enumerate(names)]
                header = [f"{n} {r + 1}" if r else n for n, r in zip(names, repeats, strict=True)]
                return number, delimiter, header
    raise InputError(
        f"{path} needs a header row with a column named {' or '.join(sorted(wanted))}."
    )
