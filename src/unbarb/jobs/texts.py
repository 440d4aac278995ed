"""What a job needs of a file: its texts row by row, and a way to write what became of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from unbarb.errors import InputError
from unbarb.files.formats.base import Table
from unbarb.jobs.job import Job, Verdict
from unbarb.read import check_nesting


class Cell(NamedTuple):
    """One text. `column` is its column's name, or its path."""

    line: int
    column: str
    text: str
    fault: str | None = None


Result = list[tuple[Cell, Verdict]]  # Of one row.


class Texts(ABC):
    unit = "row"  # What the count of texts is a count of.

    def __init__(self, table: Table, job: Job) -> None:
        self.table, self.job = table, job
        self.sound = False  # Whether every text is known to be within the limits.

    @abstractmethod
    def __iter__(self) -> Iterator[Sequence[Cell]]:
        """Each row's texts."""

    @abstractmethod
    def write(
        self, file: IO[bytes], kind: str, results: Iterator[Result | None], *, dropped: bool
    ) -> None:
        """None leaves a row out. Rows that are `dropped` from the output keep their own texts."""

    def require_writable(self, kind: str) -> None:  # noqa: B027
        """Before any work."""

    def outside(self) -> Iterator[Cell]:
        """For a check: texts that are in no row, and with a fault, those that are passed over."""
        return iter(())

    def cell(self, line: int, column: str, text: str, fault: str | None = None) -> Cell:
        if not (self.sound or fault):
            options = self.job.rewriter.options
            try:
                check_nesting(options.admit(text), options.markup)
            except InputError as error:
                fault = str(error).removesuffix(".")
        return Cell(line, column, text, fault)
