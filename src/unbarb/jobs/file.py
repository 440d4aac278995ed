"""Run a job on one file."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.atomic import replacing
from unbarb.files.compression import compressing
from unbarb.files.formats import BINARY, format_of, kind_of, open_table
from unbarb.files.formats.documents import Document
from unbarb.jobs.column import TextColumns
from unbarb.jobs.document import DocumentLines
from unbarb.jobs.job import ERROR, Verdict, Worker
from unbarb.jobs.journal import Journal, identify, locked
from unbarb.jobs.progress import Progress
from unbarb.jobs.selected import Selection
from unbarb.jobs.summary import Summary
from unbarb.jobs.texts import Cell, Result, Texts

logger = logging.getLogger(__name__)

_CHUNK_ROWS, _CHUNK_CHARACTERS = 512, 100_000
_NAMED_FAULTS = 10


class FileRun:
    """Reads the file once through on creation, so that a bad row stops it before any work."""

    def __init__(self, worker: Worker, source: Path) -> None:
        job = self.job = worker.job
        self.worker, self.table = worker, open_table(source, job.table_options, job.markup)
        self.texts: Texts
        if job.table_options.select:
            self.texts = Selection(self.table, job)
        elif isinstance(self.table, Document):
            self.texts = DocumentLines(self.table, job)
        else:
            self.texts = TextColumns(self.table, job)
        self.summary, self.kind = Summary(unit=self.texts.unit), kind_of(self.table)
        self._stamp = _stamp(source)
        self.size, faults = 0, 0
        for row in self.texts:
            self.size += len(row)
            if cell := next((cell for cell in row if cell.fault), None):
                message = f"{self.table.place(cell.line)}: {cell.fault}."
                if not job.keep_errors:
                    raise InputError(f"{message} --on-error keep passes such rows through.")
                if (faults := faults + 1) <= _NAMED_FAULTS:
                    logger.warning("%s The row is left unchecked.", message)
        self.texts.sound = not faults
        if job.drop_rows and (losses := self.table.losses_in_dropping()):
            logger.warning("%s: with rows dropped, %s.", source, losses)
        for doubt, line in self.table.doubts.items():
            logger.warning("%s: %s.", self.table.place(line), doubt)

    def results(self, journal: Journal | None = None) -> Iterator[Result]:
        """Each row's cells and verdicts: first those in the journal, then new ones, added to it."""
        rows, done = iter(self.texts), journal.size if journal else 0
        lines = self.texts.verdicts(done) if isinstance(self.texts, DocumentLines) else None
        with ExitStack() as stack:
            stored = stack.enter_context(closing(journal.replay())) if journal else iter(())
            unit = f"{self.texts.unit}s"
            progress = stack.enter_context(Progress(self.table.path.name, unit, self.size, done))
            while chunk := _take_chunk(rows):
                cells = [cell for row in chunk for cell in row]
                verdicts = list(islice(stored, len(cells)))
                if new := self._judge(cells[len(verdicts) :], lines):
                    if journal:
                        journal.append(new)
                    progress.advance(len(new))
                found = iter(verdicts + new)
                yield from ([(cell, next(found)) for cell in row] for row in chunk)

    def to_stream(self, stream: IO[bytes], kind: str | None, dropped: Path | None = None) -> None:
        """In the file's own format, or the nearest that is text."""
        if not kind and self.kind in BINARY:
            kind = "csv" if self.kind == "xlsx" else "jsonl"
            logger.info("Writing %s. For %s, name an --output.", kind, self.kind)
        self.texts.require_writable(kind or self.kind)
        with ExitStack() as stack:
            journal = None
            if dropped:
                self._admit(dropped)
                scratch = Path(stack.enter_context(TemporaryDirectory()), "rows")
                journal = Journal(scratch, {}, restart=True)
            self._write(stream, kind or self.kind, journal, dropped=False)
            stream.flush()
            if dropped:
                self._save(dropped, journal, dropped=True)

    def to_file(
        self, output: Path, dropped: Path | None = None, identity: dict[str, Any] | None = None
    ) -> None:
        """In the format of the output's name. A run that was stopped is resumed."""
        for path in filter(None, (output, dropped)):
            self._admit(path)
        with locked(output.resolve()):
            identity = identity or identify(self.job, self.table.path)
            journal = Journal(output.resolve(), identity, restart=self.job.restart)
            if journal.size:
                counts = f"{journal.size:,} of {self.size:,} {self.texts.unit}s"
                logger.info("Resuming after %s.", counts)
            if dropped:  # First, so that no output is there without the rows that it lacks.
                self._save(dropped, journal, dropped=True)
            self._save(output, journal, dropped=False)
            journal.path.unlink()

    def _admit(self, output: Path) -> None:
        target = output.resolve()
        if not target.parent.is_dir() or (target.exists() and not target.is_file()):
            raise InputError(f"Cannot write {output}: it must be a file in a folder that exists.")
        if target.exists() and target.samefile(self.table.path):
            raise InputError(f"{output} is the input, which is never overwritten.")
        self.texts.require_writable(self._kind_for(output))

    def _kind_for(self, output: Path) -> str:
        kind = format_of(output) or self.kind
        if kind == "text" and self.kind != "text":
            if format_of(self.table.path) != "text":
                raise InputError(f"{output} would be plain text, which cannot hold the columns.")
            return self.kind
        return kind

    def _save(self, output: Path, journal: Journal | None, *, dropped: bool) -> None:
        with replacing(output.resolve()) as file, compressing(file, output) as packed:
            self._write(packed, self._kind_for(output), journal, dropped=dropped)

    def _write(self, file: IO[bytes], kind: str, journal: Journal | None, *, dropped: bool) -> None:
        """The rows that are `dropped`, or the others."""

        def chosen(result: Result) -> Result | None:
            goes = self.job.drops([verdict for _, verdict in result])
            if not dropped:
                self.summary.add(result, dropped=goes, examples=self.job.examples)
            return result if goes == dropped else None

        with closing(self.results(journal)) as results:  # type: ignore[type-var]
            self.texts.write(file, kind, map(chosen, results), dropped=dropped)
            if next(results, None) is not None or _stamp(self.table.path) != self._stamp:
                raise InputError(f"{self.table.path} changed during the run.")

    def _judge(self, cells: list[Cell], lines: Iterator[Verdict] | None) -> list[Verdict]:
        if lines:
            found = iter([v for c, v in zip(cells, lines, strict=False) if not c.fault])
        else:
            found = iter(self.worker.verdicts([cell.text for cell in cells if not cell.fault]))
        return [ERROR if cell.fault else next(found) for cell in cells]


def _take_chunk(rows: Iterator[Sequence[Cell]]) -> list[Sequence[Cell]]:
    chunk, size = [], 0
    for row in islice(rows, _CHUNK_ROWS):
        chunk.append(row)
        if (size := size + sum(len(cell.text) for cell in row)) >= _CHUNK_CHARACTERS:
            break
    return chunk


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns
