"""An encoder-decoder's log-probabilities of given texts."""

from typing import Any

from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers.modeling_outputs import BaseModelOutput

from unbarb.training.distinct import Distinct, packed_linears
from unbarb.training.objectives import Scored
from unbarb.training.partition import log_partition

PADDING = -100
# Every linear layer of these takes [rows, length, width], as `score_distinct` needs.
PACKABLE = ("bart", "t5", "mt5")


def score_texts(model: Any, wrapped: nn.Module, batch: dict[str, Tensor]) -> Scored:
    """Score every row of `labels`, with one encoder pass and one decoder pass.

    `owners` gives each row's source in `input_ids`. `wrapped` is `model` as the trainer calls it.
    """
    labels, owners, mask = batch["labels"], batch["owners"], batch["attention_mask"]
    real = labels != PADDING
    encoded = model.get_encoder()(input_ids=batch["input_ids"], attention_mask=mask)
    # Not [owners], whose gradient threads may add up in any order.
    states = encoded.last_hidden_state.index_select(0, owners)

    # The output layer is the largest by far, so padding is taken out before it.
    def real_positions(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        return inputs[0][real]

    with model.get_output_embeddings().register_forward_pre_hook(real_positions):
        logits = wrapped(
            encoder_outputs=BaseModelOutput(states),
            attention_mask=mask[owners],
            decoder_input_ids=batch["decoder_input_ids"],
            use_cache=False,
        ).logits
    return _by_row(-cross_entropy(logits.float(), labels[real], reduction="none"), real)


def score_distinct(model: Any, wrapped: nn.Module, batch: dict[str, Tensor]) -> Scored:
    """`score_texts` with less arithmetic, for a model without dropout.

    If the batch has a `vocabulary`, a frozen output layer's softmax is over those tokens alone.
    """
    labels, owners, mask = batch["labels"], batch["owners"], batch["attention_mask"]
    tokens, real, rows = batch["input_ids"], labels != PADDING, owners.tolist()
    sources = Distinct.of(tokens, mask, range(len(tokens)))
    crossed = Distinct.of(tokens[owners], mask[owners], rows)
    written = Distinct.of(batch["decoder_input_ids"], real, rows)
    with packed_linears(model.get_encoder(), lambda _: sources):
        encoded = model.get_encoder()(input_ids=tokens, attention_mask=mask)
    states, head = encoded.last_hidden_state.index_select(0, owners), model.get_output_embeddings()
    frozen = not any(weight.requires_grad for weight in head.parameters())
    last: list[Tensor] = []

    def before_head(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        last.append(written.pack(inputs[0]))
        return last[0][:0] if frozen else last[0]

    with (
        packed_linears(model.get_decoder(), lambda x: crossed if x is states else written),
        head.register_forward_pre_hook(before_head),
    ):
        logits = wrapped(
            encoder_outputs=BaseModelOutput(states),
            attention_mask=mask[owners],
            decoder_input_ids=batch["decoder_input_ids"],
            use_cache=False,
        ).logits
    if not frozen:
        return Scored(written.totals(logits, labels), real.sum(1))
    bias = getattr(model, "final_logits_bias", head.weight.new_zeros(len(head.weight))).flatten()
    places, wanted = written.places[real], labels[real]
    chosen = (last[0].index_select(0, places) * head.weight[wanted]).sum(1) + bias[wanted]
    among = batch.get("vocabulary", slice(None))
    totals = log_partition(last[0], head.weight[among], bias[among])
    return _by_row(chosen - totals.index_select(0, places), real)


def _by_row(tokens: Tensor, real: Tensor) -> Scored:
    return Scored(tokens.new_zeros(real.shape).masked_scatter(real, tokens).sum(1), real.sum(1))
