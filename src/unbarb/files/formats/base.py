"""What every format of table offers, and how its header is found."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from unbarb.files.formats.json_text import to_json

HEADER_ROWS = 50
UNSAVED = "a formula with no saved value, taken as empty"
TITLED = "taken as the header, so what is above it gets no cells"


@dataclass(frozen=True)
class TableOptions:
    """The header is the first row that names one of `columns`, where any are given."""

    columns: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    select: Sequence[str] = ()
    header: bool = True  # Without one, columns are named by their numbers.
    advice: str = "With --no-header, columns go by number."  # For a header that is not found.


class Row(NamedTuple):
    """`line` is where the row starts. A malformed one has a `fault`, and may have more values."""

    line: int
    values: Sequence[Any]
    fault: str | None = None


@dataclass(frozen=True)
class Added:
    """New columns: their names and types, and their cells for each of a table's `rows`.

    None in place of a row's cells leaves the row out, which `drops` says may happen.
    """

    columns: dict[str, type]
    cells: Iterator[Sequence[Any] | None]
    formula_guard: bool = True
    drops: bool = False


class Table(ABC):
    """A file that can be streamed any number of times."""

    columns: list[str]
    unit = "line"

    def __init__(self, path: Path, table_options: TableOptions) -> None:
        self.path, self.table_options = path, table_options
        self.doubts: dict[str, int] = {}  # What may have been misread, and where it first was.

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """The rows under the header, less the wholly empty ones."""

    @abstractmethod
    def extend(self, file: IO[bytes], added: Added) -> None:
        """Write a copy that holds everything, empty rows and titles too, and the new columns."""

    def cells(self, columns: Sequence[int]) -> Iterator[Row]:
        """The rows, with only their values in `columns`."""
        return (Row(line, [row[i] for i in columns], fault) for line, row, fault in self.rows())

    def above(self) -> Iterator[tuple[Row, bool]]:
        """Any titles and then the header, each with whether it is the header."""
        return iter(())

    def losses_in_dropping(self) -> str | None:
        """What a copy with fewer rows cannot keep."""
        return None

    def place(self, line: int) -> str:
        return f"{self.path}, {self.unit} {line}"


def column_key(name: str) -> str:
    return " ".join(name.lower().split())


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def used_width(values: Sequence[Any]) -> int:
    return max((index + 1 for index, value in enumerate(values) if not is_empty(value)), default=0)


def find_header(rows: Sequence[Sequence[Any]], columns: Sequence[str]) -> int | None:
    """The first row that names a column and is as wide as most; else the first that names one."""
    counts = Counter(filter(None, map(used_width, rows)))
    usual = max(counts, key=lambda width: (counts[width], width), default=1)
    wanted = set(map(column_key, columns))
    named = [i for i, row in enumerate(rows) if any(column_key(as_text(v)) in wanted for v in row)]
    # A header may leave its last column unnamed.
    wide = [
        index
        for index in (named if columns else range(len(rows)))
        if used_width(rows[index]) >= (usual - 1 if len(rows[index]) >= usual > 2 else usual)
    ]
    return next(iter(wide + named), None)


def numbered(width: int) -> list[str]:
    return [str(number) for number in range(1, width + 1)]


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return to_json(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)
