"""CSV and TSV."""

import codecs
import csv
import io
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.compression import CutShortError, inner_suffix
from unbarb.files.formats.base import (
    HEADER_ROWS,
    TITLED,
    Added,
    Row,
    Table,
    TableOptions,
    as_text,
    find_header,
    numbered,
    used_width,
)
from unbarb.files.text import (
    MAX_ROW,
    UNDECODED,
    find_encoding,
    is_undecoded,
    split_end,
    stream_lines,
)

_SAMPLE = 20_000  # characters
SHORT = "fewer cells than the header, so the rest are taken as empty"
_BAD_QUOTE = "a cell that starts with a double quote must end with one, and double those inside it"


@dataclass(frozen=True)
class Dialect:
    """Spreadsheets quote a TSV's cells; scripts often do not, and then a quote is just text."""

    delimiter: str
    quoted: bool = True

    def join(self, cells: Sequence[str]) -> str:
        if not self.quoted or not any(cells):
            return self.delimiter.join(cells)
        line = io.StringIO()
        csv.writer(line, delimiter=self.delimiter).writerow(cells)
        return line.getvalue().removesuffix("\r\n")

    def cell(self, value: Any, formula_guard: bool) -> str:
        """With the guard, an apostrophe keeps a spreadsheet from running text as a formula."""
        text = as_text(value)
        start = (text if self.quoted else text.lstrip('"')).lstrip()[:1]
        risky = isinstance(value, str | bytes) and start and start in "=+-@＝＋－＠"
        return f"'{text}" if formula_guard and risky else text


@dataclass(frozen=True)
class _Record:
    line: int
    raw: str
    cells: list[str]
    fault: str | None


