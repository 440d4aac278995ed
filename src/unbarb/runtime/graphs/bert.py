"""A BERT encoder such as MiniLM: tokens, real -> logits if it has a head, else an embedding.

A classifier also gives its `state`: the first token's, and the sum of the last layer's inputs.
"""

from typing import Any

from onnx import TensorProto

from unbarb.runtime.graphs.builder import Graph


def build_bert(g: Graph, config: dict[str, Any]) -> None:
    heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
    scale = (config["hidden_size"] // heads) ** -0.5
    tokens, positions, bias = g.padded_input()
    x = g.op(
        "Add",
        g.embed(tokens, "embeddings.word_embeddings.weight"),
        g.embed(positions, "embeddings.position_embeddings.weight"),
    )
    x = g.op("Add", x, g.weights["embeddings.token_type_embeddings.weight"][0])
    x = g.layer_norm(x, "embeddings.LayerNorm", epsilon)

    def add_and_norm(x: str, inner: str, name: str) -> str:
        total = g.op("Add", x, g.linear(inner, f"{name}.dense"))
        return g.layer_norm(total, f"{name}.LayerNorm", epsilon)

    tags = "BertForTokenClassification" in config.get("architectures", [])
    classifies = "classifier.weight" in g.weights and not tags
    for layer in range(layer_count := config["num_hidden_layers"]):
        name = f"encoder.layer.{layer}"
        scales = {"query": scale, "key": 1, "value": 1}
        layers = {f"{name}.attention.self.{part}": value for part, value in scales.items()}
        if classifies and layer == layer_count - 1:  # Only the first token's state is read.
            whole, x = x, g.op("Slice", x, [0], [1], [1])
            own = f"{name}.attention.self.query"
            [query] = g.project(x, {own: layers.pop(own)}, heads)
            keys, values = g.project(whole, layers, heads)
        else:
            query, keys, values = g.project(x, layers, heads)
        x = add_and_norm(x, g.attend(query, keys, values, bias), f"{name}.attention.output")
        inner = g.activation(g.linear(x, f"{name}.intermediate.dense"), config["hidden_act"])
        x = add_and_norm(x, inner, f"{name}.output")

    real = g.op("Unsqueeze", g.op("Cast", "real", to=TensorProto.FLOAT), [1])
    if tags:
        g.output("logits", g.linear(x, "classifier"))
    elif classifies:
        pooled = g.op("Tanh", g.linear(x, "pooler.dense"))
        # Not a float MatMul, whose rounding depends on the number of rows in the batch.
        products = g.op("Mul", pooled, g.weights["classifier.weight"])
        logits = g.op("ReduceSum", products, [2], keepdims=0)
        g.output("logits", g.op("Add", logits, g.weights["classifier.bias"]))
        state = g.op("Concat", x, g.op("MatMul", real, whole), axis=2)
        g.output("state", g.op("Squeeze", state, [1]))
    else:
        g.output("embedding", g.op("Squeeze", g.op("MatMul", real, x), [1]))
