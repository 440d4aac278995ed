"""Stretches of a text: words as the models read them, and edits."""

from dataclasses import dataclass

from unbarb.results import Edit, apply_edits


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
