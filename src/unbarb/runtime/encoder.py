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
        """One row for each of one or more texts."""
        batches = list(self.batches([self.tokenise(text) for text in texts], _BATCH_TOKENS))
        rows: dict[int, np.ndarray] = {}
        for batch, output in zip(batches, spread(self._run, batches, self.workers), strict=True):
            rows.update(zip(batch.indices, output, strict=True))
        return np.stack([rows[index] for index in range(len(texts))])

    def _run(self, batch: Batch) -> np.ndarray:
        [output] = self.encoder.run(None, {"tokens": batch.tokens, "real": batch.real})
        return np.asarray(output)
