"""Text in, numbers out, with a BERT model: a classifier's logits, or sentence embeddings."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from unbarb.errors import ModelError
from unbarb.runtime.engine import Batch, Engine, Hardware
from unbarb.runtime.workers import spread

_BATCH_TOKENS = 256


class Encoder(Engine):
    def __init__(
        self, model: str | os.PathLike[str], hardware: Hardware, folder: Path | None = None
    ) -> None:
        super().__init__(model, hardware, folder)
        if "start" in self.settings:
            raise ModelError(f"'{model}' is a generator, where a BERT encoder is needed.")

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each of one or more texts. It reads as much of each as the model takes."""
        return np.stack(self._outputs([self.tokenise(text)[: self.max_tokens] for text in texts]))

    def token_logits(self, rows: Sequence[list[int]]) -> list[np.ndarray]:
        """A tagger's, with a row for each token."""
        return [output[: len(row)] for row, output in zip(rows, self._outputs(rows), strict=True)]

    def _outputs(self, tokens: Sequence[list[int]]) -> list[np.ndarray]:
        batches = list(self.batches(tokens, _BATCH_TOKENS))
        rows: dict[int, np.ndarray] = {}
        for batch, output in zip(batches, spread(self._run, batches, self.workers), strict=True):
            rows.update(zip(batch.indices, output, strict=True))
        return [rows[index] for index in range(len(tokens))]

    def probabilities(self, texts: Sequence[str], *, calibrated: bool = True) -> np.ndarray:
        """A classifier's, with a column for each label."""
        logits = self.encode(texts).astype(np.float64)
        if not self.metadata.multi_label:
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            return np.asarray(odds / odds.sum(axis=1, keepdims=True))
        slope, intercept = np.array((calibrated and self.metadata.calibration) or [[1.0, 0.0]]).T
        return np.asarray(np.exp(-np.logaddexp(0, -(slope * logits + intercept))))

    def _run(self, batch: Batch) -> np.ndarray:
        [output] = self.encoder.run(None, {"tokens": batch.tokens, "real": batch.real})
        return np.asarray(output)
