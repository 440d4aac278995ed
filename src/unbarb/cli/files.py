"""What `rewrite` and `score` do with --input and --check."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer
from typer import Option

from unbarb.errors import InputError

if TYPE_CHECKING:
    from unbarb.jobs.job import Job
    from unbarb.rewriter import Rewriter

logger = logging.getLogger(__name__)

Input = Annotated[
    list[Path] | None, Option("--input", help="A text file or table, or a folder or glob of them.")
]
Output = Annotated[
    Path | None, Option(help="The file to write, or for many a folder. Default: standard output.")
]
Column = Annotated[str | None, Option(help="The column of text. Default: the only one.")]
Sheet = Annotated[str | None, Option(help="A workbook's sheet. Default: the only one that fits.")]
Encoding = Annotated[str | None, Option(help="Default: UTF-8, UTF-16 or Windows-1252, as found.")]
OnError = Annotated[
    Literal["stop", "keep"], Option(help="At a malformed or oversized row, stop, or mark it.")
]
FormulaGuard = Annotated[
    bool, Option(help="In CSV and TSV, put an apostrophe before a new cell that starts a formula.")
]
Restart = Annotated[bool, Option("--restart", help="Discard the work of an earlier run.")]
Check = Annotated[bool, Option("--check", help="Change nothing, and exit 1 if a text is toxic.")]
Ray = Annotated[
    str | None, Option(metavar="[ADDRESS]", help="Run on Ray. With no address, start one here.")
]
Workers = Annotated[int | None, Option(min=1, help="Ray actors. Default: one for each core.")]


@dataclass(frozen=True)
class Files:
    """The commands' flags of the same names."""

    source: list[Path] | None
    output: Path | None
    column: str | None
    sheet: str | None
    encoding: str | None
    on_error: str
    formula_guard: bool
    restart: bool
    check: bool
    ray: str | None
    workers: int | None
    as_json: bool

    @classmethod
    def among(cls, flags: dict[str, Any]) -> "Files":
        """Those among a command's arguments. Refuses any that do not go together."""
        files = cls(**{field.name: flags[field.name] for field in fields(cls)})
        texts = flags["texts"] or []
        if files.check and files.source:  # A hook puts its files' names after the command.
            files, texts = replace(files, source=[*files.source, *map(Path, texts)]), []
        files._admit(texts)
        return files

    def _admit(self, texts: list[str]) -> None:
        given = {name for name, value in vars(self).items() if value}
        if self.source and texts:
            raise InputError("Give texts or --input, not both.")
        if len(self.source or ()) > 1 and not self.check:
            raise InputError("Give one --input. For many files, give their folder or a glob.")
        if self.check and any(map(os.path.isfile, texts)):
            logger.warning("A file's name is checked as a text. To check the file, use --input.")
        if not self.source and (need := given & {"output", "column", "sheet", "encoding", "ray"}):
            raise InputError(f"--{min(need)} needs --input.")
        if self.check and given & {"output", "ray", "as_json"}:
            raise InputError("--check writes nothing, and takes no --output, --json or --ray.")
        if self.as_json and self.output:
            raise InputError("--json is for standard output. Give --output a name in .jsonl.")
        if self.workers and not self.ray:
            raise InputError("--workers needs --ray.")

    def run(self, rewriter: "Rewriter", task: Literal["rewrite", "score"]) -> None:
        from unbarb.files.formats.base import TableOptions
        from unbarb.jobs.job import Job

        assert self.source
        table_options = TableOptions(
            [self.column] if self.column else [], self.encoding, self.sheet
        )
        job = Job(
            rewriter, task, table_options, self.on_error == "keep", self.formula_guard, self.restart
        )
        if self.check:
            report(v for path in self.source for v in _verdicts(replace(job, task="score"), path))
        if task == "rewrite":
            rewriter.models.prefetch()
        try:
            counts = self._write(job, self.source[0])
        except (KeyboardInterrupt, OSError):
            if self.output:
                logger.info("Stopped. The same command goes on from here, without --restart.")
            raise
        shares = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
        rows = "1 row" if counts.total() == 1 else f"{counts.total():,} rows"
        logger.info("%s: %s.", rows, shares or "none")

    def _write(self, job: "Job", source: Path) -> Counter[str]:
        from unbarb.jobs.file import FileRun
        from unbarb.jobs.folder import is_many
        from unbarb.jobs.job import Worker

        if is_many(source) or self.ray:
            return self._write_many(job, source)
        run = FileRun(Worker(job), source)
        if self.output:
            run.to_file(self.output)
        else:
            run.to_stream(sys.stdout.buffer, "jsonl" if self.as_json else None)
        return run.counts

    def _write_many(self, job: "Job", source: Path) -> Counter[str]:
        from unbarb.jobs.cluster import run_on_ray
        from unbarb.jobs.folder import forget, plan, run_one
        from unbarb.jobs.job import Worker
        from unbarb.jobs.progress import Progress

        if not self.output:
            raise InputError("For several files, and for --ray, name an --output folder.")
        files, job = plan(source, self.output), replace(job, restart=False)
        worker = Worker(job)
        if self.restart:
            forget(files)
        if self.ray:
            outcomes = run_on_ray(job, files, self.ray, self.workers)
        else:
            outcomes = (run_one(worker, *pair) for pair in files)
        counts: Counter[str] = Counter()
        skipped = 0
        with Progress("In all", "files", len(files)) as progress:
            for outcome in outcomes:
                counts, skipped = counts + outcome.counts, skipped + outcome.skipped
                progress.advance(1)
        logger.info("%d files, of which %d were finished before.", len(files), skipped)
        return counts


def _verdicts(job: "Job", source: Path) -> Iterator[tuple[str, str, float | None]]:
    from unbarb.jobs.file import FileRun
    from unbarb.jobs.folder import find_files, is_many
    from unbarb.jobs.job import Worker

    worker = Worker(job)
    for path in find_files(source)[1] if is_many(source) else [source]:
        for cell, (_, status, toxicity) in FileRun(worker, path).results():
            yield f"{path}:{cell.line}", status, toxicity


def check_texts(rewriter: "Rewriter", batches: Iterable[list[str]]) -> NoReturn:
    from unbarb.jobs.job import Job, Worker

    worker = Worker(Job(rewriter, "score"))
    verdicts = (verdict for batch in batches for verdict in worker.verdicts(batch))
    report((f"text {n}", status, toxicity) for n, (_, status, toxicity) in enumerate(verdicts, 1))


def report(verdicts: Iterable[tuple[str, str, float | None]]) -> NoReturn:
    """Name each toxic text's place, never its words, and exit."""
    toxic = False
    for place, status, toxicity in verdicts:
        if status == "toxic":
            toxic = True
            print(f"{place}: toxic ({toxicity:.2f})", flush=True)
        elif status == "unsupported":
            logger.warning("%s: not English, so left unchecked.", place)
    raise typer.Exit(int(toxic))


def with_ray_address(arguments: list[str]) -> list[str]:
    """Give a bare --ray its default, since Typer has no options whose value may be left out."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    following = [*arguments[1:], "-"]
    return [
        "--ray=local" if argument == "--ray" and following[i][:1] == "-" and i < end else argument
        for i, argument in enumerate(arguments)
    ]
