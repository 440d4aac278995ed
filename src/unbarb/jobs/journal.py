"""The hidden files beside an output, which let a job go on where it stopped."""

import hashlib
import json
import logging
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from unbarb.errors import InputError
from unbarb.files.atomic import beside
from unbarb.jobs.job import Job, Verdict

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_UNSET_AT_FIRST = ("policy", "select", "no_header", "drop_rows")
_LOCK_SECONDS = 5  # A killed worker may take a moment to let go.


def identify(job: Job, source: Path) -> dict[str, Any]:
    with source.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"format_version": FORMAT_VERSION, "input": digest, **job.settings()}


def require_same(stored: dict[str, Any], identity: dict[str, Any], output: Path) -> None:
    """A setting that `stored` predates is no change. An upgrade's new models are only noted."""
    stored = dict.fromkeys(_UNSET_AT_FIRST) | stored
    if changed := [key for key in stored if key != "shipped" and stored[key] != identity.get(key)]:
        raise InputError(
            f"Work on {output} was begun with another {', '.join(changed)}. Use the same input "
            "and settings to go on, or add --restart to discard that work."
        )
    if stored.get("shipped") != identity["shipped"]:
        logger.warning(
            "Work on %s was begun with other versions of the shipped models. Its finished rows "
            "are kept. Add --restart to do them again.",
            output,
        )


@contextmanager
def locked(output: Path) -> Iterator[None]:
    lock = FileLock(beside(output, "lock"), timeout=_LOCK_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing {output}.") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):  # Windows deletes no file that is open, as by the next run.
            beside(output, "lock").unlink()


class Journal:
    """JSON Lines: the job's identity, then the verdict of each text that is done."""

    def __init__(self, output: Path, identity: dict[str, Any], *, restart: bool) -> None:
        self.path = beside(output, "progress")
        self.path.touch()
        length_read, self.size = 0, 0
        for length, record in [] if restart else self._records():
            if length_read:
                self.size += 1
            else:
                require_same(record, identity, output)
            length_read += length
        os.truncate(self.path, length_read if self.size else 0)
        self._unwritten = [] if self.size else [identity]

    def replay(self) -> Generator[Verdict, None, None]:
        """Those that it has now. Version 1's first records have no flags."""
        with closing(self._records()) as records:
            yield from (Verdict(*record) for _, record in islice(records, 1, 1 + self.size))

    def append(self, verdicts: Sequence[Verdict]) -> None:
        with self.path.open("a", encoding="ascii", newline="") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in [*self._unwritten, *verdicts])
        self._unwritten, self.size = [], self.size + len(verdicts)

    def _records(self) -> Generator[tuple[int, Any], None, None]:
        """With their lengths, up to the first that a kill or a full disk cut short."""
        with self.path.open("rb") as file:
            for line in file:
                try:
                    record = json.loads(line)
                except ValueError:
                    return
                if line.endswith(b"\n"):
                    yield len(line), record
