"""A batch in the middle of decoding."""

from collections.abc import Sequence

import numpy as np
from onnxruntime import InferenceSession


class Decoder:
    """Holds the encoded sources and the key-value cache. One thread uses it, for one batch.

    `source` is the graph's inputs that stay the same from step to step. `bias` joins the logits.
    """

    def __init__(
        self,
        session: InferenceSession,
        source: dict[str, np.ndarray],
        short_list: np.ndarray,
        bias: np.ndarray | None = None,
    ) -> None:
        self._session, self._source, self._listed = session, source, short_list
        self._bias = bias
        rows = len(source["real"])
        self._past = {
            item.name: np.zeros((rows, item.shape[1], 0, item.shape[3]), np.float32)
            for item in session.get_inputs()
            if item.name.startswith("past")
        }
        self._outputs = ["logits", *(name.replace("past", "present") for name in self._past)]

    @property
    def length(self) -> int:
        """How many tokens the cache holds."""
        return int(next(iter(self._past.values())).shape[2])

    def step(self, tokens: np.ndarray, wanted: int = 1) -> np.ndarray:
        """Feed [rows, n] new tokens. Returns the logits after each of the last `wanted`."""
        feed = {"tokens": tokens, "wanted": np.array([wanted]), **self._source, **self._past}
        logits, *present = self._session.run(self._outputs, feed)
        self._past = dict(zip(self._past, present, strict=True))
        if self._bias is not None:
            logits[..., : len(self._bias)] += self._bias
        return np.asarray(logits)

    def tokens(self, columns: np.ndarray) -> np.ndarray:
        """The tokens that [rows, n] columns of the logits stand for."""
        if not (count := len(self._listed)):
            return columns
        extra = np.take_along_axis(self._source["extra"], np.maximum(columns - count, 0), axis=1)
        return np.where(columns < count, self._listed[np.minimum(columns, count - 1)], extra)

    def columns(self, tokens: Sequence[int]) -> list[int | None]:
        """Where a lone source's logits have each token, if they have it."""
        if not len(self._listed):
            return list(tokens)
        every = np.concatenate([self._listed, self._source["extra"][0]])
        return [next(iter(np.flatnonzero(every == token).tolist()), None) for token in tokens]

    def select(self, rows: np.ndarray) -> None:
        """Go on with these rows, in this order. A row may be named more than once."""
        shared = len(self._source["real"]) == 1  # By the beams of a lone source
        for arrays in [self._past] if shared else [self._past, self._source]:
            for name, array in arrays.items():  # In place, so that each is freed as it is copied.
                arrays[name] = array[rows]

    def cut_back(self, length: int) -> None:
        """Forget every token after the first `length`."""
        self._past = {name: array[:, :, :length] for name, array in self._past.items()}
