"""Rude words that can simply be taken out."""

from collections.abc import Collection, Iterator

from unbarb.text.changes import Change, deleting
from unbarb.text.lexicon import INSULTS, INTENSIFIERS, LISTS, SUSPECT
from unbarb.text.sentences import Passage
from unbarb.text.spans import Word

_QUESTIONS = ("what", "why", "who", "how", "where", "when", "whatever", "whoever")
_ADDRESS = ("you", "ya", "u", "oh", "holy", "god", "it")


def safe_deletions(passage: Passage, also: Collection[Word] = ()) -> tuple[Change, ...]:
    """Delete intensifiers, "the hell" in a question, rude emoji, and asides like ", you fool"."""
    words = passage.words
    readings = [word.reading for word in words]
    gone = {index for index, word in enumerate(words) if word in also}
    for index, word in enumerate(words):
        emoji = word.reading in SUSPECT and passage.is_emoji(word)
        modifies = (
            not passage.pauses_before(index + 1) and readings[index + 1] not in LISTS["objects"]
        )
        if emoji or (word.reading in INTENSIFIERS and modifies):
            gone.add(index)
        elif readings[index + 1 : index + 3] in (["the", "hell"], ["the", "fuck"]):
            gone.update((index + 1, index + 2) if word.reading in _QUESTIONS else ())
    return tuple(deleting(passage, gone.union(*_rude_asides(passage))))


def without_address(passage: Passage, changes: list[Change]) -> list[Change]:
    """`changes`, with a form of address such as ", you fool" deleted and not reworded.

    It makes no claim, so ", you are mistaken" would add one.
    """
    words = passage.words
    gone = {
        index
        for aside in _rude_asides(passage)
        if len(aside) < len(words) and any(words[i].reading in INSULTS for i in aside)
        for index in aside
    }
    others = [c for c in changes if not gone.issuperset(range(c.first, max(c.last, c.first + 1)))]
    # A change that runs from the address into the sentence cannot be taken apart.
    if any(gone.intersection(range(c.first, c.last)) for c in others):
        return changes
    return sorted(others + deleting(passage, gone))


def _rude_asides(passage: Passage) -> Iterator[range]:
    readings, start = [word.reading for word in passage.words], 0
    for end in range(1, len(readings) + 1):
        if passage.pauses_before(end):
            at_edge = start == 0 or end == len(readings)
            rude = [reading for reading in readings[start:end] if reading not in _ADDRESS]
            if rude and SUSPECT.issuperset(rude) and (at_edge or INSULTS.intersection(rude)):
                yield range(start, end)
            start = end
