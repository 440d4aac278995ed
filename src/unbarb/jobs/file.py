"""Run a job on one file."""

import gzip
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.atomic import replacing
from unbarb.files.formats import BINARY, convert, format_of, open_table
from unbarb.files.formats.base import Added
from unbarb.files.formats.documents import Document
from unbarb.files.formats.lines import PlainText
from unbarb.files.text import is_gzipped
from unbarb.jobs.column import Cell, TextColumn
from unbarb.jobs.document import DocumentColumn
from unbarb.jobs.job import ERROR, Verdict, Worker
from unbarb.jobs.journal import Journal, identify, locked
from unbarb.jobs.progress import Progress

logger = logging.getLogger(__name__)

_CHUNK_ROWS, _CHUNK_CHARACTERS = 256, 50_000
_NAMED_FAULTS = 10
_KINDS = {
    "rewrite": {"civil": str, "status": str, "toxicity": float},
    "score": {"toxicity": float, "status": str},
}


class FileRun:
    """Reads the file once through on creation, so that a bad row stops it before any work."""

    def __init__(self, worker: Worker, source: Path) -> None:
        self.worker, self.job = worker, worker.job
        options = self.job.rewriter.options
        self.table = open_table(source, self.job.table_options, options.markup)
        self.column = (
            DocumentColumn(self.table, self.job)
            if isinstance(self.table, Document)
            else TextColumn(self.table, options)
        )
        self.counts: Counter[str] = Counter()
        self.kind = format_of(source) or "text"
        if self.kind == "text" and not isinstance(self.table, PlainText):
            self.kind = "tsv"
        self._stamp = _stamp(source)
        self.rows, faults = 0, 0
        for cell in self.column:
            self.rows, faults = self.rows + 1, faults + bool(cell.fault)
            if cell.fault:
                message = f"{self.table.place(cell.line)}: {cell.fault}."
                if not self.job.keep_errors:
                    raise InputError(f"{message} --on-error keep passes such rows through.")
                if faults <= _NAMED_FAULTS:
                    logger.warning("%s The row is left unchecked.", message)
        for doubt, line in self.table.doubts.items():
            logger.warning("%s: %s.", self.table.place(line), doubt)

    def results(self, journal: Journal | None = None) -> Iterator[tuple[Cell, Verdict]]:
        """Each row's cell and verdict: first those in the journal, then new ones, added to it."""
        done = journal.rows if journal else 0
        cells = iter(self.column)
        replayed = zip(islice(cells, done), journal.replay() if journal else (), strict=False)
        for cell, verdict in chain(replayed, self._work(cells, done, journal)):
            self.counts[verdict[1]] += 1
            yield cell, verdict

    def to_stream(self, stream: IO[bytes], kind: str | None = None) -> None:
        """In the file's own format, or the nearest that is text."""
        if not kind and self.kind in BINARY:
            kind = "csv" if self.kind == "xlsx" else "jsonl"
            logger.info("Writing %s. For %s, name an --output.", kind, self.kind)
        self._write(stream, kind or self.kind, None)
        stream.flush()

    def to_file(self, output: Path, identity: dict[str, Any] | None = None) -> None:
        """In the format of the output's name. A run that was stopped is resumed."""
        kind = format_of(output) or self.kind
        if kind == "text" and self.kind != "text":
            if format_of(self.table.path) != "text":
                raise InputError(f"{output} would be plain text, which cannot hold the columns.")
            kind = self.kind
        target = _safe_target(output, self.table.path)
        with locked(target):
            identity = identity or identify(self.job, self.table.path)
            journal = Journal(target, identity, restart=self.job.restart)
            if journal.rows:
                logger.info("Resuming after %s of %s rows.", f"{journal.rows:,}", f"{self.rows:,}")
            with replacing(target) as file:
                zipped = gzip.GzipFile("", "wb", 6, file, mtime=0) if is_gzipped(output) else None
                with zipped or nullcontext():
                    self._write(zipped or file, kind, journal)  # type: ignore[arg-type]
            journal.path.unlink()

    def _write(self, file: IO[bytes], kind: str, journal: Journal | None) -> None:
        kinds = _KINDS[self.job.task]
        columns = dict(zip(self.column.new_names(list(kinds)), kinds.values(), strict=True))
        cells = (self._new_cells(*result) for result in self.results(journal))
        added = Added(columns, cells, self.job.formula_guard)
        if kind == self.kind:
            self.table.extend(file, added)
        else:
            convert(self.table, kind, file, added)
        if next(cells, None) or _stamp(self.table.path) != self._stamp:
            raise InputError(f"{self.table.path} changed during the run.")

    def _new_cells(self, cell: Cell, verdict: Verdict) -> Sequence[Any]:
        civil, status, toxicity = verdict
        if self.job.task == "score":
            return toxicity, status
        return cell.text if civil is None and not cell.fault else civil, status, toxicity

    def _work(
        self, cells: Iterator[Cell], done: int, journal: Journal | None
    ) -> Iterator[tuple[Cell, Verdict]]:
        lines = self.column.verdicts(done) if isinstance(self.column, DocumentColumn) else None
        with Progress(self.table.path.name, "rows", self.rows, done) as progress:
            while chunk := _take_chunk(cells):
                if lines:
                    found = iter([v for c, v in zip(chunk, lines, strict=False) if not c.fault])
                else:
                    found = iter(self.worker.verdicts([c.text for c in chunk if not c.fault]))
                verdicts = [ERROR if cell.fault else next(found) for cell in chunk]
                if journal:
                    journal.append(verdicts)
                progress.advance(len(chunk))
                yield from zip(chunk, verdicts, strict=True)


def _take_chunk(cells: Iterator[Cell]) -> list[Cell]:
    chunk, size = [], 0
    for cell in islice(cells, _CHUNK_ROWS):
        chunk.append(cell)
        if (size := size + len(cell.text)) >= _CHUNK_CHARACTERS:
            break
    return chunk


def _safe_target(output: Path, source: Path) -> Path:
    target = output.resolve()
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise InputError(f"Cannot write {output}: it must be a file in a folder that exists.")
    if target.exists() and target.samefile(source):
        raise InputError(f"{output} is the input, which is never overwritten.")
    return target


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns
