"""Files that are compressed, as the ends of their names say."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError

_FORMATS: dict[str, Any] = {".gz": "gz", ".zst": "zst", ".zstd": "zst", ".bz2": "bz2", ".xz": "xz"}


class CutShortError(InputError):
    def __init__(self, path: Path, rows: int | None = None) -> None:
        super().__init__(path, rows)

    def __str__(self) -> str:
        path, rows = self.args
        read = "" if rows is None else f" {rows:,} rows were read before that."
        return f"Cannot read {path}: it is cut short or damaged.{read}"


def compression_of(path: Path) -> str | None:
    return _FORMATS.get(path.suffix.lower())


def inner_suffix(path: Path) -> str:
    return (path.with_suffix("") if compression_of(path) else path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            if not (kind := compression_of(path)):
                yield file
                return
            from xopen import xopen  # Slow to import.

            try:
                with xopen(file, "rb", threads=0, format=kind) as unpacked:
                    yield unpacked
            except Exception as error:
                # Each library has its own kind, of no common base.
                theirs = type(error).__module__.startswith(
                    ("isal", "zlib", "backports", "compr", "_zstd")
                )
                if theirs or isinstance(error, EOFError | OSError | zlib.error | lzma.LZMAError):
                    raise CutShortError(path) from error
                raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


@contextmanager
def compressing(file: IO[bytes], name: Path) -> Iterator[IO[bytes]]:
    """`file`, which stays open, with the compression that `name` calls for."""
    if not (kind := compression_of(name)):
        yield file
        return
    from xopen import xopen

    with xopen(file, "wb", 6 if kind == "gz" else None, threads=0, format=kind) as packed:
        yield packed
