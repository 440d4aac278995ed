"""Run a job on many files, each to its own output. Those that are finished are skipped."""

import glob
import json
import logging
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from unbarb.errors import InputError
from unbarb.files.atomic import beside, replacing
from unbarb.files.formats import DOCUMENTS, FORMATS, suffix_of
from unbarb.jobs.file import FileRun
from unbarb.jobs.job import Worker
from unbarb.jobs.journal import identify, require_same

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    counts: Counter[str]
    skipped: bool


def is_many(source: Path) -> bool:
    return source.is_dir() or (not source.exists() and bool({*"*?["} & {*str(source)}))


def find_files(source: Path) -> tuple[Path, list[Path]]:
    """The files of a folder or a glob, and the folder that holds them all.

    A folder gives its tables or, if it has none, its documents: a corpus often has a README.
    """
    if source.is_dir():
        root = source
        paths = [path for path in source.rglob("*") if not _is_hidden(path, root)]
        found = [path for path in paths if suffix_of(path) in FORMATS] or [
            path for path in paths if suffix_of(path) in DOCUMENTS
        ]
    elif is_many(source):
        root = next(parent for parent in source.parents if parent.is_dir())
        found = list(map(Path, glob.glob(str(source), recursive=True)))  # noqa: PTH207
    else:
        root, found = source.parent, [source]
    files = []
    for path in filter(Path.is_file, sorted(found)):
        if _is_hidden(path, root):
            continue
        parts = path.relative_to(root).parts
        if any(part.startswith("_") for part in parts):  # Such as Spark's _SUCCESS and _delta_log.
            logger.warning("Passing over %s, for its underscore.", path)
        else:
            files.append(path)
    if not files:
        raise InputError(f"Found no files to read in {source}.")
    return root, files


def _is_hidden(path: Path, root: Path) -> bool:
    """Or Excel's lock file."""
    return any(part.startswith((".", "~$")) for part in path.relative_to(root).parts)


def plan(source: Path, folder: Path) -> list[tuple[Path, Path]]:
    """Each input with its output, which has the same place and name in `folder`."""
    root, files = find_files(source)
    folder, inputs = folder.resolve(), [path.resolve() for path in files]
    inside = (source.is_dir() or "**" in source.parts) and folder.is_relative_to(root.resolve())
    if inside or any(path.is_relative_to(folder) for path in inputs):
        raise InputError(f"Choose an --output folder that is apart from the input, not {folder}.")
    if folder.is_file():
        raise InputError(f"For several files, --output is a folder, and {folder} is a file.")
    return [(Path(os.path.abspath(p)), folder / p.relative_to(root)) for p in files]  # noqa: PTH100


def forget(files: list[tuple[Path, Path]]) -> None:
    """Discard all earlier work at once, so that a restart can itself be resumed."""
    for _, output in files:
        for kind in ("done", "progress"):
            beside(output, kind).unlink(missing_ok=True)


def run_one(worker: Worker, source: Path, output: Path) -> Outcome:
    job, record = worker.job, beside(output, "done")
    begun = identify(job, source)
    identity = begun | {"formula_guard": job.formula_guard}
    if record.exists() and output.exists():
        stored = json.loads(record.read_bytes())
        require_same(stored["identity"], identity, output)
        return Outcome(Counter(stored["counts"]), skipped=True)
    record.unlink(missing_ok=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    run = FileRun(worker, source)
    run.to_file(output, begun)
    with replacing(record) as file:
        file.write(json.dumps({"identity": identity, "counts": run.counts}).encode())
    return Outcome(run.counts, skipped=False)
