"""CAE-T5's bottleneck: the decoder gets one vector from the encoder, and no cross-attention."""

from typing import Any

from torch import nn

LAYER = "bottleneck"


def add_bottleneck(model: Any) -> None:
    """Add the encoder's first position, through one dense layer, to each decoder embedding."""
    width = model.get_input_embeddings().embedding_dim
    model.add_module(LAYER, nn.Linear(width, width))

    def narrow(decoder: Any, args: tuple[Any, ...], inputs: dict[str, Any]) -> Any:
        summary = getattr(model, LAYER)(inputs["encoder_hidden_states"][:, :1])
        return args, inputs | {
            "input_ids": None,
            "inputs_embeds": decoder.embed_tokens(inputs["input_ids"]) + summary,
            "encoder_hidden_states": None,
            "encoder_attention_mask": None,
        }

    model.get_decoder().register_forward_pre_hook(narrow, with_kwargs=True)
