"""Time unbarb beside Transformers fp32 and CTranslate2 int8: same weights, threads and sentences.

pip install ctranslate2
python benchmarks/inference.py [ROUNDS]

Each has a process of its own, so that its memory is its own, and they take turns.
"""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

from contenders import CONTENDERS
from machine import describe_machine, peak_megabytes

THREADS, SINGLES, MIXED, STARTS = 2, 20, 400, 3
loaded = []


def export(folder):
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoModelForSeq2SeqLM

    from unbarb.paths import GENERATOR
    from unbarb.pretrained import load_model, load_tokenizer

    load_model(AutoModelForSeq2SeqLM, GENERATOR).save_pretrained(f"{folder}/merged")
    load_tokenizer(GENERATOR).save_pretrained(f"{folder}/merged")
    TransformersConverter(f"{folder}/merged").convert(f"{folder}/int8", quantization="int8")


def load(name, folder, texts):
    loaded.extend(CONTENDERS[name](folder, THREADS))
    for function in loaded:
        function(texts)


def timed(whole, texts):
    start = time.perf_counter()
    outputs = loaded[whole](texts)
    return time.perf_counter() - start, outputs


def seconds_to_run(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main(rounds, folder):
    from workload import harmless_sentences, mixed_sentences, toxic_sentences

    def process():
        return ProcessPoolExecutor(1, get_context("spawn"))

    with process() as exporter:
        exporter.submit(export, folder).result()
    toxic, harmless, mixed = toxic_sentences(), harmless_sentences(), mixed_sentences(MIXED)
    processes = {name: process() for name in CONTENDERS}
    for name, pool in processes.items():
        pool.submit(load, name, folder, [*toxic[-8:], "Das ist ein schönes Haus."]).result()

    times, outputs = defaultdict(list), {}
    for turn in range(rounds):
        for name, pool in processes.items():
            seconds, outputs[name] = pool.submit(timed, False, toxic).result()
            times[name, "generate"].append(len(toxic) / seconds)
        for name, pool in processes.items():
            times[name, "mixed"].append(MIXED / pool.submit(timed, True, mixed).result()[0])
        for index in range(turn * SINGLES, (turn + 1) * SINGLES):
            for name, pool in processes.items():
                for kind, text in (("toxic", toxic[index]), ("harmless", harmless[index])):
                    times[name, kind].append(1000 * pool.submit(timed, True, [text]).result()[0])
    script = Path(__file__).with_name("contenders.py")
    for name in [*processes] * STARTS:
        times[name, "start"].append(seconds_to_run(script, name, folder, THREADS))

    def row(title, cell):
        print(f"| {title} | {' | '.join(map(cell, processes))} |")

    def latency(values):
        return f"{median(values):.0f} ({quantiles(values, n=20)[-1]:.0f})"

    def same(one, other):
        return f"{sum(map(str.__eq__, one, other)) / len(one):.1%}"

    print(describe_machine("onnxruntime", "ctranslate2", "transformers", "torch"))
    row("", str)
    row("Generation, sentences/s", lambda n: f"{median(times[n, 'generate']):.1f}")
    row("One toxic sentence, ms: median (p95)", lambda n: latency(times[n, "toxic"]))
    row("One harmless sentence, ms: median (p95)", lambda n: latency(times[n, "harmless"]))
    row("A tenth toxic, sentences/s", lambda n: f"{median(times[n, 'mixed']):.1f}")
    row("Start to first answer, s", lambda n: f"{median(times[n, 'start']):.1f}")
    row("Peak memory, MB", lambda n: f"{processes[n].submit(peak_megabytes).result():.0f}")
    row("Same text as fp32", lambda n: same(outputs[n], outputs["transformers"]))
    alone = [processes["unbarb"].submit(timed, False, [text]).result()[1][0] for text in toxic]
    print("unbarb gives the same text alone as in a batch:", same(alone, outputs["unbarb"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 3, scratch)
