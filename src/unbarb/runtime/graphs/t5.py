"""T5's layers, for the original models and for version 1.1 (Flan-T5, mT5)."""

from typing import Any

import numpy as np

from unbarb.runtime.graphs.builder import Graph
from unbarb.runtime.graphs.seq2seq import (
    DecoderInputs,
    Seq2Seq,
    distance_matrix,
    embedding_name,
    remember,
)
from unbarb.runtime.metadata import Metadata


class T5(Seq2Seq):
    def __init__(self, config: dict[str, Any], metadata: Metadata) -> None:
        super().__init__(config, metadata)
        self.layers = config.get("num_decoder_layers") or config["num_layers"]
        self.heads = config["num_heads"]
        self.head_size = config["d_kv"]
        self.max_tokens = config.get("n_positions", 512)
        tied = config.get("tie_word_embeddings", True)
        if config["model_type"] == "t5" and config.get("scale_decoder_outputs", tied):
            self.output_scale = config["d_model"] ** -0.5

    def encode(self, g: Graph, tokens: str, positions: str, bias: str) -> str:
        distances = distance_matrix(g, positions, positions)
        bias = g.op("Add", bias, self._position_bias(g, "encoder", distances))
        x = g.embed(tokens, embedding_name(g, "encoder"))
        for layer in range(self.config["num_layers"]):
            name = f"encoder.block.{layer}.layer"
            x = self._self_attention(g, x, f"{name}.0", bias, None)
            x = self._feed_forward(g, x, f"{name}.1")
        return self._norm(g, x, "encoder.final_layer_norm")

    def cross_projections(self, layer: int) -> tuple[str, str]:
        name = f"decoder.block.{layer}.layer.1.EncDecAttention"
        return f"{name}.k", f"{name}.v"

    def decode(self, g: Graph, inputs: DecoderInputs) -> str:
        bias = g.op("Add", inputs.causal_bias, self._position_bias(g, "decoder", inputs.distances))
        x = g.embed(inputs.tokens, embedding_name(g, "decoder"))
        if inputs.summary:
            x = g.op("Add", x, inputs.summary)
        for layer in range(self.layers):
            name = f"decoder.block.{layer}.layer"
            x = self._self_attention(g, x, f"{name}.0", bias, layer)
            if not inputs.summary:
                x = self._cross_attention(g, x, f"{name}.1", inputs.source_bias, layer)
            x = self._feed_forward(g, x, f"{name}.2")
        return self._norm(g, x, "decoder.final_layer_norm")

    def _norm(self, g: Graph, x: str, name: str) -> str:
        return g.rms_norm(x, name, self.config.get("layer_norm_epsilon", 1e-6))

    def _self_attention(self, g: Graph, x: str, name: str, bias: str, cache: int | None) -> str:
        normed = self._norm(g, x, f"{name}.layer_norm")
        layers = {f"{name}.SelfAttention.{part}": 1 for part in "qkv"}
        query, keys, values = g.project(normed, layers, self.heads)
        if cache is not None:
            keys, values = remember(g, cache, keys, values)
        mixed = g.attend(query, keys, values, bias)
        return g.op("Add", x, g.linear(mixed, f"{name}.SelfAttention.o"))

    def _cross_attention(self, g: Graph, x: str, name: str, bias: str, layer: int) -> str:
        normed = self._norm(g, x, f"{name}.layer_norm")
        [query] = g.project(normed, {f"{name}.EncDecAttention.q": 1}, self.heads)
        mixed = g.attend(query, f"cross.{layer}.k", f"cross.{layer}.v", bias)
        return g.op("Add", x, g.linear(mixed, f"{name}.EncDecAttention.o"))

    def _feed_forward(self, g: Graph, x: str, name: str) -> str:
        normed, dense = self._norm(g, x, f"{name}.layer_norm"), f"{name}.DenseReluDense"
        kind = self.config.get("feed_forward_proj", "relu")
        if kind.startswith("gated-"):
            function = kind.removeprefix("gated-").replace("gelu", "gelu_new")
            gate = g.activation(g.linear(normed, f"{dense}.wi_0"), function)
            inner = g.op("Mul", gate, g.linear(normed, f"{dense}.wi_1"))
        else:
            inner = g.activation(g.linear(normed, f"{dense}.wi"), kind)
        return g.op("Add", x, g.linear(inner, f"{dense}.wo"))

    def _position_bias(self, g: Graph, side: str, distances: str) -> str:
        """Look each distance up in a table; beyond the limit, all share the last bucket."""
        limit = self.config.get("relative_attention_max_distance", 128)
        learned = g.weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        buckets = _buckets(np.arange(-limit, limit + 1), len(learned), limit, side == "encoder")
        index = g.op("Add", g.op("Clip", distances, -limit, limit), limit)
        return g.op("Gather", learned[buckets].T, index, axis=1)


def _buckets(distances: np.ndarray, count: int, limit: int, both_ways: bool) -> np.ndarray:
    """Near distances get a bucket each; far ones share buckets of growing width."""
    if both_ways:
        count //= 2
    size = np.abs(distances) if both_ways else np.maximum(-distances, 0)
    exact = count // 2
    ratio = np.log(np.maximum(size, 1).astype(np.float32) / exact) / np.float32(
        np.log(limit / exact)
    )
    far = np.minimum(exact + (ratio * (count - exact)).astype(np.int64), count - 1)
    return np.where(size < exact, size, far) + count * (both_ways & (distances > 0))
