"""The outline of a Markdown or HTML document: its blocks, and where it can be divided."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from unbarb.read.layout import outermost
from unbarb.read.markdown import without_front_matter
from unbarb.read.markup import find_markup
from unbarb.read.prose import BREAK, CODE, Span

_BLOCK = re.compile(r"[^\s\x07](?:[^\n\x07]++|\n(?![ \t]*+\n))*+")
_LABEL = re.compile(r"\[((?:[^\\\[\]]|\\.){1,999}+)\]")
_LINE = re.compile(r"^[ \t]*", re.MULTILINE)


class Outline:
    """A part between two `cuts` reads, after its `preamble`, as it does in the whole."""

    def __init__(self, source: str, markup: Literal["markdown", "html"]) -> None:
        self._text, self._layout = find_markup(source, markup)
        self._labels: dict[str, object] = {}
        lines = [line.span() for line in _LINE.finditer(self._text)]
        if markup == "markdown":
            parser = MarkdownIt("commonmark").disable("inline")
            tokens = parser.parse(without_front_matter(self._text), {"references": self._labels})
            tops = (t.map for t in tokens if t.level == (t.type == "list_item_open"))
            starts = [lines[top[0]][0] for top in tops if top]
        else:
            breaks = {start for start, _, reading in self._layout.marks if reading == BREAK}
            starts = [start for start, first in lines if first in breaks]
        self.cuts = self._outside_markup(starts)

    def blocks(self) -> Iterator[tuple[Span, int]]:
        """Each paragraph, heading or the like, with its number of characters less its markup."""
        parts: list[str] = []
        done = 0
        for start, end, reading in self._layout.marks:
            parts += self._text[done:start], (BREAK if reading == BREAK else "\0") * (end - start)
            done = end
        for block in _BLOCK.finditer("".join(parts) + self._text[done:]):
            yield block.span(), len(block[0].rstrip()) - block[0].count("\0")

    def preamble(self, part: str) -> str:
        """Definitions for the links that a part names, wherever the document has them."""
        labels = dict.fromkeys(map(normalizeReference, _LABEL.findall(part)))
        return "".join(f"[{label}]: #\n\n" for label in labels if label in self._labels)

    def _outside_markup(self, places: list[int]) -> set[int]:
        layout = self._layout
        spans = [*layout.quotes, *((pair.opening[0], pair.closing[1]) for pair in layout.pairs)]
        spans += [
            (start, end)
            for start, end, reading in layout.marks
            if reading == CODE or self._text[start] == "<"
        ]
        whole = outermost((start, end, "") for start, end in spans)
        starts, ends = [span[0] for span in whole], [span[1] for span in whole]
        return {p for p in places if bisect_left(starts, p) == bisect_right(ends, p)}
