"""Excel workbooks."""

import datetime
import math
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from unbarb.errors import InputError
from unbarb.files.formats.base import (
    HEADER_ROWS,
    TITLED,
    UNSAVED,
    Added,
    Row,
    Table,
    TableOptions,
    as_text,
    find_header,
    numbered,
    used_width,
)
from unbarb.files.formats.sheet_xml import MAX_CHARACTERS, copy_with_cells, escaped, unescaped

_MAX_ROWS, _MAX_INTEGER = 1_048_576, 10**15


class Xlsx(Table):
    """One sheet of a workbook. A formula is read as the value that it last gave."""

    unit = "row"

    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        self._sheet, self._header, names = self._find_header()
        width, self._computed = 0, False
        with _open(self.path, formulas=True) as book:
            for number, row in enumerate(book[self._sheet].rows, 1):
                used = used_width([cell.value for cell in row])
                width = max(width, used)
                self._computed |= any(cell.data_type == "f" for cell in row)
                if used and number < self._header:
                    self.doubts[TITLED] = self._header
            self._part = book[self._sheet]._worksheet_path
        names = [*map(as_text, names), *[""] * width][:width]
        self.columns = names if table_options.header else numbered(width)

    def rows(self) -> Iterator[Row]:
        width = len(self.columns)
        with _open(self.path) as book:
            for number, values in enumerate(_values(book[self._sheet]), 1):
                if number > self._header and used_width(values):
                    yield Row(number, [*values, *[None] * width][:width])

    def above(self) -> Iterator[tuple[Row, bool]]:
        with _open(self.path) as book:
            for number, values in enumerate(islice(_values(book[self._sheet]), self._header), 1):
                yield Row(number, values), number == self._header

    def cells(self, columns: Sequence[int]) -> Iterator[Row]:
        formulas = set()
        if self._computed:
            with _open(self.path, formulas=True) as book:
                cells = (cell for row in book[self._sheet].rows for cell in row)
                formulas = {
                    (c.row, c.column - 1)
                    for c in cells
                    if c.data_type == "f" and c.column - 1 in columns
                }
        for row in super().cells(columns):
            pairs = zip(columns, row.values, strict=True)
            if any(value is None and (row.line, column) in formulas for column, value in pairs):
                self.doubts.setdefault(UNSAVED, row.line)
            yield row

    def losses_in_dropping(self) -> str | None:
        return (
            f"the workbook has only the values of the sheet {self._sheet!r}: no other sheets, "
            "titles, formulas, styles, tables, validation, widths, links, notes or charts"
        )

    def extend(self, file: IO[bytes], added: Added) -> None:
        if added.drops:
            return self._write_values(file, added)
        lines = (row.line for row in self.rows())
        upcoming = next(lines, None)

        def cells(number: int) -> Sequence[Any]:
            nonlocal upcoming
            if number != upcoming:
                return list(added.columns) if number == self._header else ()
            upcoming = next(lines, None)
            return next(added.cells) or ()

        first = len(self.columns) + 1
        copy_with_cells(
            self.path, file, self._part, range(first, first + len(added.columns)), cells
        )
        if upcoming is not None:
            raise InputError(f"Cannot add cells to {self.place(upcoming)}. Write another format.")
        return None

    def _write_values(self, file: IO[bytes], added: Added) -> None:
        """Formulas and ranges would point at the wrong rows, and strings that go would linger."""
        pairs = zip(self.rows(), added.cells, strict=True)
        rows = ([*row.values, *new] for row, new in pairs if new is not None)
        header = [[*self.columns, *added.columns]] * self.table_options.header
        write_xlsx(file, chain(header, rows), self._sheet)

    def _find_header(self) -> tuple[str, int, Sequence[Any]]:
        found, wanted = [], self.table_options.sheet
        with _open(self.path) as book:
            titles = ", ".join(map(repr, book.sheetnames))
            for sheet in book.worksheets:
                rows = list(islice(_values(sheet), HEADER_ROWS))
                if self.table_options.header:
                    index = find_header(rows, self.table_options.columns)
                else:
                    index = -1 if any(map(used_width, rows)) else None
                if index is not None and wanted in (None, sheet.title):
                    found.append((sheet.title, index + 1, rows[index]))
        if len(found) > 1:
            raise InputError(
                f"Several sheets of {self.path} fit: {titles}. "
                "Keep one, or give rewrite and score a --sheet."
            )
        if not found:
            named = " or ".join(sorted(self.table_options.columns))
            raise InputError(
                f"{self.path} has no sheet{f' named {wanted!r}' if wanted else ''} with a header "
                f"row{f' that names {named}' if named else ''}. Its sheets are {titles}."
            )
        if len(book.sheetnames) > 1 and not wanted:
            self.doubts[f"only the sheet {found[0][0]!r} is read, of {titles}"] = found[0][1]
        return found[0]


def first_sheet(path: Path) -> list[list[Any]]:
    with _open(path) as book:
        return list(_values(book.worksheets[0]))


def write_xlsx(file: IO[bytes], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    """With a `title`, the rows are a sheet's, and even their longest numbers stay numbers."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    try:
        for number, row in enumerate(rows, 1):
            if number > _MAX_ROWS:
                raise InputError(f"A sheet holds {_MAX_ROWS:,} rows. Write another format.")
            if any(isinstance(value, str) and len(value) > MAX_CHARACTERS for value in row):
                raise InputError(
                    f"Row {number} has a text of over {MAX_CHARACTERS:,} characters, which no "
                    "cell holds. Write another format."
                )
            sheet.append([_new(sheet, value, math.inf if title else _MAX_INTEGER) for value in row])
    except BaseException:
        sheet.close()  # Else its XML writer complains when it is collected.
        raise
    book.save(file)


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own undoes one escape, after which the others cannot be told from text."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as source:
                for _, node in iterparse(source):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


@contextmanager
def _open(path: Path, *, formulas: bool = False) -> Iterator[Any]:
    # It warns of what it would lose in saving, which it is not asked to do.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    try:
        reader = _Reader(path, read_only=True, data_only=not formulas)
        reader.read()
    except Exception as error:  # The zip and XML readers each raise their own kinds.
        raise InputError(f"Cannot read {path} as a workbook: {error}") from error
    for sheet in reader.wb.worksheets:
        sheet.reset_dimensions()  # Some programs write wrong ones, which would hide rows.
    try:
        with closing(reader.wb) as book:
            yield book
    except (SyntaxError, BadZipFile, zlib.error) as error:  # XML errors are of the first kind.
        raise InputError(f"{path} is damaged: {error}") from error


def _values(sheet: Any) -> Iterator[list[Any]]:
    return (list(map(unescaped, row)) for row in sheet.values)


def _new(sheet: Any, value: Any, largest: float) -> Any:
    """A cell in which text stays text, though it looks like a formula or an error."""
    date = isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None)
    if value is None or isinstance(value, bool) or date:
        return WriteOnlyCell(sheet, value)
    limit = {int: largest, float: math.inf}.get(type(value))
    cell = WriteOnlyCell(sheet)
    # Set directly, since openpyxl would round a number to 16 digits and cut a long text.
    number = limit is not None and abs(value) < limit
    cell._value, cell.data_type = (repr(value), "n") if number else (escaped(as_text(value)), "s")
    return cell
