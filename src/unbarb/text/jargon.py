"""Technical uses of violent and rude words that the detector mistakes."""

from collections.abc import Sequence
from dataclasses import replace

from unbarb.text.lexicon import LISTS
from unbarb.text.sentences import Passage

_CUES = frozenset(LISTS["computing"])
_PROCESSES = ("it", "worker", "workers")
_MODIFIERS = {"the", "that", "this", "a", "any", "all", "each", "old", *_CUES}
_IDIOM = ["garbage", "in", "garbage", "out"]


def read_jargon(sentence: Passage) -> Passage:
    """The sentence with "kill the stuck worker" read as "stop the stuck worker", and so on."""
    words = list(sentence.words)
    readings = [word.reading for word in words]
    computing = not _CUES.isdisjoint(readings)
    for index, reading in enumerate(readings):
        if reading == "kill" and computing and _is_process(readings[index + 1 : index + 5]):
            words[index] = replace(words[index], reading="stop", protected=True)
        elif readings[index : index + len(_IDIOM)] == _IDIOM:
            for place in (index, index + 2):
                words[place] = replace(words[place], reading="data", protected=True)
    return replace(sentence, words=tuple(words))


def _is_process(following: Sequence[str]) -> bool:
    return next((word for word in following if word not in _MODIFIERS), "") in _PROCESSES
