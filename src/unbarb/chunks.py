"""Take an endless supply of texts a bounded part at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from unbarb.errors import InputError

T = TypeVar("T")

_CHUNK_TEXTS = 512
_CHUNK_CHARACTERS = 100_000


def chunks(texts: Iterable[str], prepare: Callable[[str], T]) -> Iterator[list[tuple[str, T]]]:
    """Each text with what `prepare` makes of it. Those before a bad one come before its error."""
    if isinstance(texts, str):
        raise InputError("Expected several texts, but got one string. Put it in a list.")
    chunk: list[tuple[str, T]] = []
    size = 0
    for text in texts:
        try:
            chunk.append((text, prepare(text)))
        except InputError:
            if chunk:
                yield chunk
            raise
        size += len(text)
        if len(chunk) == _CHUNK_TEXTS or size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