class Delimited(Table):
    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
        self.encoding = table_options.encoding or find_encoding(path)
        self.dialect, self._header = self._find_header()
        self.columns = self._header.cells
        if any(not is_header for _, is_header in self.above()):
            self.doubts[TITLED] = self._header.line
        if is_undecoded(self._header.raw):
            raise InputError(f"{self.place(self._header.line)}: {UNDECODED}.")

    def rows(self) -> Iterator[Row]:
        width = len(self.columns)
        for record in filter(self._is_row, self._records(self.dialect)):
            used, fault = used_width(record.cells), record.fault
            if used > width and not fault:
                fault = (
                    f"{used} cells under a header of {width}. "
                    f"Put a cell that holds {self.dialect.delimiter!r} in double quotes, "
                    "with no space before them"
                )
            if len(record.cells) < width and not fault:
                self.doubts.setdefault(SHORT, record.line)
            yield Row(record.line, (record.cells + [""] * width)[: max(used, width)], fault)

    def above(self) -> Iterator[tuple[Row, bool]]:
        for record in takewhile(lambda r: r.line <= self._header.line, self._records(self.dialect)):
            if used_width(record.cells):
                yield Row(record.line, record.cells), record.line == self._header.line

    def extend(self, file: IO[bytes], added: Added) -> None:
        dialect, width = self.dialect, len(self.columns)
        if width == 1:  # It was read with whichever delimiter left its texts whole.
            usual = "," if inner_suffix(self.path) == ".csv" else "\t"
            dialect = dialect if dialect.delimiter == usual else Dialect(usual)
        if codecs.lookup(self.encoding).name != "utf-8":
            file.write(codecs.BOM_UTF8)  # It came from a spreadsheet, which needs this to read it.
        for record in self._records(self.dialect):
            text, end = split_end(record.raw)
            if record.line == self._header.line or self._is_row(record):
                values = next(added.cells) if self._is_row(record) else added.columns
                if values is None:
                    continue
                new = [dialect.cell(value, added.formula_guard) for value in values]
                if record.fault or len(record.cells) != width or dialect != self.dialect:
                    old, extra = record.cells + [""] * width, record.cells[width:]
                    text = dialect.join(old[:width] + new + extra[: used_width(extra)])
                else:  # The row's own spelling, quotes and all.
                    text += dialect.delimiter + dialect.join(new)
                end = end or split_end(self._header.raw)[1] or "\n"
            file.write((text + end).encode(errors="surrogateescape"))

    def _is_row(self, record: _Record) -> bool:
        return record.line > self._header.line and bool(used_width(record.cells))

    def _records(self, dialect: Dialect) -> Iterator[_Record]:
        """After a stray quote, its line alone is malformed, and the later ones are read again."""
        lines, number, count = stream_lines(self.path, self.encoding), 1, 0
        taken: list[str] = []
        again: deque[str] = deque()

        def take() -> str:
            taken.append(again.popleft() if again else next(lines, ""))
            return taken[-1]

        quoting: Any = csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE
        while True:
            taken.clear()
            reader = csv.reader(
                iter(take, ""), delimiter=dialect.delimiter, quoting=quoting, strict=True
            )
            try:
                if (cells := next(reader, None)) is None:
                    return
                fault = UNDECODED if any(map(is_undecoded, taken)) else None
            except CutShortError as error:
                raise CutShortError(self.path, max(count - self.table_options.header, 0)) from error
            except csv.Error:
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
                cells, fault = split_end(taken[0])[0].split(dialect.delimiter), _BAD_QUOTE
            yield _Record(number, "".join(taken), cells, fault)
            number, count = number + len(taken), count + 1

    def _find_header(self) -> tuple[Dialect, _Record]:
        """The delimiter must give a header. Where several split theirs, CleverCSV chooses."""
        named_tsv = ".tsv" in self.path.name.lower()
        headers, fitting = {}, Counter[str]()
        for delimiter in "\t,;|" if named_tsv else ",;\t|":
            top = list(islice(self._records(Dialect(delimiter)), HEADER_ROWS))
            if top and not self.table_options.header:
                if _is_prose(top):
                    continue
                top.insert(0, _numbers_for(top))
                index: int | None = 0
            else:
                index = find_header([record.cells for record in top], self.table_options.columns)
            if index is not None:
                headers[delimiter], width = top[index], len(top[index].cells)
                fitting[delimiter] = sum(len(record.cells) == width for record in top[index:])
        if not headers:
            raise InputError(self._no_header())
        ranked = [delimiter for delimiter, _ in fitting.most_common()]
        splitting = [delimiter for delimiter in ranked if len(headers[delimiter].cells) > 1]
        if named_tsv and "\t" in splitting:
            delimiter = "\t"
        elif len(splitting) > 1:
            delimiter = self._likeliest(splitting)
        else:  # With one column, that which leaves its texts whole.
            delimiter = (splitting or ranked)[0]
        header = headers[delimiter]
        return Dialect(delimiter, delimiter != "\t" or not self._is_plain_tsv(header)), header

    def _likeliest(self, delimiters: list[str]) -> str:
        from clevercsv import Detector  # Slow to import, and seldom needed.

        top = "".join(islice(stream_lines(self.path, self.encoding), HEADER_ROWS))[:_SAMPLE]
        # It raises on a NUL, and on a byte that did not decode.
        sample = top.replace("\0", " ").encode(errors="replace").decode()
        dialect = Detector().detect(sample, delimiters)
        return (dialect and dialect.delimiter) or delimiters[0]

    def _is_plain_tsv(self, header: _Record) -> bool:
        """Whether its quotes make no sense as quoting, and its rows are whole without them."""
        plain = (r for r in self._records(Dialect("\t", quoted=False)) if r.line > header.line)
        return any(
            record.fault == _BAD_QUOTE or any("\t" in c and "\n" in c for c in record.cells)
            for record in self._records(Dialect("\t"))
        ) and all(len(record.cells) in (0, len(header.cells)) for record in plain)

    def _no_header(self) -> str:
        if not (self.table_options.columns and self.table_options.header):
            return f"{self.path} is empty."
        names = Delimited(self.path, TableOptions(encoding=self.encoding)).columns
        wanted = " or ".join(sorted(self.table_options.columns))
        return (
            f"{self.path} needs a header row with a column named {wanted}. "
            f"It has: {', '.join(map(repr, names))}. {self.table_options.advice}"
        ).strip()


def _numbers_for(top: Sequence[_Record]) -> _Record:
    """A header above the first line."""
    width = max(len(record.cells) for record in top) or 1
    return _Record(0, split_end(top[0].raw)[1], numbered(width), None)


def _is_prose(top: Sequence[_Record]) -> bool:
    """Whether the delimiter is only punctuation, with a space after it and no pattern."""
    later = [cell for record in top for cell in record.cells[1:]]
    ragged = len({len(record.cells) for record in top if record.cells}) > 1
    return ragged and all(cell.startswith(" ") for cell in later)


def write_delimited(
    file: IO[bytes], rows: Iterable[Sequence[Any]], delimiter: str, guarded: Sequence[bool]
) -> None:
    """`guarded` says which columns get the formula guard."""
    dialect = Dialect(delimiter)
    for row in rows:
        line = dialect.join(list(map(dialect.cell, row, guarded)))
        file.write(f"{line}\n".encode(errors="backslashreplace"))
