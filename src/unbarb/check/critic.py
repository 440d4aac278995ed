"""The shipped critic: an encoder that reads a candidate beside what it changes."""

import re
from pathlib import Path

from rapidfuzz.distance import Indel

from unbarb.detect.classifier import model_input as with_emoji_named
from unbarb.errors import ModelError
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.stages import SENDABLE, Verdict

_TOKEN = re.compile(r"\w+(?:['*]+\w+)*|\S")
_BRACKETS = str.maketrans({"[": "(", "{": "(", "]": ")", "}": ")", "|": "/", "’": "'"})
_NEIGHBOURS = 2


class ClassifierCritic:
    def __init__(self, model: str | Path, hardware: Hardware) -> None:
        self.encoder = Encoder(model, hardware)
        if SENDABLE not in self.encoder.metadata.labels:
            raise ModelError(f"'{model}' is no critic: its unbarb.json has no label '{SENDABLE}'.")

    def __call__(self, pairs: list[tuple[str, str]]) -> list[Verdict]:
        verdicts = []
        for row in self.encoder.probabilities([model_input(*pair) for pair in pairs]).tolist():
            faults = dict(zip(self.encoder.metadata.labels, row, strict=True))
            sendable = round(faults.pop(SENDABLE), 4)
            verdicts.append(Verdict(sendable, max(faults, key=faults.__getitem__, default="")))
        return verdicts


def model_input(source: str, candidate: str) -> str:
    """The candidate with its new words in braces, then the source's lost words in brackets.

    As in "who { took } it ? | who [ the hell nicked ] it ?". Of the rest of the source, only the
    changes' neighbours are repeated. A small model would spend itself on finding the differences.
    """
    old, new = (_TOKEN.findall(text.lower().translate(_BRACKETS)) for text in (source, candidate))
    kept, blocks = [], Indel.opcodes(old, new).as_matching_blocks()
    for first, second, size in blocks:
        kept += [(first + step, second + step) for step in range(size)]
    before: list[str] = []
    after, changed, i, j = [], [], 0, 0
    for next_i, next_j in [*kept, (len(old), len(new))]:
        if (i, j) != (next_i, next_j):
            changed.append(len(before))
            before.append(" ".join(["[", *old[i:next_i], "]"]))
            after += ["{", *new[j:next_j], "}"] if j < next_j else []
        before += old[next_i : next_i + 1]
        after += new[next_j : next_j + 1]
        i, j = next_i + 1, next_j + 1
    near = {place + step for place in changed for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    lost = [token for place, token in enumerate(before) if place in near]
    return with_emoji_named(" ".join([*after, "|", *lost]))
