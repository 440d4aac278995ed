"""The steps of reading, in order."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import regex

from unbarb.options import Markup
from unbarb.read import language
from unbarb.read.characters import as_seen
from unbarb.read.layout import Layout, Pair, outermost
from unbarb.read.lines import find_gaps, without_prefixes
from unbarb.read.markup import find_markup
from unbarb.read.passage import Passage
from unbarb.read.prose import PADDING, STAND_INS, Change, Prose, Span
from unbarb.read.sentences import find_sentences
from unbarb.read.spelling import find_colour_codes, respelled
from unbarb.read.things import find_code_lines, find_things

_STAND_IN = re.compile(r"[\x01-\x05]\x06*")
_UNSPOKEN = r"[\x02\x04\x05]\x06*"
_ADDRESS = re.compile(
    rf"^(?:{_UNSPOKEN}[,:]? ?)+| ?[(<]{_UNSPOKEN}[)>]|(?: ?{_UNSPOKEN})+(?:(?<=\x06)'s\b)?"
)
_JOINING = regex.compile(r"[\p{L}\p{N}\p{M}\u200d\x01-\x05]")
_SAID = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]")


def read(source: str, markup: Markup = "auto") -> list[Passage]:
    """The sentences of `source` that have words or emoji, in order."""
    prose, layout = _prose(source, markup)
    sentences = _sentences(prose.text)
    english = language.are_english([_STAND_IN.sub(" ", found[2]) for found in sentences])
    surroundings = _Surroundings(layout)
    passages: list[Passage] = []
    for (first, last, sentence, runs_on, speech), is_english in zip(
        sentences, english, strict=True
    ):
        starts, ends = prose.starts[first:last], prose.ends[first:last]
        start, end, tags, pairs = surroundings.around(starts[0], ends[-1])
        passages.append(
            Passage(
                start=max(start, passages[-1].end) if passages else start,
                end=end,
                text=_with_words(sentence),
                speech=speech,
                english=is_english,
                quoted=surroundings.is_quoted(starts[0]),
                stand_ins=tuple(match.span() for match in _STAND_IN.finditer(sentence)),
                markup=markup,
                starts=starts,
                ends=ends,
                tags=tags,
                pairs=pairs,
                runs_on=runs_on,
            )
        )
    return passages


def speech_of(text: str) -> list[str]:
    """The `speech` of each sentence of a text without markup, for less than `read` takes."""
    return [speech for *_, speech in _sentences(_prose(text, "none")[0].text)]


def _prose(source: str, markup: Markup) -> tuple[Prose, Layout]:
    text, layout = find_markup(source, markup)
    prose = as_seen(Prose.of(text).changed(layout.marks))
    prose = prose.changed(find_code_lines(prose.text))
    prose = prose.changed(find_things(prose.text))
    if colours := find_colour_codes(prose.text):
        layout.add((prose.starts[start], prose.ends[end - 1], "") for start, end, _ in colours)
        prose = prose.changed(colours)
    prose = respelled(without_prefixes(prose))
    if _STAND_IN.search(prose.text):
        prose = prose.changed(_widened(prose.text))
    return prose.changed(find_gaps(prose.text, markup)), layout


def _sentences(text: str) -> list[tuple[int, int, str, bool, str]]:
    return [
        (start, end, sentence, runs_on, _speech(sentence))
        for start, end, runs_on in find_sentences(text)
        if _SAID.search(sentence := text[start:end]) or _STAND_IN.search(sentence)
    ]


def warm() -> None:
    """Load the parsers and tables that otherwise load when a text first needs them."""
    read("*a* [b]b[/b] <i>cafÃ© dаy</i>. Das weiß wirklich niemand.")


def _widened(text: str) -> Iterator[Change]:
    """Give each stand-in the length of its word, and keep it apart from other words."""
    for match in _STAND_IN.finditer(text):
        start, end = match.span()
        if start and _JOINING.match(text[start - 1]):
            yield start, start, " "
        yield start, end, match[0].ljust(len(STAND_INS[match[0]]), PADDING)
        if _JOINING.match(text[end : end + 1]) and text[end] not in STAND_INS:
            yield end, end, " "


def _with_words(sentence: str) -> str:
    if PADDING not in sentence:
        return sentence
    return _STAND_IN.sub(lambda match: STAND_INS[match[0][0]], sentence)


def _speech(sentence: str) -> str:
    if PADDING not in sentence:
        return sentence
    return _with_words(_ADDRESS.sub("", sentence).strip()) if _SAID.search(sentence) else ""


class _Surroundings:
    """Looks up the markup of one sentence after another."""

    def __init__(self, layout: Layout) -> None:
        self.tags = [(start, end) for start, end, reading in layout.marks if not reading]
        self.pairs: dict[Span, Pair] = {}
        self.quote_edges: list[int] = []
        whole = set(self.tags)
        for pair in layout.pairs:
            if whole.issuperset(pair[:2]):  # Else it is in code.
                self.pairs[pair.opening] = self.pairs[pair.closing] = pair
        if layout.quotes:
            quotes = outermost((start, end, "") for start, end in layout.quotes)
            self.quote_edges = [edge for quote in quotes for edge in quote[:2]]

    def is_quoted(self, place: int) -> bool:
        return bisect_right(self.quote_edges, place) % 2 == 1

    def around(self, start: int, end: int) -> tuple[int, int, tuple[Span, ...], tuple[Pair, ...]]:
        """The span with the paired tags that touch it, then the tags and the pairs in that."""
        tags = self.tags
        if not tags:
            return start, end, (), ()
        first, last = bisect_left(tags, (start,)), bisect_left(tags, (end,))
        while first and tags[first - 1][1] == start and self._is(tags[first - 1], 0):
            first -= 1
            start = tags[first][0]
        while last < len(tags) and tags[last][0] == end and self._is(tags[last], 1):
            end = tags[last][1]
            last += 1
        inside = tuple(tags[first:last])
        pairs = dict.fromkeys(self.pairs[tag] for tag in inside if tag in self.pairs)
        return start, end, inside, tuple(pairs)

    def _is(self, tag: Span, side: int) -> bool:
        return tag in self.pairs and self.pairs[tag][side] == tag
