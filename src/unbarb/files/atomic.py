"""Write a file so that a kill never leaves half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def beside(output: Path, kind: str) -> Path:
    """Hidden, so that tools which read a folder of tables pass over it."""
    return output.with_name(f".{output.name}.{kind}")


@contextmanager
def replacing(output: Path) -> Iterator[IO[bytes]]:
    """A file that appears under its name only once it is whole and on the disk."""
    partial = beside(output, "partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(output)
    finally:
        partial.unlink(missing_ok=True)
