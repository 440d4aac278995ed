"""Run a job on many files, each to its own output. Those that are finished are skipped."""

import glob
import json
import logging
import os
from pathlib import Path
from typing import NamedTuple

from unbarb.errors import InputError
from unbarb.files.atomic import beside, replacing
from unbarb.files.compression import inner_suffix
from unbarb.files.formats import DOCUMENTS, is_table
from unbarb.jobs.file import FileRun
from unbarb.jobs.job import Worker
from unbarb.jobs.journal import identify, require_same
from unbarb.jobs.summary import Summary

logger = logging.getLogger(__name__)

_NAMED = 10


class Task(NamedTuple):
    source: Path
    output: Path
    dropped: Path | None


class Outcome(NamedTuple):
    """`lacking` says that an earlier run finished the file, and kept less than a report needs."""

    summary: Summary
    skipped: bool = False
    lacking: bool = False


def is_many(source: Path) -> bool:
    return source.is_dir() or (not source.exists() and bool({*"*?["} & {*str(source)}))


def all_files(source: Path) -> tuple[Path, list[Path]]:
    """The files of a folder or a glob that are not hidden, and the folder that holds them all.

    A link to a folder is among them, and is not followed.
    """
    if source.is_dir():
        root, found = source, list(source.rglob("*"))
    else:
        root = next(parent for parent in source.parents if parent.is_dir())
        found = list(map(Path, glob.glob(str(source), recursive=True)))  # noqa: PTH207
    kept = (path for path in found if path.is_file() or (source.is_dir() and path.is_symlink()))
    return root, sorted(path for path in kept if not _is_hidden(path, root))


def find_files(source: Path) -> tuple[Path, list[Path]]:
    """A folder gives its tables or, if it has none, its documents: a corpus often has a README."""
    root, paths = all_files(source) if is_many(source) else (source.parent, [source])
    found = paths
    if source.is_dir():
        found = list(filter(is_table, paths)) or [p for p in paths if inner_suffix(p) in DOCUMENTS]
    files = [p for p in found if p.is_file() and not (is_many(source) and is_underscored(p, root))]
    if others := sorted({*paths} - {*files}):
        names = ", ".join(str(path.relative_to(root)) for path in others[:_NAMED])
        logger.warning("Passing over %d files, for their names: %s.", len(others), names)
    if not files:
        raise InputError(f"Found no files to read in {source}.")
    return root, files


def is_underscored(path: Path, root: Path) -> bool:
    """Such as Spark's _SUCCESS and _delta_log."""
    return any(part.startswith("_") for part in path.relative_to(root).parts)


def _is_hidden(path: Path, root: Path) -> bool:
    """Or Excel's lock file."""
    return any(part.startswith((".", "~$")) for part in path.relative_to(root).parts)


def plan(source: Path, output: Path, dropped: Path | None) -> list[Task]:
    """Each input has the same place and name in the folder `output`, and in `dropped`."""
    root, files = find_files(source)
    folders = [folder.resolve() for folder in (output, dropped) if folder]
    for folder in folders:
        deep = source.is_dir() or "**" in source.parts
        if (deep and folder.is_relative_to(root.resolve())) or any(
            path.resolve().is_relative_to(folder) for path in files
        ):
            raise InputError(
                f"Choose an --output folder that is apart from the input, not {folder}."
            )
        if folder.is_file():
            raise InputError(f"For several files, --output is a folder, and {folder} is a file.")
    return [
        Task(Path(os.path.abspath(path)), folders[0] / name, dropped and folders[1] / name)  # noqa: PTH100
        for path, name in ((path, path.relative_to(root)) for path in files)
    ]


def forget(tasks: list[Task]) -> None:
    """Discard all earlier work at once, so that a restart can itself be resumed."""
    for task in tasks:
        for kind in ("done", "progress"):
            beside(task.output, kind).unlink(missing_ok=True)


def run_one(worker: Worker, task: Task) -> Outcome:
    job, record = worker.job, beside(task.output, "done")
    begun, outputs = identify(job, task.source), list(filter(None, task[1:]))
    identity = begun | {"formula_guard": job.formula_guard, "drop_rows": job.drop_rows}
    if record.exists() and task.output.exists():
        stored = json.loads(record.read_bytes())
        require_same(stored.pop("identity"), identity, task.output)
        if all(map(Path.exists, outputs)):
            lacking = not stored.pop("examples", False) and job.examples
            return Outcome(Summary.of(stored), skipped=True, lacking=lacking)
    record.unlink(missing_ok=True)
    for path in outputs:
        path.parent.mkdir(parents=True, exist_ok=True)
    run = FileRun(worker, task.source)
    run.to_file(task.output, task.dropped, begun)
    with replacing(record) as file:
        done = {"identity": identity, "examples": job.examples, **vars(run.summary)}
        file.write(json.dumps(done).encode())
    return Outcome(run.summary)
