"""Open text files, plain or compressed, as people save them."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import chardet

from unbarb.errors import InputError
from unbarb.files.compression import CutShortError, open_bytes

logger = logging.getLogger(__name__)

MAX_ROW = 16_000_000
_REMEDY = "Save it as UTF-8, or give rewrite and score its --encoding"
UNDECODED = f"a byte does not fit the file's encoding. {_REMEDY}"
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
# ASCII does not tell these apart, and chardet takes control codes or "%PDF-" for a binary file.
_BLANK_ASCII = bytes.maketrans(bytes(range(128)), b" " * 128)
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """Line ends are kept, and so are bytes that do not decode; see `is_undecoded`."""
    try:
        with open_bytes(path) as file:
            yield io.TextIOWrapper(file, encoding, "surrogateescape", newline="")
    except LookupError as error:
        raise InputError(f"Unknown encoding '{encoding}'.") from error
    except UnicodeError as error:
        raise InputError(f"{path}: {UNDECODED}.") from error


def find_encoding(path: Path) -> str:
    """UTF-8, UTF-16 or Windows-1252, by the first line that is not ASCII.

    One line, so that a stray byte further on is an error there, and garbles nothing else.
    """
    line = b""
    with suppress(CutShortError), open_bytes(path) as file:  # Reading it will say how far it got.
        lines = iter(lambda: file.readline(MAX_ROW), b"")
        line = next((line for line in lines if not line.isascii()), b"")
    if not line:
        return "utf-8"
    # Without a line end, a last letter such as Ò would pass for half of a UTF-8 character.
    sample = (line.removesuffix(b"\n") + b"\n").translate(_BLANK_ASCII)
    found = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False
    )
    encoding = found["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. {_REMEDY}.")
    if encoding == "cp1252":
        logger.warning("%s is not UTF-8, so it is read as Windows-1252.", path)
    return encoding


def stream_lines(path: Path, encoding: str) -> Iterator[str]:
    """Each line with its own end."""
    number = 0
    try:
        with open_text(path, encoding) as text:
            while line := text.readline(MAX_ROW + 1):
                number += 1
                if len(line) > MAX_ROW:
                    raise InputError(f"{path}, line {number}: over {MAX_ROW:,} characters long.")
                if number == 1 and "\0" in line:
                    raise InputError(f"{path} is not text, or is unmarked UTF-16. {_REMEDY}.")
                yield line.removeprefix("\ufeff") if number == 1 else line
    except CutShortError as error:
        raise CutShortError(path, number) from error


def is_undecoded(text: str) -> bool:
    return not text.isascii() and bool(_ESCAPED_BYTE.search(text))


def split_end(line: str) -> tuple[str, str]:
    body = line.rstrip("\r\n")
    return body, line[len(body) :]


def read_lines(path: Path) -> list[str]:
    """One text for each line. Empty lines are kept."""
    lines = [split_end(line)[0] for line in stream_lines(path, find_encoding(path))]
    for number, line in enumerate(lines, 1):
        if is_undecoded(line):
            raise InputError(f"{path}, line {number}: mixed encodings. Save it as UTF-8.")
    return lines


def read_text(path: Path) -> str:
    """The whole file, with Unix line ends."""
    return "".join(f"{line}\n" for line in read_lines(path))
