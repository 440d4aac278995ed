"""Stretches of a text: words as the models read them, and edits."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Word:
    """`text[start:end]`, which the models see as `reading`. No edit may touch a protected one."""

    start: int
    end: int
    reading: str
    protected: bool = False


def blank_out(text: str, words: list[Word], filler: str) -> str:
    """`text` at the same length, with `filler` in place of each character of ordered `words`."""
    return apply_edits(text, (Edit(w.start, w.end, filler * (w.end - w.start)) for w in words))


@dataclass(frozen=True)
class Edit:
    """Replace `source[start:end]`. Offsets count code points."""

    start: int
    end: int
    replacement: str


def apply_edits(source: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`source[start:end]` with `edits`, which lie inside it and in order, applied."""
    parts = []
    for edit in edits:
        parts += [source[start : edit.start], edit.replacement]
        start = edit.end
    return "".join([*parts, source[start:end]])
