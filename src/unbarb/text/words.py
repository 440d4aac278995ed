"""Cut a text into words, and put them together as the plain text that the models read."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from unbarb.text import disguises
from unbarb.text.lexicon import LISTS, NAMES, SLURS, SUSPECT
from unbarb.text.spans import Word, blank_out

NAME_READING = "sam"

# A longer run of letters counts as several words, which bounds what a model is given.
_WORD = regex.compile(
    r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|\p{Cf}{1,20}(?=\p{L})|(?<=\p{L})['’](?=\p{L})"
    r"|(?<=\d)[.,:](?=\d)){0,39}"
)
_NOT_PUNCTUATION = regex.compile(r"""[^ .,!?;:'"()%$&/#+=-]+""")
_TYPOGRAPHY = str.maketrans(
    {"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "—": " - ", "–": "-"}
)
_BEFORE_A_NOUN = frozenset(LISTS["before_a_noun"])


def find_words(text: str, protected: list[Word]) -> list[Word]:
    """Every word of `text` in order, with disguises undone and `protected` spans as stand-ins."""
    words = [word for word in protected if word.reading]
    rest = blank_out(text, protected, "\0")
    for finder in (disguises.find_emoji, disguises.find_spaced, disguises.find_misspelled):
        found = finder(rest)
        words += found
        rest = blank_out(rest, found, "\0")
    words += ordinary_words(rest)
    words.sort()
    return [
        replace(word, reading=NAME_READING, protected=True)
        if _is_name(text, words, index)
        else word
        for index, word in enumerate(words)
    ]


def ordinary_words(text: str) -> list[Word]:
    return [
        Word(match.start(), match.end(), disguises.unstretch(disguises.fold(match[0])))
        for match in _WORD.finditer(text)
    ]


def plain_text(text: str, words: Sequence[Word], end: int, *, cased: bool = False) -> str:
    """The readings of `words`, with a little of the punctuation between them and up to `end`."""
    parts = []
    for word, following in pairwise([*words, Word(end, end, "")]):
        original = text[word.start : word.end]
        keep_case = cased and disguises.fold(original) == word.reading
        parts += [original if keep_case else word.reading, _gap(text[word.end : following.start])]
    return "".join(parts).strip()


def _gap(gap: str) -> str:
    if gap == " ":
        return gap
    marks = " ".join(_NOT_PUNCTUATION.sub(" ", gap.translate(_TYPOGRAPHY)).join("^$").split())
    marks = regex.sub(r"([!?])[!?]+|(\.\.\.)\.+", r"\1\2", marks[1:-1])
    return str(marks[:4] + " " if len(marks) > 5 else marks or " ")


def _is_name(text: str, words: Sequence[Word], index: int) -> bool:
    """Whether a rude word is used as a name: capitalised, and not where a common noun would be."""

    def title(word: Word) -> bool:
        return word.end - word.start > 1 and text[word.start : word.end].istitle()

    word = words[index]
    if word.reading.removesuffix("'s") not in NAMES or not title(word):
        return False
    before = words[index - 1] if index else None
    if before and text[before.end : word.start].strip():
        if regex.fullmatch(r"\p{Lu}\. ", text[before.start : word.start]) and index > 1:
            return True  # After an initial.
        before = None
    after = words[index + 1] if index + 1 < len(words) else None
    if before and (before.reading in _BEFORE_A_NOUN or before.reading in SUSPECT):
        return False
    named = after is not None and text[word.end : after.start] == " " and title(after)
    named = named and not (after and after.reading in SUSPECT - NAMES)
    if word.reading in SLURS:
        return bool(before and index > 1 and title(before))
    if before:
        return word.reading != "hell" or (index > 1 and title(before))
    return named or word.reading.endswith("'s") or bool(after and says_what_a_name_did(after))


def says_what_a_name_did(word: Word) -> bool:
    return word.reading in LISTS["after_a_name"] or word.reading.endswith("ed")
