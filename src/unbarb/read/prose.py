"""Text that remembers where in the source each of its characters came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Span = tuple[int, int]
Change = tuple[int, int, str]

# Control characters are taken out of the source first, so these can carry meaning.
CODE, LINK, FILE, EMAIL, MENTION = "\x01\x02\x03\x04\x05"
PADDING = "\x06"  # Brings a stand-in to the length of its word.
BREAK = "\x07"  # No sentence runs across it.
STAND_INS = {CODE: "code", LINK: "link", FILE: "file", EMAIL: "email", MENTION: "sam"}

_LINE_END = re.compile(r"[\n\x07]")


def at_line_starts(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches of a pattern that stays within a line."""
    starts = [0]
    if "\n" in text or BREAK in text:
        starts += [end.end() for end in _LINE_END.finditer(text)]
    return filter(None, [pattern.match(text, start) for start in starts])


class Prose(NamedTuple):
    """`text[i]` stands for `source[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, source: str) -> "Prose":
        return cls(source, range(len(source)), range(1, len(source) + 1))

    def changed(self, changes: Iterable[Change]) -> "Prose":
        """With each `text[start:end]` replaced. The changes are in order and do not overlap."""
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for start, end, new in changes:
            parts += self.text[done:start], new
            kept = end if len(new) == end - start else start
            starts += self.starts[done:kept]
            ends += self.ends[done:kept]
            if new and kept == start:
                last = self.ends[end - 1]
                starts += [self.starts[start] if start < end else last] * len(new)
                ends += [last] * len(new)
            done = end
        if not parts:
            return self
        starts += self.starts[done:]
        ends += self.ends[done:]
        return Prose("".join(parts) + self.text[done:], starts, ends)
