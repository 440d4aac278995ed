"""A rewrite as runs of words that give way to phrases, and back again."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from unbarb.write.typing_style import is_shouted

_WORD = re.compile(r"\w+(?:['’*]+\w+)*|\.{2,}|\S")
_CLOSING = tuple(".,;:!?")

Words = Sequence[re.Match[str]]


class Change(NamedTuple):
    """`phrase` takes the place of `words[first:end]`. Either may be empty."""

    first: int
    end: int
    phrase: str


def words_of(text: str) -> Words:
    """A mark counts as a word."""
    return list(_WORD.finditer(text))


def changes_between(source: str, rewrite: str) -> list[Change]:
    """Phrases have no capitals that are owed to their place or to shouting."""
    old, new = words_of(source), words_of(rewrite)
    keys = ([word[0].lower().replace("’", "'") for word in words] for words in (old, new))
    kept = [
        (first + step, second + step)
        for first, second, size in Indel.opcodes(*keys).as_matching_blocks()
        for step in range(size)
        if second + step == 0 or old[first + step][0][0] == new[second + step][0][0]
    ]
    changes, i, j = [], 0, 0
    for next_i, next_j in [*kept, (len(old), len(new))]:
        if (i, j) != (next_i, next_j):
            phrase = rewrite[new[j].start() : new[next_j - 1].end()] if j < next_j else ""
            if j == 0 or phrase.isupper() or rewrite.islower():
                phrase = re.sub(r"\bi\b", "I", phrase.lower())
            changes.append(Change(i, next_i, phrase.replace("’", "'")))
        i, j = next_i + 1, next_j + 1
    return changes


def changed(source: str, words: Words, changes: Sequence[Change]) -> str:
    """`source` with `changes`, which are in order, typed as the rest of it is."""
    opening = next((word for word in words if word[0][0].isalpha()), None)
    text, done = "", 0
    for first, end, phrase in changes:
        start = words[first].start() if first < len(words) else len(source)
        text = _joined(text, source[done:start])
        done = words[end - 1].end() if first < end else start
        spaced, following = text[-1:] in ("", " "), source[done : done + 1]
        if phrase:
            text = text.rstrip(" ") if phrase[0] in _CLOSING else text
            text = _joined(text, _typed(phrase, source)) + " " * (first == end and spaced)
        elif following == " " and (spaced or source[start : start + 1].isalnum()):
            done += 1  # A word leaves with the space after it, as it must after a bracket.
        elif not following.isalnum():
            text = text.rstrip(" ")
    text = _joined(text, source[done:]).strip()
    if opening and opening[0][0].isupper() and text.startswith(source[: opening.start()]):
        before, rest = text[: opening.start()], text[opening.start() :]
        return before + rest[0].upper() + rest[1:] if rest.partition(" ")[0].islower() else text
    return text


def _typed(phrase: str, source: str) -> str:
    if is_shouted(source):
        return phrase.upper()
    phrase = phrase.replace("'", "’") if "’" in source else phrase
    return phrase.lower() if source.islower() else phrase


def _joined(left: str, right: str) -> str:
    """With a space where two words would run together."""
    meet = right[:1].isalnum() and (left[-1:].isalnum() or left.endswith(_CLOSING))
    return f"{left} {right}" if meet else left + right
