"""A sentence of a source."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unbarb.options import Markup
from unbarb.read.layout import Pair
from unbarb.read.prose import Span


@dataclass(frozen=True, slots=True)
class Passage:
    """`source[start:end]`, which a person sees as `text`.

    What is not prose is one word of `text`, at one of `stand_ins`. `speech` is `text` without its
    links, addresses and mentions. `text[i]` stands for `source[starts[i]:ends[i]]`. `tags` are the
    markup between those characters, and `pairs` are those of them that belong together.
    """

    start: int
    end: int
    text: str
    speech: str
    english: bool
    quoted: bool
    stand_ins: tuple[Span, ...]
    markup: Markup = field(repr=False)
    starts: Sequence[int] = field(repr=False, compare=False)
    ends: Sequence[int] = field(repr=False, compare=False)
    tags: tuple[Span, ...] = field(repr=False)
    pairs: tuple[Pair, ...] = field(repr=False)
    runs_on: bool = field(repr=False)  # Into the next, from which only its length parts it.

    def spelling(self, source: str, start: int, end: int) -> str:
        """The characters of `source` behind `text[start:end]`."""
        return source[self.starts[start] : self.ends[end - 1]] if start < end else ""
