"""What the markup parsers find in a source, by its offsets."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from unbarb.errors import InputError
from unbarb.read.prose import Change, Span

MAX_DEPTH = 40


class Pair(NamedTuple):
    """Tags around text. The text of a `reference` is also the name of its target."""

    opening: Span
    closing: Span
    kind: Literal["style", "link", "reference"] = "style"


@dataclass
class Layout:
    """Each mark is markup and what is read in its place. `unmarked` is left for the next parser."""

    unmarked: str
    marks: list[Change] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    quotes: list[Span] = field(default_factory=list)
    raw_html: list[Span] = field(default_factory=list)  # Where Markdown passes HTML through.
    unclosed: list[int] = field(default_factory=list)  # The starts of tags that are still open.

    def add(self, marks: Iterable[Change]) -> None:
        """A mark swallows those that it covers."""
        if new := outermost(marks):
            self.marks = outermost(self.marks + new)
            self.unmarked = blanked(self.unmarked, new, "\0")


def outermost(marks: Iterable[Change]) -> list[Change]:
    kept, done = [], 0
    for start, end, reading in sorted(marks, key=lambda mark: (mark[0], -mark[1])):
        if end > max(start, done):
            kept.append((max(start, done), end, reading))
            done = end
    return kept


def blanked(text: str, marks: Iterable[Change], filler: str) -> str:
    parts, done = [], 0
    for start, end, _ in marks:
        parts += [text[done:start], filler * (end - start)]
        done = end
    return "".join(parts) + text[done:]


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(
            f"The text's markup is nested more than {MAX_DEPTH} deep. "
            "To read it as plain text, set markup to 'none'."
        )
