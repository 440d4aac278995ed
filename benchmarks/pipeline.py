"""Time the whole of `rewrite` at its defaults, on two threads.

python benchmarks/pipeline.py
"""

import time
from statistics import median

from machine import describe_machine
from shares import row
from workload import harmless_sentences, mixed_sentences, toxic_sentences

import unbarb


def seconds(texts):
    start = time.perf_counter()
    list(rewriter.rewrite_many(texts))
    return time.perf_counter() - start


harmless, toxic, mixed = harmless_sentences(), toxic_sentences(), mixed_sentences(1000)
rewriter = unbarb.Rewriter.load(threads=2)
seconds(harmless[-5:] + toxic[-5:])
print(describe_machine("onnxruntime"))
for name, texts in (("harmless", harmless[:300]), ("toxic", toxic[:40])):
    row(f"One {name} sentence, median", f"{1000 * median(seconds([t]) for t in texts):.1f} ms")
for name, texts in (("Toxic sentences", toxic[40:240]), ("A tenth toxic", mixed)):
    row(name, f"{len(texts) / seconds(texts):.0f} a second")
