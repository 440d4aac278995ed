"""Turn changes of words into edits of the source, so that every other character survives."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import regex

from unbarb.text.changes import Change
from unbarb.text.lexicon import ENGLISH, FUNCTION
from unbarb.text.sentences import Passage
from unbarb.text.spans import Edit

_SEPARATORS = " \t\xa0,;:.!?…-–—"
_PAIRS = ('""', "''", "()", "[]", "“”", "‘’", "**", "__", "~~")
_VOWEL_SOUND = regex.compile(
    r"(?!eu|one$|once|u[bcfkrst][aeiou]|uni(?![mnd]))[aeiou]|hour|hon[eo][sru]|heir"
)
_SPARE = regex.compile(rf"""[{regex.escape(_SEPARATORS)}'’/&]|"[^"]*"|“[^”]*”|\([^()]*\)""")


def to_edits(passage: Passage, changes: Iterable[Change]) -> list[Edit]:
    """Edits in order that do not overlap."""
    edits: list[Edit] = []
    for change in _with_articles(passage, list(changes)):
        for edit in _marked(passage, change):
            start = max(edit.start, edits[-1].end) if edits else edit.start
            edits.append(replace(edit, start=start, end=max(start, edit.end)))
    return edits


def _marked(passage: Passage, change: Change) -> Iterator[Edit]:
    if change.before:
        place = passage.words[change.first - 1].end
        yield Edit(place, place, change.before)
    for run in _runs(passage, change):
        yield from _replacement(passage, run) if run.text else _deletion(passage, run)
    if change.after:
        place = passage.words[change.last - 1].end
        yield Edit(place, place, change.after)


def _with_articles(passage: Passage, changes: list[Change]) -> Iterator[Change]:
    """Add the change between "a" and "an" that a change of the next word calls for."""
    words, done = passage.words, 0
    for change in changes:
        following = change.added + [word.reading for word in words[change.last : change.last + 1]]
        if done < change.first and following and words[change.first - 1].reading in ("a", "an"):
            article = "an" if _VOWEL_SOUND.match(following[0]) else "a"
            nearby = words[change.first - 1 : change.last + 1]
            spellings = [passage.spelling(word) for word in nearby]
            # "Plan A" has no article, and "a URL" is right.
            lettered = (spellings[0] == "A" and change.first > 1) or spellings[-1].isupper()
            plain = following[0].isalpha() and (passage.shouted or not lettered)
            if plain and article != nearby[0].reading:
                yield Change(change.first - 1, change.first, article)
        yield change
        done = change.last


def _runs(passage: Passage, change: Change) -> Iterator[Change]:
    """Cut a change wherever emoji, markup or a line end lies between its words."""
    words = change.removed(passage)
    gaps = [passage.text[one.end : other.start] for one, other in pairwise(words)]
    first, text = change.first, change.text
    if regex.search(r"[^\p{P} ]", "".join(gaps)) or _SPARE.sub("", "".join(gaps)):
        for index, gap in enumerate(gaps, change.first + 1):
            if gap.strip(_SEPARATORS + "'’"):
                yield Change(first, index, text)
                first, text = index, ""
    yield Change(first, change.last, text)


def _replacement(passage: Passage, change: Change) -> Iterator[Edit]:
    words = passage.words
    text = regex.sub(r"\bi\b", "I", " ".join(change.text.lower().split()))
    shouted = passage.shouted
    opening = change.first == 0 and _is_capitalised(passage, 0)
    if shouted:
        text = text.upper()
    elif opening and (words[0].reading.split("'")[0] != "i" or text[0] != "I"):
        text = text[0].upper() + text[1:]

    if change.first < change.last:
        yield Edit(words[change.first].start, _end_of(passage, change.last - 1), text)
    elif change.first:
        yield Edit(words[change.first - 1].end, words[change.first - 1].end, f" {text}")
    else:
        word = words[0]
        common = word.reading in ENGLISH | FUNCTION and word.reading.split("'")[0] != "i"
        if opening and common and not shouted and not word.protected:
            yield Edit(word.start, word.start + 1, f"{text} {passage.text[word.start].lower()}")
        else:
            yield Edit(word.start, word.start, f"{text} ")


def _deletion(passage: Passage, change: Change) -> Iterator[Edit]:
    """Take the words, and the spaces and punctuation on whichever side is no longer needed."""
    text, words = passage.text, passage.words
    start, end = words[change.first].start, _end_of(passage, change.last - 1)
    following = words[change.last] if change.last < len(words) else None
    low = words[change.first - 1].end if change.first else passage.start
    high = following.start if following else passage.end
    while low < start and end < high and text[start - 1] + text[end] in _PAIRS:
        start, end = start - 1, end + 1
    left = low + len(text[low:start].rstrip(_SEPARATORS))
    right = high - len(text[end:high].lstrip(_SEPARATORS))
    if (right < high or following) and (space := regex.search(r"(?r)\s", text[end:right])):
        right = end + space.end()  # Marks that lead into what follows are its own: "-5", ":)".
    before, after = text[left:start], text[end:right]

    ends_sentence = not following and (right < high or not after.endswith(" "))
    opens = not before or change.first == 0 or bool(regex.search(r"[.!?…]", before))
    if opens and not ends_sentence:
        yield Edit(start, right, "")
        if following and _is_capitalised(passage, change.first) and (change.first == 0 or before):
            free = not following.protected and text[following.start - 1] not in "-./"
            if free and passage.spelling(following).islower():
                yield Edit(following.start, following.start + 1, text[following.start].upper())
    elif opens and before.strip():
        yield Edit(left + len(before.rstrip()), right, "")
    elif after != "-" and (ends_sentence or after.strip() or not after or before == "-"):
        yield Edit(left, end, "")
    else:
        yield Edit(start, right, "")


def _end_of(passage: Passage, index: int) -> int:
    """The end of a word, with the apostrophe of a dropped g."""
    word = passage.words[index]
    dropped_g = word.reading.endswith("kin") and passage.text[word.end : word.end + 1] in ("'", "’")
    return min(word.end + dropped_g, passage.end)


def _is_capitalised(passage: Passage, index: int) -> bool:
    return passage.text[passage.words[index].start].isupper()
