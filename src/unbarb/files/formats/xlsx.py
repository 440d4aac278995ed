"""Excel workbooks."""

import datetime
import logging
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from unbarb.errors import InputError
from unbarb.files.formats.base import (
    HEADER_ROWS,
    TITLED,
    Added,
    Row,
    Table,
    TableOptions,
    as_text,
    find_header,
    used_width,
)

logger = logging.getLogger(__name__)

_MAX_ROWS, _MAX_CHARACTERS, _MAX_INTEGER = 1_048_576, 32_767, 10**15
_STYLES = ("font", "fill", "border", "alignment", "number_format", "protection")


class Xlsx(Table):
    """One sheet of a workbook. A formula is read as the value that it last gave."""

    unit = "row"

    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        self._sheet, self._header, names = self._find_header()
        width, self._computed = 0, False
        with self._open(formulas=True) as book:
            for number, row in enumerate(book[self._sheet].rows, 1):
                used = used_width([cell.value for cell in row])
                width = max(width, used)
                self._computed |= any(cell.data_type == "f" for cell in row)
                if used and number < self._header:
                    self.doubts[TITLED] = self._header
        self.columns = [*map(as_text, names), *[""] * width][:width]

    def rows(self) -> Iterator[Row]:
        width = len(self.columns)
        with self._open() as book:
            for number, values in enumerate(book[self._sheet].values, 1):
                if number > self._header and used_width(values):
                    yield Row(number, [*values, *[None] * width][:width])

    def cells(self, column: int) -> Iterator[tuple[int, Any, str | None]]:
        formulas = set()
        if self._computed:
            with self._open(formulas=True) as book:
                rows = book[self._sheet].iter_rows(min_col=column + 1, max_col=column + 1)
                formulas = {cell.row for (cell,) in rows if cell.data_type == "f"}
        for line, value, _ in super().cells(column):
            if value is None and line in formulas:
                self.doubts.setdefault("a formula with no saved value, taken as empty", line)
            yield line, value, None

    def extend(self, file: IO[bytes], added: Added) -> None:
        copy, width = Workbook(write_only=True), len(self.columns)
        lines = (row.line for row in self.rows())
        upcoming = next(lines, None)
        with self._open(formulas=True) as book:
            copy.epoch, copy.defined_names = book.epoch, book.defined_names
            for source in book.worksheets:
                sheet, ours = copy.create_sheet(source.title), source.title == self._sheet
                sheet.sheet_state = source.sheet_state
                styles: dict[Any, Any] = {}
                for number, row in enumerate(source.rows, 1):
                    cells = [_copy(sheet, cell, styles) for cell in row]
                    if ours and number in (self._header, upcoming):
                        new = next(added.cells) if number == upcoming else added.columns
                        cells = [*cells, *[None] * width][:width] + [_new(sheet, v) for v in new]
                        upcoming = next(lines, None) if number == upcoming else upcoming
                    sheet.append(cells)
        copy.save(file)
        logger.info(
            "The copy has the cells and their styles, but no layout, links, notes or charts."
        )
        if self._computed:
            logger.warning("Its formulas have no values until a spreadsheet has saved it.")

    def _find_header(self) -> tuple[str, int, Sequence[Any]]:
        found, wanted = [], self.table_options.sheet
        with self._open() as book:
            titles = ", ".join(map(repr, book.sheetnames))
            for sheet in book.worksheets:
                rows = list(islice(sheet.values, HEADER_ROWS))
                index = find_header(rows, self.table_options.columns)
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
        return found[0]

    @contextmanager
    def _open(self, *, formulas: bool = False) -> Iterator[Any]:
        try:
            book = load_workbook(self.path, read_only=True, data_only=not formulas)
        except Exception as error:  # The zip and XML readers each raise their own kinds.
            raise InputError(f"Cannot read {self.path} as a workbook: {error}") from error
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs write wrong ones, which would hide rows.
        try:
            with closing(book):
                yield book
        except (SyntaxError, BadZipFile, zlib.error) as error:  # XML errors are of the first kind.
            raise InputError(f"{self.path} is damaged: {error}") from error


def write_xlsx(file: IO[bytes], rows: Iterable[Sequence[Any]]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for number, row in enumerate(rows, 1):
        if number > _MAX_ROWS:
            raise InputError(f"A sheet holds {_MAX_ROWS:,} rows. Write another format.")
        sheet.append([_new(sheet, value) for value in row])
    book.save(file)


def _copy(sheet: Any, source: Any, styles: dict[Any, Any]) -> Any:
    cell = WriteOnlyCell(sheet, source.value)
    if source.data_type == "s":
        cell.data_type = "s"
    if getattr(source, "has_style", False):
        if source._style_id not in styles:  # Looking each part up for every cell is slow.
            for name in _STYLES:
                setattr(cell, name, getattr(source, name))
            styles[source._style_id] = cell._style
        cell._style = styles[source._style_id]
    return cell


def _new(sheet: Any, value: Any) -> Any:
    """A cell in which text stays text, though it looks like a formula or an error."""
    number = isinstance(value, int | float) and abs(value) < _MAX_INTEGER
    date = isinstance(value, datetime.date) and not getattr(value, "tzinfo", None)
    if value is None or number or date:
        return WriteOnlyCell(sheet, value)
    text = as_text(value).encode(errors="backslashreplace").decode()
    text = ILLEGAL_CHARACTERS_RE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"A cell holds {_MAX_CHARACTERS:,} characters. Write another format.")
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell
