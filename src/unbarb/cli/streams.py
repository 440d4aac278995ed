"""Texts from the command line or a pipe, and results to standard output."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.options import Options

_BLOCK = 1 << 16


def read_batches(texts: list[str] | None, options: Options) -> Iterator[list[str]]:
    """The arguments, or the lines that have arrived so far: a slow pipe gets prompt answers."""
    if texts:
        return iter([[options.admit(text) for text in texts]])
    refuse_to_write_into([sys.stdin])
    if sys.stdin.isatty():
        print("Type one text a line. End with Ctrl-D.", file=sys.stderr)
    return _piped_batches(options)


def refuse_to_write_into(inputs: Iterable[Path | IO[str]]) -> None:
    """What is appended to an input would be read in its turn, without end."""
    for given in inputs:
        with suppress(OSError):  # Not every input exists, nor is every stream a file.
            read = given.stat() if isinstance(given, Path) else os.fstat(given.fileno())
            if stat.S_ISREG(read.st_mode) and os.path.samestat(read, os.fstat(sys.stdout.fileno())):
                raise InputError("Standard output goes to the input file. Send it to another.")


def _piped_batches(options: Options) -> Iterator[list[str]]:
    pending, number, ended = b"", 0, False
    while not ended:
        block = sys.stdin.buffer.read1(_BLOCK)  # type: ignore[union-attr]
        *lines, pending = (pending + block).split(b"\n")
        ended = not block or len(pending) > 4 * options.max_characters + 4
        if ended and pending:
            lines.append(pending)
        batch: list[str] = []
        for line in lines:
            number += 1
            try:
                batch.append(_decode(line, options))
            except InputError as error:
                yield batch
                raise InputError(f"Standard input, line {number}: {error}") from error
        yield batch


def _decode(line: bytes, options: Options) -> str:
    if len(line) > 4 * options.max_characters + 4:
        raise InputError(f"The text is over the limit of {options.max_characters:,} characters.")
    try:
        return options.admit(line.decode("utf-8-sig").removesuffix("\r"))
    except UnicodeDecodeError as error:
        raise InputError("The text is not UTF-8. Convert it first, with iconv for one.") from error


def write_json(record: dict[str, Any]) -> None:
    from unbarb.files.formats.json_text import json_bytes

    print(json_bytes(record).decode(), flush=True)
