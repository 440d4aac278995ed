"""A detector made of a trained encoder, such as the shipped one."""

import unicodedata
from pathlib import Path

import numpy as np
import regex

from unbarb.detect.lesson import Lesson
from unbarb.errors import ModelError
from unbarb.runtime.encoder import Encoder, sigmoid
from unbarb.runtime.engine import Hardware
from unbarb.stages import CATEGORIES

_EMOJI = regex.compile(r"(\p{Extended_Pictographic})(?:[\p{Emoji_Modifier}\ufe0f\u200d ]*\1)*")
_EMOJI_PARTS = regex.compile(r"[\p{Emoji_Modifier}\ufe0f\u200d]")
# A classifier with one label for all of toxicity has it read as the commonest kind.
_OTHER_NAMES = {"toxic": "insult"}


class ClassifierDetector:
    takes_context = False

    def __init__(self, model: str | Path, hardware: Hardware) -> None:
        self.encoder = Encoder(model, hardware)
        self._lesson = Lesson.read(Path(model).expanduser())
        labels = self.encoder.metadata.labels
        names = [name if "insult" in labels else _OTHER_NAMES.get(name, name) for name in labels]
        self._columns = {name: names.index(name) for name in CATEGORIES if name in names}
        if not self._columns:
            raise ModelError(
                f"'{model}' is no detector. Its unbarb.json must have the label 'toxic', or some "
                f"of these: {', '.join(CATEGORIES)}."
            )

    def __call__(self, sentences: list[str]) -> list[dict[str, float]]:
        rows = self._probabilities(list(map(model_input, sentences)))
        return [
            {name: row[column] for name, column in self._columns.items()}
            for row in np.round(rows, 4).tolist()
        ]

    def _probabilities(self, texts: list[str]) -> np.ndarray:
        if not self._lesson:
            return self.encoder.probabilities(texts)
        logits, states = self.encoder.logits_and_states(rows := self.encoder.rows(texts))
        return sigmoid(self.encoder.calibrated(logits) + self._lesson.correction(states, rows))


def model_input(sentence: str) -> str:
    """With Unicode's name for each emoji, since BERT's vocabulary has none of them."""
    if sentence.isascii():
        return sentence
    named = _EMOJI.sub(lambda match: f" :{unicodedata.name(match[1], '').lower()}: ", sentence)
    return str(_EMOJI_PARTS.sub("", named))
