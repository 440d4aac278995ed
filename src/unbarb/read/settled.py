"""How much of an unfinished text is read the same, whatever follows it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unbarb.options import Markup
from unbarb.read import bbcode
from unbarb.read.language import leans_on_neighbours
from unbarb.read.layout import Layout
from unbarb.read.markup import find_markup
from unbarb.read.passage import Passage
from unbarb.read.prose import Span
from unbarb.read.spelling import find_colour_codes
from unbarb.read.things import PROGRAM

# What is still open to the end of its line, of its paragraph, and of the text.
_IN_LINE = re.compile(
    rf"(?m)(?:^|(?<=\0))(?:[ \t]*+(?:\$ |>>> |{PROGRAM} |\|)| {{4}}|\t)|\|\|(?!\s)"
)
_IN_PARAGRAPH = re.compile(r"`|\*(?!\s)|(?<![^\W_])_(?!\s)|~~(?!\s)|\[(?![^\[\]]*\][^(\[])")
_MASK = re.compile(r"(?<=[^\W_])\*+")
_FENCE = re.compile(r"(?m)(?:^|(?<=\0))[ \t]*+(?:```|~~~)")
_TAG = re.compile(r"""<(?:[!?]|/?[a-zA-Z](?!(?:[^<>"]|"[^"]*+")*+[<>]))""")
_BBCODE_START = re.compile(r"\[/?\w*+(?: \w*+)?(?:=[^\[\]\n]*+)?\Z")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_NEW_BLOCK = re.compile(rf"{_BLANK_LINE.pattern}|\n(?=(?:[-*+]|\d{{1,3}}\.) )")
_FIRST_WORD = re.compile(r"\S*+(?=\s)|[^。！？]*+[。！？]++(?=.)")
_NOT_PLAIN = re.compile(
    rf"(?m)[`*_~\[<|§\\\0-\x08]|&\S|^(?:[ \t>#=+$-]|\d+[.)]|{PROGRAM} )|(?<=\r)[^\n]"
)


class Settled(NamedTuple):
    """The first `size` passages. Each `blocks[i]` is where passage i's block starts, if it does.

    A text that begins there is read as this one is from there on.
    """

    size: int
    blocks: dict[int, int]


def settled(text: str, passages: Sequence[Passage], markup: Markup, *, context: bool) -> Settled:
    """With `context`, a sentence also waits for the whole of the next."""
    seen, layout = find_markup(text, markup)
    limit = min([len(text), *_openings(seen, layout, markup)])
    pairs = [(pair.opening[0], pair.closing[1]) for pair in layout.pairs]
    for start, end in sorted(pairs, reverse=True):
        if start < limit <= end + 1:  # What is open inside it, or just after, may yet undo it.
            limit = start

    def has_ended(index: int) -> bool:
        passage = passages[index]
        following = passages[index + 1].start if index + 1 < len(passages) else None
        if _BLANK_LINE.search(seen, passage.end, min(limit, following or limit)):
            return True
        word = following is not None and _FIRST_WORD.match(seen, following, limit)
        return bool(word) and not passage.runs_on

    count = 0
    for index in reversed(range(len(passages))):
        passage = passages[index]
        waits = context or leans_on_neighbours(passage)
        if has_ended(index) and (not waits or (index + 1 < len(passages) and has_ended(index + 1))):  # noqa: SIM102
            if not any(pair.closing[1] > passage.end for pair in passage.pairs):
                count = index + 1
                break
    return Settled(count, dict(_blocks(seen, passages[:count], [*pairs, *layout.quotes], layout)))


def is_plain(text: str) -> bool:
    """Whether reading could as well begin at any of its sentences."""
    return not _NOT_PLAIN.search(text)


def _openings(text: str, layout: Layout, markup: Markup) -> Iterator[int]:
    """Where something begins that later text could close, or give another meaning."""
    rest, line = layout.unmarked, text.rfind("\n") + 1
    paragraph = max((blank.end() for blank in _BLANK_LINE.finditer(text)), default=0)
    found = [_IN_LINE.search(rest, line)]
    if markup in ("auto", "markdown"):
        # In a comment, the stars of "d*rn" reach into no other sentence.
        inline = _MASK.sub(lambda stars: "x" * len(stars[0]), rest) if markup == "auto" else rest
        found += _IN_PARAGRAPH.search(inline, paragraph), _FENCE.search(rest)
    if markup in ("auto", "markdown", "html"):
        found.append(_TAG.search(rest))
    if markup in ("auto", "bbcode"):
        found += bbcode.TAG.search(rest), _BBCODE_START.search(rest, line)
    if markup == "markdown" and text.startswith("---"):  # Front matter.
        yield 0
    yield from layout.unclosed
    yield from (match.start() for match in found if match)


def _blocks(
    text: str, passages: Sequence[Passage], wholes: list[Span], layout: Layout
) -> Iterator[tuple[int, int]]:
    done = 0
    for index, passage in enumerate(passages):
        blanks = list(_NEW_BLOCK.finditer(text, done, passage.start))
        done = passage.end
        if blanks and text.find("\n", start := blanks[-1].end(), passage.start) < 0:
            inside = any(first < start < end for first, end in wholes)
            coded = (
                "\0" in layout.unmarked[start : passage.start]
                and "<" in text[start : passage.start]
            )
            if not (inside or coded or text[start] in " \t" or find_colour_codes(text[:start])):
                yield index, start
