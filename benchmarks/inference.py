"""Time `generate` beside Transformers fp32, with the same weights, threads and sentences.

python benchmarks/inference.py [ROUNDS]
"""

import sys
import time
from statistics import median

import torch
from machine import describe_machine
from transformers import AutoModelForSeq2SeqLM

import unbarb
from unbarb.corpora.paired import load_paired
from unbarb.paths import GENERATOR
from unbarb.pretrained import load_model, load_tokenizer, quieten

THREADS, BATCH, SINGLES = 2, 32, 30

quieten()
torch.set_num_threads(THREADS)
model, tokenizer = load_model(AutoModelForSeq2SeqLM, GENERATOR).eval(), load_tokenizer(GENERATOR)


@torch.inference_mode()
def with_transformers(texts):
    """Greedy, cached and batched by length, with the adapter merged: Transformers at its best."""
    order = sorted(range(len(texts)), key=lambda index: len(tokenizer(texts[index]).input_ids))
    outputs = {}
    for start in range(0, len(order), BATCH):
        rows = order[start : start + BATCH]
        inputs = tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
        tokens = model.generate(**inputs, max_length=2 * inputs.input_ids.shape[1] + 18)
        outputs |= zip(rows, tokenizer.batch_decode(tokens, skip_special_tokens=True), strict=True)
    return [outputs[index].strip() for index in range(len(texts))]


def timed(function, texts):
    start = time.perf_counter()
    outputs = function(texts)
    return time.perf_counter() - start, outputs


sources = [example.source for example in load_paired("paradetox").test]
systems = {
    "Transformers fp32": with_transformers,
    "unbarb int8": unbarb.Rewriter.load(threads=THREADS).generate,
}
rates, singles, outputs = {name: [] for name in systems}, {name: [] for name in systems}, {}
for function in systems.values():
    function(sources[:4])
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3):
    for name, function in systems.items():
        seconds, outputs[name] = timed(function, sources)
        rates[name].append(len(sources) / seconds)
        singles[name] += [timed(function, [source])[0] for source in sources[:SINGLES]]

print(describe_machine("onnxruntime", "transformers", "torch"))
print("| | Sentences/s | One sentence, median | Same text as fp32 |\n|---|---|---|---|")
for name in systems:
    same = sum(map(str.__eq__, outputs[name], outputs["Transformers fp32"])) / len(sources)
    rate, single = median(rates[name]), 1000 * median(singles[name])
    print(f"| {name} | {rate:.1f} | {single:.0f} ms | {same:.0%} |")
