"""How many sentences a second this machine could generate, if only int8 products took time.

python benchmarks/limit.py
"""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from machine import describe_machine
from onnx import TensorProto, helper, numpy_helper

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


def multiply_adds_per_sentence():
    """For the shipped generator, on ParaDetox's test sentences."""
    from workload import toxic_sentences

    from unbarb import Rewriter

    generator = Rewriter.load().models.generator
    sources = list(map(generator.tokenise, toxic_sentences()))
    read = sum(map(len, sources))
    written = sum(len(row) + len(generator.start) - 1 for row in generator.generate_tokens(sources))
    # A layer's products: four for self-attention, two for each side of cross-attention, two more.
    token = LAYERS * (6 * WIDTH * WIDTH + 2 * WIDTH * INNER)
    return (read * token + written * (token + WIDTH * VOCABULARY)) / len(sources)


if __name__ == "__main__":
    rate, cost = multiply_adds_per_second(), multiply_adds_per_sentence()
    print(describe_machine("onnxruntime"))
    print(f"{rate / 1e9:.0f} G multiply-adds/s, {cost / 1e9:.2f} G a sentence: {rate / cost:.0f}/s")
