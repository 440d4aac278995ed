"""Find the toxic texts of files, and what a check could not read."""

import mimetypes
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from unbarb.errors import InputError
from unbarb.files.compression import inner_suffix
from unbarb.files.formats import DOCUMENTS, is_table
from unbarb.files.formats.base import UNSAVED
from unbarb.jobs.file import FileRun
from unbarb.jobs.folder import all_files, is_many, is_underscored
from unbarb.jobs.job import ERROR, Job, Verdict, Worker
from unbarb.jobs.selected import for_files

_WITHOUT_TEXT = ("image/", "audio/", "video/", "font/")


class Checked(NamedTuple):
    """One that was not read has a `fault`."""

    place: str
    column: str
    verdict: Verdict
    fault: str | None = None


def check_files(job: Job, sources: list[Path]) -> Iterator[Checked]:
    found = [
        all_files(source) if is_many(source) else (source.parent, [source]) for source in sources
    ]
    tables = (path for _, paths in found for path in paths if is_table(path))
    job = for_files(job, tables) if len(found) > 1 or len(found[0][1]) > 1 else job
    worker = Worker(replace(job, task="score"))
    for source, (root, paths) in zip(sources, found, strict=True):
        read = 0
        for path in paths:
            if path.is_dir():
                yield Checked(str(path), "", ERROR, "it is a link to a folder")
            elif source.is_dir() and not (is_table(path) or inner_suffix(path) in DOCUMENTS):
                kind = mimetypes.guess_type(path)[0] or ""
                if path.stat().st_size and not kind.startswith(_WITHOUT_TEXT):
                    yield Checked(str(path), "", ERROR, "unbarb does not know its format")
            elif is_many(source) and is_underscored(path, root) and is_table(path):
                yield Checked(str(path), "", ERROR, "a name in its path starts with an underscore")
            else:
                read += 1
                yield from _check_file(worker, path)
        if not read:
            raise InputError(f"Found no files to read in {source}.")


def _check_file(worker: Worker, path: Path) -> Iterator[Checked]:
    if inner_suffix(path) in DOCUMENTS:  # It has no columns, whatever the tables beside it have.
        options = replace(worker.job.table_options, columns=(), select=())
        worker = Worker(replace(worker.job, table_options=options))
    run = FileRun(worker, path)
    run.texts.sound, sound = False, run.texts.sound
    for cell in run.texts.outside():
        verdict = ERROR if cell.fault else worker.verdicts([cell.text])[0]
        yield Checked(f"{path}:{cell.line}", cell.column, verdict, cell.fault)
    run.texts.sound = sound
    if line := run.table.doubts.get(UNSAVED):
        yield Checked(f"{path}:{line}", "", ERROR, UNSAVED)
    for cell, verdict in (pair for result in run.results() for pair in result):
        yield Checked(f"{path}:{cell.line}", cell.column, verdict, cell.fault)
