"""Tell which sentences are clearly not English. Doubt counts as English, which is checked."""

import unicodedata
from collections.abc import Set
from functools import lru_cache

import regex

from unbarb.read.english import MARKER_WORDS, vocabulary
from unbarb.read.identifier import identifier
from unbarb.read.passage import Passage

_SHORT = 4  # Words.
_MAX_ENGLISH = 0.03
# The probability that the likeliest other language needs.
_BESIDE_FOREIGN, _ALONE, _AGAINST_EVIDENCE = 0.1, 0.19, 0.5

_WORD = regex.compile(r"(?<![\w*])\p{L}{2,}+(?:'\p{L}++)?(?![\w*])")
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")
_LATIN = regex.compile(r"\p{Latin}")
_ACCENT = regex.compile(r"\p{Mn}")
_TELLING = regex.compile(r".{4,}|[^aeiouy]{3}")
_LAUGHTER = regex.compile(r"a*(?:[hj]+[ae]+){2,}[hj]*")


def are_english(sentences: list[str]) -> list[bool]:
    """Each sentence is decided alone if it can be, and else by the two before and the next."""
    alone = [_decide_alone(sentence) for sentence in sentences]
    if None not in alone:
        return [bool(verdict) for verdict in alone]
    verdicts = []
    for index, (sentence, verdict) in enumerate(zip(sentences, alone, strict=True)):
        if verdict is None:
            nearby = set(alone[max(index - 2, 0) : index + 2]) - {None}
            verdict = _decide_short(sentence, nearby)
        verdicts.append(verdict)
    return verdicts


def likeliest_language(text: str) -> str:
    """Its ISO 639 code, or "und" for one that is not in the Latin script."""
    latin = len(_LATIN.findall(text)) > len(_OTHER_SCRIPT.findall(text))
    return next(code for code, _ in identifier().rank(text) if code != "en") if latin else "und"


def leans_on_neighbours(passage: Passage) -> bool:
    sentence = passage.text
    for start, end in reversed(passage.stand_ins):
        sentence = f"{sentence[:start]} {sentence[end:]}"
    if _decide_alone(sentence) is not None:
        return False
    return len({_decide_short(sentence, nearby) for nearby in (set(), {True}, {False})}) > 1


def _decide_alone(sentence: str) -> bool | None:
    if sentence.isascii():
        spaced = sentence.lower().split()
        if 5 * sum(map(MARKER_WORDS.__contains__, spaced)) > len(spaced):
            return True
    words = _words(sentence)
    known = [word for word in words if word in vocabulary()]
    if not sentence.isascii() and (others := len(_OTHER_SCRIPT.findall(sentence))) > 1:
        if others > len(_LATIN.findall(sentence)):
            return len(known) > 1 and not MARKER_WORDS.isdisjoint(known)
        if not known:
            return False
    if len(known) == len(words) or 5 * sum(word in MARKER_WORDS for word in known) > len(words):
        return True
    if len(words) <= _SHORT:
        return None
    if sum(map(len, known)) >= 0.6 * sum(map(len, words)):
        return True
    return not _is_foreign(sentence, _AGAINST_EVIDENCE if _has_evidence(words) else _ALONE)


def _decide_short(sentence: str, neighbours: Set[bool | None]) -> bool:
    """`neighbours` has True if one of them is English, and False if one is not."""
    if neighbours == {False}:
        return not _is_foreign(sentence, _BESIDE_FOREIGN)
    words = _words(sentence)
    known = [word for word in words if word in vocabulary()]
    # Names, titles and signatures are capitalised, and are in no language.
    named = sum(word[0].isupper() for word in sentence.split()) > 2 and not sentence.isupper()
    if named or len(set(words)) < 2 or sum(map(len, known)) >= 0.6 * sum(map(len, words)):
        return True
    evidence = _has_evidence(words)
    if evidence and sentence.isascii() and 2 * len(known) >= len(words):
        return True
    doubted = neighbours == {True} or evidence
    return not _is_foreign(sentence, _AGAINST_EVIDENCE if doubted else _ALONE)


def _words(sentence: str) -> list[str]:
    """Without accents, which are a cheap disguise."""
    if not sentence.isascii():
        sentence = _ACCENT.sub("", unicodedata.normalize("NFD", sentence.replace("’", "'")))
    return [word for word in _WORD.findall(sentence.lower()) if not _LAUGHTER.fullmatch(word)]


def _has_evidence(words: list[str]) -> bool:
    """Short words are in every language, unless they are abbreviations such as "smh"."""
    return any(word in vocabulary() and _TELLING.fullmatch(word) for word in words)


def _is_foreign(sentence: str, needed: float) -> bool:
    best, english = _probabilities(sentence)
    return best >= needed and english < _MAX_ENGLISH


@lru_cache(maxsize=1024)
def _probabilities(sentence: str) -> tuple[float, float]:
    """Of the likeliest language, and of English."""
    ranking = identifier().rank(sentence)
    return ranking[0][1], dict(ranking)["en"]
