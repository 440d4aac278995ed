"""The faults of a candidate that need no judgement."""

import re
from itertools import groupby

from unbarb.detect.findings import Finding
from unbarb.edits import to_edits
from unbarb.options import Options
from unbarb.policy import words
from unbarb.policy.wordlists import WORD
from unbarb.read.prose import EMAIL, LINK, MENTION
from unbarb.read.things import find_things
from unbarb.results import Edit

# With a unit or an ending such as "nd". Digits further inside a word are a disguise, as in "sh1t".
_NUMBER = re.compile(r"(?<![\w*])[$€£#+-]?\d+(?:[.,:/]\d+)*(?:%|(?=[^\W\d]{0,3}(?![\w*])))")
_LINKS = (LINK, EMAIL, MENTION)
_READING = re.compile(rf"\b{words.ALLOWED_READING}\b(?!['’]\w)", re.IGNORECASE)


def exact_edits(finding: Finding, candidate: str, options: Options) -> list[Edit] | str:
    """The edits that turn the sentence into `candidate`, or else the name of its fault."""
    passage = finding.passage
    if (restored := as_sent(finding, candidate, options)) is None:
        return "allowed_word_changed"
    fixed = any(
        a < end and start < b for a, b in finding.blocked for start, end in passage.stand_ins
    )
    if fixed or words.listed(restored, options, typed=finding.typed).blocked:
        return "blocked_word"
    spelled_out = [passage.spelling(finding.source, *span) for span in passage.stand_ins]
    prose = restored
    for spelling in spelled_out:
        prose = prose.replace(spelling, " ")
    if numbers(prose) != numbers(finding.wording):
        return "number_changed"
    if _miscounts(finding.wording, restored):
        return "repeat_changed"
    unbalanced = _unclosed(restored) not in (_unclosed(finding.wording), [0, 0])
    if unbalanced or _links(prose) - _links(finding.wording):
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


def _unclosed(text: str) -> list[int]:
    return [text.count(opening) - text.count(closing) for opening, closing in ("()", "[]")]


def _links(text: str) -> set[str]:
    return {text[start:end] for start, end, kind in find_things(text) if kind in _LINKS}


def as_sent(finding: Finding, candidate: str, options: Options) -> str | None:
    """With fixed wordings, and the allowed words of which its writer read another in the place.

    None if it did not keep those.
    """
    text, typed = finding.wording, finding.typed
    # A fixed wording may hold its own term, as "Acme Ltd" does "Acme", and is applied once.
    if words.reworded(text, options) == text:
        candidate = words.reworded(candidate, options)
    if not (allowed := words.listed(text, options, typed=typed).allowed):
        return candidate
    others = [match.span() for match in _READING.finditer(text)]
    spans = sorted(allowed + [s for s in others if not any(a <= s[0] < b for a, b in allowed)])
    candidate = words.excused(candidate, options, typed)
    if len(_READING.findall(candidate)) != len(spans):
        return None
    originals = (text[start:end] for start, end in spans)
    return _READING.sub(lambda _: next(originals), candidate)
