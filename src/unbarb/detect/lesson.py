"""What a detector was taught: a linear correction of each category's logit. It holds no text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from unbarb.errors import ModelError
from unbarb.runtime.metadata import read_json

FILE_NAME, _WEIGHTS = "taught.json", "taught.safetensors"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Lesson:
    """Each has a column for each of the detector's labels.

    `state` weighs a sentence's `features`. `tokens` has a row for each of the vocabulary's.
    """

    state: np.ndarray
    tokens: np.ndarray
    bias: np.ndarray

    def correction(self, states: np.ndarray, rows: Sequence[list[int]]) -> np.ndarray:
        """Sentence by sentence, so that none depends on its batch."""
        return np.array(
            [
                (features[:, None] * self.state).sum(axis=0)
                + self.tokens[ids].sum(axis=0) * share
                + self.bias
                for features, (ids, share) in zip(dense(states, rows), map(bag, rows), strict=True)
            ]
        )

    def write(self, folder: Path, notes: dict[str, Any]) -> None:
        arrays = {name: np.ascontiguousarray(a, np.float32) for name, a in vars(self).items()}
        (folder / _WEIGHTS).write_bytes(save(arrays))
        text = json.dumps({"format_version": FORMAT_VERSION, **notes}, indent=2)
        (folder / FILE_NAME).write_text(f"{text}\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Lesson | None":
        if not ((folder / FILE_NAME).exists() or (folder / _WEIGHTS).exists()):
            return None
        if (version := read_json(folder / FILE_NAME).get("format_version")) != FORMAT_VERSION:
            raise ModelError(
                f"{folder / FILE_NAME} has format version {version}, and this unbarb reads version "
                f"{FORMAT_VERSION}. Upgrade unbarb."
            )
        try:
            return cls(**load_file(folder / _WEIGHTS))
        except (OSError, SafetensorError, TypeError) as error:
            raise ModelError(f"Cannot read {folder / _WEIGHTS}: {error}") from error


def dense(states: np.ndarray, rows: Sequence[list[int]]) -> np.ndarray:
    """The first token's state, and the mean of all the tokens'."""
    first, total = np.split(states.astype(np.float64), 2, axis=1)
    return np.hstack([first, total / np.array([[len(row)] for row in rows])])


def bag(row: list[int]) -> tuple[list[int], float]:
    """A sentence's distinct tokens, and the weight of each."""
    ids = sorted(set(row[1:-1]))
    return ids, max(len(ids), 1) ** -0.5
