"""The two graphs of an encoder-decoder, whatever its architecture.

encoder: tokens, real -> each decoder layer's cross-attention keys and values
decoder: tokens (any number), real, wanted, cross.*, past.* -> logits, then the longer past.*

The logits are those of the last `wanted` tokens. Positions follow from the length of the past,
so cutting the cache back is slicing it. With CAE-T5's bottleneck, one vector, cross.summary,
stands in place of the keys and values. With a short list, the logits are those of its tokens, and
then of each row's own `extra` tokens, which are padded with -1.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from unbarb.runtime.graphs.builder import Graph
from unbarb.runtime.metadata import Metadata

_SUMMARY = "cross.summary"


@dataclass(frozen=True)
class DecoderInputs:
    tokens: str
    positions: str
    distances: str  # [new, past + new]: each key's position minus each query's
    causal_bias: str
    source_bias: str
    summary: str | None


class Seq2Seq(ABC):
    layers: int
    heads: int
    head_size: int
    max_tokens: int
    output_scale = 1.0

    def __init__(self, config: dict[str, Any], metadata: Metadata) -> None:
        self.config, self.short_list = config, metadata.short_list
        self.bottleneck = metadata.bottleneck

    @abstractmethod
    def encode(self, g: Graph, tokens: str, positions: str, bias: str) -> str: ...

    @abstractmethod
    def cross_projections(self, layer: int) -> tuple[str, str]:
        """The names of a decoder layer's key and value projections of the source."""

    @abstractmethod
    def decode(self, g: Graph, inputs: DecoderInputs) -> str: ...

    def build_encoder(self, g: Graph) -> None:
        encoded = self.encode(g, *g.padded_input())
        if self.bottleneck:
            g.output(_SUMMARY, g.linear(g.op("Slice", encoded, [0], [1], [1]), "bottleneck"))
            return
        for layer in range(self.layers):
            parts = g.project(encoded, dict.fromkeys(self.cross_projections(layer), 1), self.heads)
            for part, value in zip("kv", parts, strict=True):
                g.output(f"cross.{layer}.{part}", value)

    def build_decoder(self, g: Graph) -> None:
        tokens = g.input("tokens", np.int64, ["batch", "new"])
        wanted = g.input("wanted", np.int64, [1])
        summary = (
            g.input(_SUMMARY, np.float32, ["cross rows", 1, "width"]) if self.bottleneck else None
        )
        for kind, length in [("past", "past")] + ([] if summary else [("cross", "source")]):
            for layer in range(self.layers):
                for part in "kv":
                    shape: list[int | str] = [f"{kind} rows", self.heads, length, self.head_size]
                    g.input(f"{kind}.{layer}.{part}", np.float32, shape)
        past = g.op("Gather", g.op("Shape", "past.0.k"), 2)
        total = g.op("Add", past, g.op("Gather", g.op("Shape", tokens), 1))
        positions = g.op("Range", past, total, 1)
        distances = distance_matrix(g, positions, g.op("Range", 0, total, 1))
        causal_bias = g.bias_from(g.op("LessOrEqual", distances, 0))
        inputs = DecoderInputs(tokens, positions, distances, causal_bias, g.padding_bias(), summary)
        hidden = self.decode(g, inputs)
        last = g.op("Slice", hidden, g.op("Neg", wanted), [np.iinfo(np.int64).max], [1])
        g.output("logits", self._logits(g, last))

    def _logits(self, g: Graph, hidden: str) -> str:
        table = g.weights.first("lm_head.weight", embedding_name(g, "decoder"))
        scale, rows = np.float32(self.output_scale), self.short_list or slice(None)
        logits = g.product(hidden, g.weights[table][rows] * scale, "logits")
        biased = "final_logits_bias" in g.weights and g.weights["final_logits_bias"].any()
        if biased:
            logits = g.op("Add", logits, g.weights["final_logits_bias"][0, rows])
        if not self.short_list:
            return logits
        extra = g.input("extra", np.int64, ["cross rows", "extra"])
        more = g.op(
            "Mul", g.negated_product(hidden, g.embed(extra, table), transposed=True), -scale
        )
        columns = g.op("Unsqueeze", extra, [1])
        if biased:
            more = g.op("Add", more, g.op("Gather", g.weights["final_logits_bias"][0], columns))
        more = g.op("Add", more, g.bias_from(g.op("GreaterOrEqual", columns, 0)))
        return g.op("Concat", logits, more, axis=2)


def distance_matrix(g: Graph, queries: str, keys: str) -> str:
    return g.op("Sub", g.op("Unsqueeze", keys, [0]), g.op("Unsqueeze", queries, [1]))


def remember(g: Graph, layer: int, keys: str, values: str) -> tuple[str, str]:
    """Append new keys and values to a layer's cache, and output the result."""
    return (
        g.output(f"present.{layer}.k", g.op("Concat", f"past.{layer}.k", keys, axis=2)),
        g.output(f"present.{layer}.v", g.op("Concat", f"past.{layer}.v", values, axis=2)),
    )


def embedding_name(g: Graph, side: str) -> str:
    """The token table of "encoder" or "decoder", under whichever name it was saved."""
    own = f"{side}.embed_tokens.weight"
    return g.weights.first(own, "shared.weight", "encoder.embed_tokens.weight", "lm_head.weight")
