"""Files whose lines are rows, but are read together: Markdown, HTML and subtitles."""

import codecs
import re
from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import IO, Literal

from unbarb.errors import InputError
from unbarb.files.formats.base import Added
from unbarb.files.formats.lines import PlainText
from unbarb.results import Edit, apply_edits

PART_CHARACTERS = 5000
_MARGIN = re.compile(r"[ \t>]*")


@dataclass(frozen=True)
class Part:
    """Lines that are read as one `text`, and where each starts in it, unless it is left out."""

    text: str
    lines: list[str]
    starts: list[int | None]


class Document(PlainText):
    """Held in memory, unlike a table."""

    markup: Literal["markdown", "html"]

    @abstractmethod
    def divide(self, limit: int) -> tuple[list[Part], dict[int, int]]:
        """The parts, without blocks over `limit`, and the size of such a block by its lines."""

    def edited(self, part: Part, edits: Iterable[Edit]) -> list[str]:
        """The part's lines. An edit across several is shared out, so that their ends stay."""
        found: list[list[Edit]] = [[] for _ in part.lines]
        edits = list(edits)
        touched = lines_of(part, ((edit.start, edit.end) for edit in edits))
        for edit, indexes in zip(edits, touched, strict=True):
            # The replacement stays with a word that it begins.
            home = indexes[-1 if part.text[edit.end : edit.end + 1].isalnum() else 0]
            for index in indexes:
                line, offset = part.lines[index], part.starts[index] or 0
                start, end = edit.start - offset, min(edit.end - offset, len(line))
                if start < 0:
                    start = min(self._margin(line), end)
                    end += line.startswith(" ", end)
                new = " ".join(edit.replacement.splitlines()) if index == home else ""
                found[index].append(Edit(min(start, end), end, new))
        return list(map(apply_edits, part.lines, found))

    def _margin(self, line: str) -> int:
        """How much of a line keeps it in its quote or list."""
        margin = _MARGIN.match(line)
        return margin.end() if margin and self.markup == "markdown" else 0


def lines_of(part: Part, spans: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
    """For each span of the part's text, the indexes of the lines that it touches."""
    indexes = [index for index, start in enumerate(part.starts) if start is not None]
    starts = [start for start in part.starts if start is not None]
    for start, end in spans:
        yield indexes[bisect_right(starts, start) - 1 : bisect_right(starts, max(start, end - 1))]


class _MarkedUp(Document):
    def divide(self, limit: int) -> tuple[list[Part], dict[int, int]]:
        from unbarb.read.documents import Outline  # Slow to import.

        lines = [text for text, _ in self._lines()]
        starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        source = "\n".join(lines)
        try:
            outline = Outline(source, self.markup)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error
        oversized: dict[int, int] = {}
        blanks = []
        for (start, end), size in outline.blocks():
            if size > limit:
                numbers = range(bisect_right(starts, start), bisect_right(starts, end - 1) + 1)
                oversized |= dict.fromkeys(numbers, size)
                blanks.append(Edit(start, end, re.sub(r".", " ", source[start:end])))
        source = apply_edits(source, blanks)

        parts, first = [], 0
        for last, end in enumerate(starts[1:], 1):
            start = starts[first]
            if last == len(lines) or (end in outline.cuts and end - start >= PART_CHARACTERS):
                preamble = outline.preamble(text := source[start:end])
                places = (place - start + len(preamble) for place in starts[first:last])
                parts.append(Part(preamble + text, lines[first:last], list(places)))
                first = last
        return parts, oversized


class Markdown(_MarkedUp):
    markup = "markdown"

    def edited(self, part: Part, edits: Iterable[Edit]) -> list[str]:
        """An empty line would split its paragraph, so it gets a tag that shows nothing."""
        lines = super().edited(part, edits)
        filled = [len(line.rstrip()) > self._margin(line) for line in lines]
        goes_on = [False] * (len(lines) + 1)  # Whether text is left before the next blank line.
        for index, old in reversed(list(enumerate(part.lines))):
            goes_on[index] = filled[index] or (bool(old.strip(" \t>")) and goes_on[index + 1])
        for index, old in enumerate(part.lines[1:-1], 1):
            emptied = len(old.rstrip()) > self._margin(old) and not filled[index]
            if emptied and filled[index - 1] and goes_on[index]:
                lines[index], filled[index] = old[: self._margin(old)] + "<wbr>", True
        return lines


class Html(_MarkedUp):
    markup = "html"

    def extend(self, file: IO[bytes], added: Added) -> None:
        if codecs.lookup(self.encoding).name != "utf-8":
            file.write(codecs.BOM_UTF8)  # To a browser, it overrides the charset that is declared.
        super().extend(file, added)
