"""What `rewrite` and `score` do with --input."""

import logging
import os
import sys
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from unbarb.cli.check import conclude
from unbarb.cli.options import check_targets
from unbarb.cli.streams import refuse_to_write_into
from unbarb.errors import InputError

if TYPE_CHECKING:
    from unbarb.jobs.job import Job
    from unbarb.jobs.summary import Summary
    from unbarb.rewriter import Rewriter

logger = logging.getLogger(__name__)

Input = Annotated[
    list[Path] | None, Option("--input", help="A text file or table, or a folder or glob of them.")
]
Output = Annotated[
    Path | None, Option(help="The file to write, or for many a folder. Default: standard output.")
]
Column = Annotated[
    list[str] | None, Option(help="A column of text. Repeatable. Default: the only one.")
]
Select = Annotated[
    list[str] | None,
    Option(metavar="JSONPATH", help="Strings in JSON or Parquet, to replace in place. Repeatable."),
]
NoHeader = Annotated[
    bool, Option("--no-header", help="The table has none, and its columns go by number.")
]
DropRows = Annotated[
    Literal["unresolved", "toxic"] | None, Option(help="Move such rows to a second file.")
]
Dropped = Annotated[
    Path | None, Option(help="That file, or folder. Default: the output's name with .dropped.")
]
Report = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A page (.html) or data (.json) on what was done. Repeatable."),
]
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
AsFiles = Annotated[
    bool, Option("--files", help="With --check, the arguments are files, as from a commit hook.")
]
Ray = Annotated[
    str | None, Option(metavar="[ADDRESS]", help="Run on Ray. With no address, start one here.")
]
Workers = Annotated[int | None, Option(min=1, help="Ray actors. Default: one for each core.")]

_FOR_FILES = (
    "output",
    "column",
    "select",
    "no_header",
    "drop_rows",
    "report",
    "sheet",
    "encoding",
    "ray",
)


@dataclass(frozen=True)
class Files:
    """The commands' flags of the same names."""

    source: list[Path] | None
    output: Path | None
    column: list[str] | None
    select: list[str] | None
    no_header: bool
    drop_rows: Literal["unresolved", "toxic"] | None
    dropped: Path | None
    report: list[Path] | None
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
        if flags["as_files"] and not (files.check and texts):
            raise InputError("--files goes with --check, and with the names of some files.")
        if files.check and (files.source or flags["as_files"]):
            files, texts = replace(files, source=[*(files.source or ()), *map(Path, texts)]), []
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
        if not self.source and (need := given & {*_FOR_FILES}):
            raise InputError(f"--{min(need).replace('_', '-')} needs --input.")
        if self.check and given & {"output", "ray", "as_json", "drop_rows", "report"}:
            raise InputError(
                "--check writes nothing, and takes no --output, --json, --drop-rows, --report "
                "or --ray."
            )
        if self.column and self.select:
            raise InputError("Give --column or --select, not both. $.body selects a column.")
        if self.dropped and not self.drop_rows:
            raise InputError("--dropped needs --drop-rows.")
        if self.drop_rows and not (self.output or self.dropped):
            raise InputError("--drop-rows needs --output or --dropped, so that no row is lost.")
        if self.as_json and self.output:
            raise InputError("--json is for standard output. Give --output a name in .jsonl.")
        if self.workers and not self.ray:
            raise InputError("--workers needs --ray.")

    def run(self, rewriter: "Rewriter", task: Literal["rewrite", "score"]) -> None:
        from unbarb.files.formats.base import TableOptions
        from unbarb.jobs.checking import check_files
        from unbarb.jobs.job import Job
        from unbarb.jobs.report import require_report_name, write_report

        assert self.source
        table_options = TableOptions(
            self.column or (), self.encoding, self.sheet, self.select or (), not self.no_header
        )
        job = Job(rewriter, task, table_options, self.on_error == "keep", self.formula_guard)
        job = replace(
            job, restart=self.restart, drop_rows=self.drop_rows, examples=bool(self.report)
        )
        if self.check or not self.output:
            refuse_to_write_into(self.source)
        if self.check:
            conclude(check_files(job, self.source))
        if task == "score" and self.drop_rows == "unresolved":
            raise InputError("score leaves nothing unresolved. Use --drop-rows toxic.")
        for path in self.report or ():
            require_report_name(path)
        check_targets(
            [*(self.report or ())], [*self.source, *filter(None, [self.output, self.dropped])]
        )
        if task == "rewrite":
            rewriter.models.prefetch()
        try:
            files, whole = self._write(job, self.source[0])
        except (KeyboardInterrupt, OSError):
            if self.output:
                logger.info("Stopped. The same command goes on from here, without --restart.")
            raise
        for path in self.report or ():
            write_report(path, task, files, whole)
        total = whole.counts.total()
        shares = ", ".join(f"{count:,} {status}" for status, count in whole.counts.most_common())
        logger.info("%s %s: %s.", f"{total:,}", whole.unit + "s" * (total != 1), shares or "none")
        if self.drop_rows:
            logger.info(
                "Rows moved to %s: %s.", self._dropped(self.source[0]), f"{whole.dropped:,}"
            )

    def _dropped(self, source: Path) -> Path | None:
        """civil.dropped.csv.gz beside civil.csv.gz, or the folder civil.dropped beside civil."""
        from unbarb.files.compression import compression_of
        from unbarb.jobs.folder import is_many

        if not (self.drop_rows and self.output):
            return self.dropped
        output = Path(os.path.abspath(self.output))  # noqa: PTH100
        if self.dropped and self.dropped.resolve() == output.resolve():
            raise InputError("--dropped must be apart from --output.")
        kept = 0 if is_many(source) or self.ray else 1 + bool(compression_of(output))
        ending = "".join(output.suffixes[-kept:]) if kept else ""
        return self.dropped or output.with_name(
            f"{output.name.removesuffix(ending)}.dropped{ending}"
        )

    def _write(self, job: "Job", source: Path) -> tuple[dict[str, "Summary"], "Summary"]:
        """A summary of each file, and one of them all."""
        from unbarb.jobs.file import FileRun
        from unbarb.jobs.folder import is_many
        from unbarb.jobs.job import Worker
        from unbarb.jobs.many import run_many
        from unbarb.jobs.summary import Summary

        if is_many(source) or self.ray:
            if not self.output:
                raise InputError("For several files, and for --ray, name an --output folder.")
            return run_many(job, source, self.output, self._dropped(source), self.ray, self.workers)
        run, whole = FileRun(Worker(job), source), Summary()
        if self.output:
            run.to_file(self.output, self._dropped(source))
        else:
            run.to_stream(sys.stdout.buffer, "jsonl" if self.as_json else None, self.dropped)
        whole.merge(run.summary, source.name)
        return {source.name: run.summary}, whole


def with_ray_address(arguments: list[str]) -> list[str]:
    """Give a bare --ray its default, since Typer has no options whose value may be left out."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    following = [*arguments[1:], "-"]
    return [
        "--ray=local" if argument == "--ray" and following[i][:1] == "-" and i < end else argument
        for i, argument in enumerate(arguments)
    ]
