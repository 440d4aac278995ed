"""The faults of a candidate that need no judgement."""

import re
from itertools import groupby

from unbarb.detect.findings import ALLOWED_READING, Finding, allowed_words, excused
from unbarb.edits import to_edits
from unbarb.options import Options
from unbarb.read.prose import EMAIL, LINK, MENTION
from unbarb.read.things import find_things
from unbarb.results import Edit
from unbarb.wordlists import WORD, word_list

# With a unit or an ending such as "nd". Digits further inside a word are a disguise, as in "sh1t".
_NUMBER = re.compile(r"(?<![\w*])[$€£#+-]?\d+(?:[.,:/]\d+)*(?:%|(?=[^\W\d]{0,3}(?![\w*])))")
_LINKS = (LINK, EMAIL, MENTION)
_READING = re.compile(rf"\b{ALLOWED_READING}\b(?!['’]\w)", re.IGNORECASE)


def exact_edits(finding: Finding, candidate: str, options: Options) -> list[Edit] | str:
    """The edits that turn the sentence into `candidate`, or else the name of its fault."""
    passage = finding.passage
    if (restored := _with_allowed_words(passage.text, candidate, options)) is None:
        return "allowed_word_changed"
    if word_list(tuple(options.block)).find(restored) or {*finding.blocked} & {*passage.stand_ins}:
        return "blocked_word"
    spelled_out = [passage.spelling(finding.source, *span) for span in passage.stand_ins]
    prose = restored
    for spelling in spelled_out:
        prose = prose.replace(spelling, " ")
    if numbers(prose) != numbers(passage.text):
        return "number_changed"
    if _miscounts(passage.text, restored):
        return "repeat_changed"
    if _links(prose) - _links(passage.text):
        return "link_or_markup_changed"
    if not candidate:
        return "link_or_markup_changed" if passage.stand_ins else []
    if not WORD.search(candidate):
        return "no_words"
    edits = to_edits(finding.source, passage, restored)
    return "link_or_markup_changed" if edits is None else edits or "unchanged"


def numbers(text: str) -> list[str]:
    return _NUMBER.findall(text)


def _miscounts(source: str, candidate: str) -> bool:
    """Whether a word that is said over and over, as in "no no no", is then said more or less."""
    before, after = (
        {word: len([*run]) for word, run in groupby(WORD.findall(text.lower()))}
        for text in (source, candidate)
    )
    return any(count > 2 and after.get(word, 1) not in (1, count) for word, count in before.items())


def _links(text: str) -> set[str]:
    return {text[start:end] for start, end, kind in find_things(text) if kind in _LINKS}


def _with_allowed_words(text: str, candidate: str, options: Options) -> str | None:
    """The writer read another word in place of each allowed one. None if it did not keep them."""
    if not (allowed := allowed_words(text, options)):
        return candidate
    spans = sorted({*allowed, *(match.span() for match in _READING.finditer(text))})
    candidate = excused(candidate, options)
    if len(_READING.findall(candidate)) != len(spans):
        return None
    words = (text[start:end] for start, end in spans)
    return _READING.sub(lambda _: next(words), candidate)
