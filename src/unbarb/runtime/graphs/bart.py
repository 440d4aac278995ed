"""BART's layers."""

from typing import Any

import numpy as np

from unbarb.runtime.graphs.builder import Graph
from unbarb.runtime.graphs.seq2seq import (
    DecoderInputs,
    Seq2Seq,
    embedding_name,
    remember,
)
from unbarb.runtime.metadata import Metadata

_POSITION_OFFSET = 2
_EPSILON = 1e-5


class Bart(Seq2Seq):
    def __init__(self, config: dict[str, Any], metadata: Metadata) -> None:
        super().__init__(config, metadata)
        self.layers = config["decoder_layers"]
        self.heads = config["decoder_attention_heads"]
        self.head_size = config["d_model"] // self.heads
        self.max_tokens = config["max_position_embeddings"]

    def encode(self, g: Graph, tokens: str, positions: str, bias: str) -> str:
        heads = self.config["encoder_attention_heads"]
        x = self._embed(g, "encoder", tokens, positions)
        for layer in range(self.config["encoder_layers"]):
            name = f"encoder.layers.{layer}"
            x = self._attention(g, x, f"{name}.self_attn", heads, bias)
            x = self._feed_forward(g, x, name)
        return x

    def cross_projections(self, layer: int) -> tuple[str, str]:
        name = f"decoder.layers.{layer}.encoder_attn"
        return f"{name}.k_proj", f"{name}.v_proj"

    def decode(self, g: Graph, inputs: DecoderInputs) -> str:
        x = self._embed(g, "decoder", inputs.tokens, inputs.positions, inputs.summary)
        for layer in range(self.layers):
            name = f"decoder.layers.{layer}"
            x = self._attention(g, x, f"{name}.self_attn", self.heads, inputs.causal_bias, layer)
            if not inputs.summary:
                x = self._cross_attention(g, x, f"{name}.encoder_attn", inputs.source_bias, layer)
            x = self._feed_forward(g, x, name)
        return x

    def _embed(
        self, g: Graph, side: str, tokens: str, positions: str, summary: str | None = None
    ) -> str:
        x = g.embed(tokens, embedding_name(g, side))
        if self.config.get("scale_embedding"):
            x = g.op("Mul", x, np.float32(self.config["d_model"] ** 0.5))
        if summary:
            x = g.op("Add", x, summary)
        shifted = g.op("Add", positions, _POSITION_OFFSET)
        x = g.op("Add", x, g.embed(shifted, f"{side}.embed_positions.weight"))
        return g.layer_norm(x, f"{side}.layernorm_embedding", _EPSILON)

    def _attention(
        self, g: Graph, x: str, name: str, heads: int, bias: str, cache: int | None = None
    ) -> str:
        scales = {"q": (self.config["d_model"] // heads) ** -0.5, "k": 1, "v": 1}
        query, keys, values = g.project(
            x, {f"{name}.{p}_proj": s for p, s in scales.items()}, heads
        )
        if cache is not None:
            keys, values = remember(g, cache, keys, values)
        return self._add_attended(g, x, name, g.attend(query, keys, values, bias))

    def _cross_attention(self, g: Graph, x: str, name: str, bias: str, layer: int) -> str:
        [query] = g.project(x, {f"{name}.q_proj": self.head_size**-0.5}, self.heads)
        mixed = g.attend(query, f"cross.{layer}.k", f"cross.{layer}.v", bias)
        return self._add_attended(g, x, name, mixed)

    def _add_attended(self, g: Graph, x: str, name: str, mixed: str) -> str:
        update = g.linear(mixed, f"{name}.out_proj")
        return g.layer_norm(g.op("Add", x, update), f"{name}_layer_norm", _EPSILON)

    def _feed_forward(self, g: Graph, x: str, name: str) -> str:
        inner = g.activation(g.linear(x, f"{name}.fc1"), self.config["activation_function"])
        update = g.linear(inner, f"{name}.fc2")
        return g.layer_norm(g.op("Add", x, update), f"{name}.final_layer_norm", _EPSILON)
