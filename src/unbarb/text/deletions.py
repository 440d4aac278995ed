"""Rude words that can simply be taken out."""

from collections.abc import Collection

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

    start = 0
    for index in range(len(words)):
        if passage.pauses_before(index + 1):
            aside = readings[start : index + 1]
            at_edge = start == 0 or index + 1 == len(words)
            rude = [reading for reading in aside if reading not in _ADDRESS]
            if rude and SUSPECT.issuperset(rude) and (at_edge or INSULTS.intersection(rude)):
                gone.update(range(start, index + 1))
            start = index + 1

    return tuple(deleting(passage, gone))
