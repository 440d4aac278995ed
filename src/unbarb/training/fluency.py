"""How likely a language model finds a text."""

from collections.abc import Sequence

import torch
from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoModelForCausalLM

from unbarb.canonical import canonical
from unbarb.errors import ModelError
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime.hub import locate
from unbarb.training.distinct import Distinct, packed_linears
from unbarb.training.task import pad

_BATCH = 32


class Fluency:
    def __init__(self, name: str) -> None:
        folder = locate(name)
        self.model = load_model(AutoModelForCausalLM, folder).eval()
        self._tokenizer = load_tokenizer(folder)
        if type(self.model.config) in MODEL_FOR_MASKED_LM_MAPPING:
            raise ModelError(f"'{name}' is not a causal language model, which fluency needs.")

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> dict[str, float]:
        """Mean log-probabilities. Keep alike texts together: a shared start is run once."""
        found: dict[str, float] = {}
        for first in range(0, len(texts), _BATCH):
            part = texts[first : first + _BATCH]
            found.update(zip(part, self._mean_log_probabilities(part), strict=True))
        return found

    def _mean_log_probabilities(self, texts: Sequence[str]) -> list[float]:
        start, stack = self._tokenizer.eos_token_id, self.model.base_model
        rows = self._tokenizer(list(map(canonical, texts)), add_special_tokens=False).input_ids
        labels = pad(rows, -1).to(self.model.device)
        tokens = pad([[start, *row[:-1]] for row in rows], start).to(self.model.device)
        distinct = Distinct.of(tokens, labels >= 0, [0] * len(rows))
        with packed_linears(stack, lambda _: distinct):
            states = stack(tokens, use_cache=False).last_hidden_state
        logits = self.model.get_output_embeddings()(distinct.pack(states))
        return list((distinct.totals(logits, labels) / (labels >= 0).sum(1)).tolist())
