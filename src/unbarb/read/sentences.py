"""Cut prose into sentences of bounded length."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

from unbarb.read.english import COMMON_WORDS
from unbarb.read.prose import PADDING, STAND_INS, Span

MAX_CHARACTERS = 500
_WINDOW, _MARGIN = 2000, 100

_BLOCK = re.compile(r"[^\x07]+")
_INNER_END = re.compile(r"""[.!?…]["'”’)\]]* |[。！？].""")
_PAIRED = re.compile(r"""["()\[\]{}<>`]|(?<!\w)'|'(?!\w)""")
_OPENED = re.compile(r"""(?<!\S)(["'(\[]++)(\w)""")
_CLOSED = re.compile(r"""(?<![.!?])([.!?]++)["')\]]++(?= )""")
_NOT_ASCII = re.compile(r"[^ -~]")
_WIDE_END = re.compile(r"[。！？]+")
_PLAIN_END = re.compile(r"(?<![\w.'’])([^\W\d_]{2,20}+)(\.|[!?…]++) (?=[A-Z])")
_ASCII_FORMS = {"“": '"', "”": '"', "’": "'", PADDING: "x", **dict.fromkeys(STAND_INS, "X")}
_PAUSES = [
    re.compile(pause)
    for pause in (
        r"[.!?;…—:] | - ",
        r", (?=(?:and|but|because|so|or|while|when|if|which|then) )",
        r", ",
        r" (?=(?:and|but|because|so|or|while|when|if|which|who|that|then) )",
        r" ",
        r"[^\w\x01-\x06]",
    )
]


def find_sentences(text: str) -> Iterator[tuple[int, int, bool]]:
    """Each one's span, and whether it runs on and was cut only for its length."""
    for block in _BLOCK.finditer(text):
        start, end = block.span()
        cuts = _cuts(text, start, end) if _INNER_END.search(text, start, end) else ()
        for cut in (*cuts, end):
            while cut - start > MAX_CHARACTERS:
                pause = _pause(text, start, cut)
                yield *_trimmed(text, start, pause), True
                start = pause
            yield *_trimmed(text, start, cut), False
            start = cut


def _trimmed(text: str, start: int, end: int) -> Span:
    return start + (text[start] == " "), end - (text[end - 1] == " ")


def _pause(text: str, start: int, end: int) -> int:
    """The best place to cut a run-on, leaving neither part very short."""
    low, high = start + MAX_CHARACTERS // 4, min(start + MAX_CHARACTERS, end - 40)
    middle = min((start + end) // 2, high)
    for pause in _PAUSES:
        if places := [match.end() for match in pause.finditer(text, low, high)]:
            return min(places, key=lambda place: abs(place - middle))
    return high


def _cuts(text: str, start: int, end: int) -> Iterator[int]:
    """Where sentences start. The splitter sees a window at a time, which keeps the time linear."""
    for first in range(start, end, _WINDOW):
        low, high = max(first - _MARGIN, start), min(first + _WINDOW + _MARGIN, end)
        found = get_sentence_boundaries("en", _unpaired(_NOT_ASCII.sub(_ascii, text[low:high])))
        places = {low + boundary["start_index"] for boundary in found[1:]}
        # The splitter reads "me." and "no." as abbreviations.
        for match in _PLAIN_END.finditer(text, low, high):
            if match[2] != "." or match[1].lower() in COMMON_WORDS:
                places.add(match.end())
        places.update(match.end() for match in _WIDE_END.finditer(text, low, high))
        inside = (cut for cut in places if first < cut <= first + _WINDOW and cut < end)
        yield from sorted(cut for cut in inside if text[cut - 1] in " 。！？")


def _unpaired(text: str) -> str:
    """Without quotes and brackets, inside which the splitter would not cut.

    A cut then depends only on the words beside it, so a stream need not wait for them to close.
    """
    if not _PAIRED.search(text):
        return text
    return _PAIRED.sub("~", _CLOSED.sub(_closed, _OPENED.sub(lambda m: m[2] * len(m[0]), text)))


def _closed(match: re.Match[str]) -> str:
    """A quoted end ends its sentence too, unless that goes on in lower case."""
    goes_on = match.string[match.end() + 1 : match.end() + 2].islower()
    return "~" * len(match[0]) if goes_on else match[1].rjust(len(match[0]), "x")


def _ascii(match: re.Match[str]) -> str:
    """A character of the same kind. The splitter panics on some of several bytes."""
    character = match[0]
    if character.isalnum():
        return "X" if character.isupper() else "x"
    return _ASCII_FORMS.get(character, "~")
