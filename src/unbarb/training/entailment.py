"""Whether a rewrite claims only what its source does."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from unbarb.errors import ModelError
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime.hub import locate
from unbarb.text.canonical import canonical

_BATCH = 32

Pair = tuple[str, str]


class Entailment:
    def __init__(self, classifier: str) -> None:
        folder = locate(classifier)
        self._model = load_model(AutoModelForSequenceClassification, folder).eval()
        self._tokenizer = load_tokenizer(folder)
        labels = {name.lower(): index for index, name in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise ModelError(f"'{classifier}' has no label named 'entailment'.")
        self._label = labels["entailment"]

    @torch.inference_mode()
    def probabilities(self, pairs: Sequence[Pair]) -> dict[Pair, float]:
        """For each source and rewrite."""
        ordered = sorted(pairs, key=lambda pair: len(pair[0]) + len(pair[1]))
        found: dict[Pair, float] = {}
        for first in range(0, len(ordered), _BATCH):
            part = ordered[first : first + _BATCH]
            sides = [list(map(canonical, side)) for side in zip(*part, strict=True)]
            inputs = self._tokenizer(*sides, padding=True, truncation=True, return_tensors="pt")
            shares = self._model(**inputs).logits.softmax(1)[:, self._label]
            found.update(zip(part, shares.tolist(), strict=True))
        return found
