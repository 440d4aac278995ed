"""A batch in the middle of decoding."""

import numpy as np
from onnxruntime import InferenceSession

from unbarb.runtime.engine import Batch


class Decoder:
    """Holds the encoded sources and the key-value cache. One thread uses it, for one batch."""

    def __init__(self, encoder: InferenceSession, decoder: InferenceSession, batch: Batch) -> None:
        names = [output.name for output in encoder.get_outputs()]
        cross = encoder.run(names, {"tokens": batch.tokens, "real": batch.real})
        self._session = decoder
        self._source = {"real": batch.real, **dict(zip(names, cross, strict=True))}
        self._past = {
            item.name: np.zeros((len(batch.tokens), item.shape[1], 0, item.shape[3]), np.float32)
            for item in decoder.get_inputs()
            if item.name.startswith("past")
        }
        self._outputs = ["logits", *(name.replace("past", "present") for name in self._past)]

    def step(self, tokens: np.ndarray, wanted: int = 1) -> np.ndarray:
        """Feed [rows, n] new tokens. Returns the logits after each of the last `wanted`."""
        feed = {"tokens": tokens, "wanted": np.array([wanted]), **self._source, **self._past}
        logits, *present = self._session.run(self._outputs, feed)
        self._past = dict(zip(self._past, present, strict=True))
        return np.asarray(logits)

    def select(self, rows: np.ndarray) -> None:
        """Go on with these rows, in this order. A row may be named more than once."""
        self._source = {name: array[rows] for name, array in self._source.items()}
        self._past = {name: array[rows] for name, array in self._past.items()}

    def cut_back(self, length: int) -> None:
        """Forget every token after the first `length`."""
        self._past = {name: array[:, :, :length] for name, array in self._past.items()}
