"""Time the whole of `rewrite` beside bart-base alone, toxic-bert and an earlier release.

pip install ctranslate2
python benchmarks/inference.py [ROUNDS [RELEASE]]

RELEASE is a commit, 5d1a6c7 by default. Each contender has a process of its own, so that its memory
is its own, and they take turns.
"""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from contenders import CONTENDERS
from machine import describe_machine, peak_megabytes

THREADS, TOXIC, SINGLES, COMMENTS, STARTS = 2, 224, 15, 300, 3
WARM_UP = "Das ist ein schönes Haus."  # It loads the language model, as some text soon would.
loaded = {}


def export(folder, release):
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoModelForSeq2SeqLM

    from unbarb.paths import GENERATOR
    from unbarb.pretrained import load_model, load_tokenizer

    load_model(AutoModelForSeq2SeqLM, GENERATOR).save_pretrained(f"{folder}/merged")
    load_tokenizer(GENERATOR).save_pretrained(f"{folder}/merged")
    TransformersConverter(f"{folder}/merged").convert(f"{folder}/int8", quantization="int8")
    source = subprocess.check_output(["git", "archive", release, "src"])
    subprocess.run(["tar", "-xC", folder], input=source, check=True)


def load(name, folder, texts):
    loaded.update(CONTENDERS[name](folder, THREADS))
    for function in loaded.values():
        function(texts)
    return list(loaded)


def timed(task, texts):
    start = time.perf_counter()
    outputs = loaded[task](texts)
    return time.perf_counter() - start, outputs


def seconds_to_run(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main(rounds, release, folder):
    from workload import mixed_comments, toxic_sentences

    def process():
        return ProcessPoolExecutor(1, get_context("spawn"))

    with process() as exporter:
        exporter.submit(export, folder, release).result()
    script, ours = Path(__file__).with_name("contenders.py"), ("release", "small", "default")
    times, outputs = defaultdict(list), {}
    for turn, name in enumerate(ours * (1 + STARTS)):  # The first of each fills its cache.
        seconds = seconds_to_run(script, name, folder, THREADS)
        times[name, "Start to first answer, s"] += [seconds] * (turn >= len(ours))

    toxic, comments = toxic_sentences(), mixed_comments(COMMENTS * rounds)
    pools = {name: process() for name in CONTENDERS}
    tasks = {
        n: p.submit(load, n, folder, [*toxic[-8:], WARM_UP]).result() for n, p in pools.items()
    }

    def rate(title, name, task, texts):
        seconds, outputs[name, title] = pools[name].submit(timed, task, texts).result()
        times[name, title].append(len(texts) / seconds)

    for turn in range(rounds):
        some, mixed = toxic[turn * TOXIC :][:TOXIC], comments[turn * COMMENTS :][:COMMENTS]
        for name in (name for name in pools if "rewrite" in tasks[name]):
            rate("Toxic sentences a second", name, "rewrite", some)
            for text in some[:SINGLES]:
                seconds, alone = pools[name].submit(timed, "rewrite", [text]).result()
                times[name, "One toxic sentence, median ms"].append(1000 * seconds)
                together = outputs[name, "Toxic sentences a second"][some.index(text)]
                assert name not in ours or alone == [together]
        for name in ours:
            rate("Comments a second, a tenth toxic", name, "rewrite", mixed)
        for name in (name for name in pools if "score" in tasks[name]):
            rate("Comments scored a second", name, "score", mixed)
    for name, pool in pools.items():
        times[name, "Peak memory, MB"].append(pool.submit(peak_megabytes).result())

    print(describe_machine("onnxruntime", "ctranslate2", "transformers", "torch"))
    print(f"| | {' | '.join(pools)} |")
    for title in dict.fromkeys(title for _, title in times):
        cells = (f"{median(found):.4g}" if (found := times.get((n, title))) else "" for n in pools)
        print(f"| {title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    rounds, release = [*sys.argv[1:], *["3", "5d1a6c7"][len(sys.argv) - 1 :]]
    with tempfile.TemporaryDirectory() as scratch:
        main(int(rounds), release, scratch)
