"""Each model's rate, beside what this machine could do if only int8 products took time.

python benchmarks/limit.py
"""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from machine import describe_machine
from onnx import TensorProto, helper, numpy_helper
from shares import row
from workload import toxic_sentences

from unbarb import Rewriter
from unbarb.check.critic import model_input
from unbarb.paths import CRITIC, DETECTOR, TAGGER
from unbarb.runtime.metadata import read_json

THREADS, RUNS = 2, 1000
TOKENS, WIDTH, INNER, LAYERS, VOCABULARY = 128, 768, 3072, 6, 5900


def multiply_adds_per_second():
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "weights"], ["y"])],
        "product",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [TOKENS, WIDTH])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [TOKENS, INNER])],
        [numpy_helper.from_array(np.ones((WIDTH, INNER), np.int8), "weights")],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    inputs = {"x": np.ones((TOKENS, WIDTH), np.uint8)}
    start = time.perf_counter()
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(lambda _: len(session.run(None, inputs)), range(RUNS)))
    return RUNS * TOKENS * WIDTH * INNER / (time.perf_counter() - start)


def generator_cost(generator, texts):
    sources = list(map(generator.tokenise, texts))
    read = sum(map(len, sources))
    written = sum(len(row) + len(generator.start) - 1 for row in generator.generate_tokens(sources))
    # A layer's products: four for self-attention, two for each side of cross-attention, two more.
    token = LAYERS * (6 * WIDTH * WIDTH + 2 * WIDTH * INNER)
    return read * token + written * (token + WIDTH * VOCABULARY)


def encoder_cost(folder, encoder, texts):
    """A classifier's last layer gives keys and values for every token, and the rest for one."""
    config, tokens = read_json(folder / "config.json"), sum(map(len, encoder.rows(texts)))
    width, layers = config["hidden_size"], config["num_hidden_layers"]
    layer = 4 * width * width + 2 * width * config["intermediate_size"]
    if encoder.metadata.phrases:
        return tokens * (layers * layer + width * len(config["id2label"]))
    return tokens * ((layers - 1) * layer + 2 * width * width) + len(texts) * (
        layer - width * width
    )


def report(name, work, inputs, cost, rate):
    work(inputs[:20])
    start = time.perf_counter()
    work(inputs)
    seconds = time.perf_counter() - start
    row(name, f"{len(inputs) / seconds:.0f} a second", f"{cost / rate / seconds:.0%} of the limit")


if __name__ == "__main__":
    rate, texts = multiply_adds_per_second(), toxic_sentences()
    models = Rewriter.load(threads=THREADS).models
    small, large = models.writer(0), models.generator
    edits = list(map(model_input, texts, small.generate(texts)))
    print(describe_machine("onnxruntime"), f"{rate / 1e9:.0f} G multiply-adds a second", sep="\n")
    for folder, stage, inputs in (
        (DETECTOR, models.detector, texts),
        (CRITIC, models.critic, edits),
    ):
        cost = encoder_cost(folder, stage.encoder, inputs)
        report(folder.name, stage.encoder.encode, inputs, cost, rate)
    report("small writer", small, texts, encoder_cost(TAGGER, small.encoder, texts), rate)
    report(
        "large writer",
        large.generate,
        texts[:200],
        generator_cost(large, texts[:200]),
        rate,
    )
