"""Text in, numbers out, with a BERT model: a classifier's logits, or sentence embeddings."""

import os
from collections.abc import Sequence

import numpy as np

from unbarb.errors import ModelError
from unbarb.runtime.engine import Batch, Engine, Hardware
from unbarb.runtime.workers import spread

_BATCH_TOKENS = 256


class Encoder(Engine):
    def __init__(self, model: str | os.PathLike[str], hardware: Hardware) -> None:
        super().__init__(model, hardware)
        if "start" in self.settings:
            raise ModelError(f"'{model}' is a generator, where a BERT encoder is needed.")

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each of one or more texts. It reads as much of each as the model takes."""
        tokens = [self.tokenise(text)[: self.max_tokens] for text in texts]
        batches = list(self.batches(tokens, _BATCH_TOKENS))
        rows: dict[int, np.ndarray] = {}
        for batch, output in zip(batches, spread(self._run, batches, self.workers), strict=True):
            rows.update(zip(batch.indices, output, strict=True))
        return np.stack([rows[index] for index in range(len(texts))])

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """A classifier's, with a column for each label."""
        logits = self.encode(texts).astype(np.float64)
        if not self.metadata.multi_label:
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            return np.asarray(odds / odds.sum(axis=1, keepdims=True))
        slope, intercept = np.array(self.metadata.calibration or [[1.0, 0.0]]).T
        return np.asarray(np.exp(-np.logaddexp(0, -(slope * logits + intercept))))

    def _run(self, batch: Batch) -> np.ndarray:
        [output] = self.encoder.run(None, {"tokens": batch.tokens, "real": batch.real})
        return np.asarray(output)
