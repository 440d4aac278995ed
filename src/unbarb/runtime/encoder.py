"""Text in, numbers out, with a BERT model: a classifier's logits, or sentence embeddings."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from unbarb.errors import ModelError
from unbarb.runtime.engine import Batch, Engine, Hardware
from unbarb.runtime.workers import spread

_FEW_TOKENS = 64
_BATCH_TOKENS = 128  # More would not fit in a core's cache.


class Encoder(Engine):
    def __init__(
        self, model: str | os.PathLike[str], hardware: Hardware, folder: Path | None = None
    ) -> None:
        super().__init__(model, hardware, folder)
        if "start" in self.settings:
            raise ModelError(f"'{model}' is a generator, where a BERT encoder is needed.")

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each of one or more texts. It reads as much of each as the model takes."""
        return np.stack(self._outputs(self.rows(texts), 1))

    def rows(self, texts: Sequence[str]) -> list[list[int]]:
        return [self.tokenise(text)[: self.max_tokens] for text in texts]

    def token_logits(self, rows: Sequence[list[int]]) -> list[np.ndarray]:
        """A tagger's, with a row for each token."""
        outputs = self._outputs(rows, 1)
        return [output[: len(row)] for row, output in zip(rows, outputs, strict=True)]

    def logits_and_states(self, rows: Sequence[list[int]]) -> list[np.ndarray]:
        """A classifier's."""
        return np.split(np.stack(self._outputs(rows, 2)), [len(self.metadata.labels)], axis=1)

    def probabilities(self, texts: Sequence[str], *, calibrated: bool = True) -> np.ndarray:
        """A classifier's, with a column for each label."""
        logits = self.encode(texts).astype(np.float64)
        if not self.metadata.multi_label:
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            return np.asarray(odds / odds.sum(axis=1, keepdims=True))
        return sigmoid(self.calibrated(logits) if calibrated else logits)

    def calibrated(self, logits: np.ndarray) -> np.ndarray:
        slope, intercept = np.array(self.metadata.calibration or [[1.0, 0.0]]).T
        return np.asarray(slope * logits + intercept)

    def _outputs(self, tokens: Sequence[list[int]], count: int) -> list[np.ndarray]:
        """The graph's first `count` outputs, side by side."""

        def run(batch: Batch) -> np.ndarray:
            outputs = self.encoder.run(None, {"tokens": batch.tokens, "real": batch.real})
            return np.asarray(outputs[0]) if count == 1 else np.hstack(outputs[:count])

        batches = list(self.batches(tokens, _BATCH_TOKENS))
        # Starting a thread takes as long as a short sentence does.
        workers = self.workers if sum(map(len, tokens)) > _FEW_TOKENS else 1
        rows: dict[int, np.ndarray] = {}
        for batch, output in zip(batches, spread(run, batches, workers), strict=True):
            rows.update(zip(batch.indices, output, strict=True))
        return [rows[index] for index in range(len(tokens))]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))
