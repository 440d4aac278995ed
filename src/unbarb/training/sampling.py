"""Sample from an encoder-decoder in the course of its training."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from transformers.modeling_outputs import Seq2SeqLMOutput

from unbarb.training.task import pad

_TOP = 16
_WITHIN = 2.5  # In nats, of the likeliest token. Beyond it, samples stray from their source.
# Transformers renamed it in the course of version 5.
_CACHE = "cache" if "cache" in Seq2SeqLMOutput.__annotations__ else "past_key_values"


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)


def encoder_inputs(rows: list[list[int]], padding: int, device: torch.device) -> dict[str, Tensor]:
    return {
        "input_ids": pad(rows, padding).to(device),
        "attention_mask": pad([[1] * len(row) for row in rows], 0).to(device),
    }


def sample(
    model: Any,
    inputs: dict[str, Tensor],
    start: list[int],
    *,
    allowed: Tensor,
    bias: Tensor,
    limit: int,
) -> list[list[int]]:
    """A text of `allowed` tokens for each row, or an empty one if it would pass `limit` tokens.

    `bias` has a row for each, and is added to those tokens' logits. Other logits are not computed,
    nor are rows that have ended, which on a CPU halves the time of Transformers' `generate`.
    """
    mask, end = inputs["attention_mask"], model.generation_config.eos_token_id
    states, head = model.get_encoder()(**inputs).last_hidden_state, model.get_output_embeddings()
    weights = head.weight[allowed]
    if hasattr(model, "final_logits_bias"):
        bias = bias + model.final_logits_bias[:, allowed]
    last: list[Tensor] = []

    def before_head(_: nn.Module, given: tuple[Tensor, ...]) -> Tensor:
        last.append(given[0][:, -1])
        return given[0][:0]

    rows = torch.arange(len(mask), device=mask.device)
    tokens, cache = rows.new_tensor(start).expand(len(rows), -1), None
    written = rows.new_full((len(rows), limit), -1)
    for step in range(limit):
        with head.register_forward_pre_hook(before_head):
            cache = model(
                encoder_outputs=(states,),
                attention_mask=mask,
                decoder_input_ids=tokens,
                use_cache=True,
                **{_CACHE: cache},
            )[_CACHE]
        logits = linear(last.pop(), weights)
        weights = weights.to(logits.dtype)  # Autocast would convert them at every step.
        top = (logits + bias[rows]).topk(min(_TOP, len(allowed)))
        unlikely = top.values < top.values[:, :1] - _WITHIN
        drawn = top.values.masked_fill(unlikely, -torch.inf).softmax(1).multinomial(1)
        tokens = allowed[top.indices.gather(1, drawn)]
        written[rows, step] = tokens[:, 0]
        going = (tokens[:, 0] != end).nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < len(rows):
            rows, tokens, states, mask = rows[going], tokens[going], states[going], mask[going]
            cache.batch_select_indices(going)
    return [row[: row.index(end)] if end in row else [] for row in written.tolist()]
