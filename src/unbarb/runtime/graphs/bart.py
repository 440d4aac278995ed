"""BART's layers."""

from typing import Any

import numpy as np

from unbarb.runtime.graphs.builder import Graph
from unbarb.runtime.graphs.seq2seq import (
    DecoderInputs,
    Seq2Seq,
    embedding_name,
    output_layer,
    remember,
)

_POSITION_OFFSET = 2
_EPSILON = 1e-5


class Bart(Seq2Seq):
    def __init__(self, config: dict[str, Any], *, bottleneck: bool) -> None:
        super().__init__(config, bottleneck=bottleneck)
        self.layers = config["decoder_layers"]
        self.heads = config["decoder_attention_heads"]
        self.head_size = config["d_model"] // self.heads
        self.max_tokens = config["max_position_embeddings"]

    def encode(self, g: Graph, tokens: str, positions: str, bias: str) -> str:
        heads = self.config["encoder_attention_heads"]
        x = self._embed(g, "encoder", tokens, positions)
        for layer in range(self.config["encoder_layers"]):
            name = f"encoder.layers.{layer}"
            keys, values = self._keys_values(g, x, name, heads)
            x = self._attention(g, x, f"{name}.self_attn", heads, keys, values, bias)
            x = self._feed_forward(g, x, name)
        return x

    def cross_projections(self, layer: int) -> tuple[str, str]:
        name = f"decoder.layers.{layer}.encoder_attn"
        return f"{name}.k_proj", f"{name}.v_proj"

    def decode(self, g: Graph, inputs: DecoderInputs) -> str:
        x = self._embed(g, "decoder", inputs.tokens, inputs.positions, inputs.summary)
        for layer in range(self.layers):
            name = f"decoder.layers.{layer}"
            own = remember(g, layer, *self._keys_values(g, x, name, self.heads))
            x = self._attention(g, x, f"{name}.self_attn", self.heads, *own, inputs.causal_bias)
            if not inputs.summary:
                cross = f"cross.{layer}.k", f"cross.{layer}.v", inputs.source_bias
                x = self._attention(g, x, f"{name}.encoder_attn", self.heads, *cross)
            x = self._feed_forward(g, x, name)
        return x

    def logits(self, g: Graph, hidden: str) -> str:
        logits = g.linear(hidden, output_layer(g))
        if "final_logits_bias" in g.weights and g.weights["final_logits_bias"].any():
            return g.op("Add", logits, g.weights["final_logits_bias"])
        return logits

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

    def _keys_values(self, g: Graph, x: str, name: str, heads: int) -> tuple[str, str]:
        keys, values = (g.heads(g.linear(x, f"{name}.self_attn.{p}_proj"), heads) for p in "kv")
        return keys, values

    def _attention(
        self, g: Graph, x: str, name: str, heads: int, keys: str, values: str, bias: str
    ) -> str:
        scale = (self.config["d_model"] // heads) ** -0.5
        query = g.heads(g.linear(x, f"{name}.q_proj", scale=scale), heads)
        update = g.linear(g.attend(query, keys, values, bias), f"{name}.out_proj")
        return g.layer_norm(g.op("Add", x, update), f"{name}_layer_norm", _EPSILON)

    def _feed_forward(self, g: Graph, x: str, name: str) -> str:
        inner = g.activation(g.linear(x, f"{name}.fc1"), self.config["activation_function"])
        update = g.linear(inner, f"{name}.fc2")
        return g.layer_norm(g.op("Add", x, update), f"{name}.final_layer_norm", _EPSILON)
