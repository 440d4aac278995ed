"""Measure jobs on files: memory against the number of rows, and Ray against one process.

python benchmarks/files.py memory [SUFFIX...]
python benchmarks/files.py ray [ROWS]
python benchmarks/files.py rate
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
from machine import describe_machine, peak_megabytes
from workload import harmless_sentences, mixed_sentences

from unbarb import Rewriter
from unbarb.jobs.file import FileRun
from unbarb.jobs.job import Job, Worker

FILES = 8


def run(*arguments):
    """The seconds and peak megabytes of one command."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "unbarb", "rewrite", "--column=body", *map(str, arguments)]
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            with suppress(OSError, TypeError):  # It has just ended.
                peak = peak_megabytes(process.pid)
            time.sleep(0.2)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def memory(folder, suffixes):
    """Short texts, so that it ends soon, and all different, so that the cache cannot help."""
    for suffix in suffixes or ["csv"]:
        for rows in (10_000, 100_000):
            texts = [
                f"Part {n}" if n % 1000 else f"Who moved my damn part {n}?" for n in range(rows)
            ]
            table, path = pd.DataFrame({"id": range(rows), "body": texts}), folder / f"in.{suffix}"
            getattr(table, f"to_{suffix}".replace("xlsx", "excel"))(path, index=False)
            _, peak = run("--model=small", "--input", path, "--output", folder / f"out.{suffix}")
            print(f"{suffix}, {rows:,} rows: {peak:.0f} MB")


def rate(folder, _):
    """On harmless rows, with the models loaded. Each takes the best of three turns."""
    texts, rewriter = harmless_sentences()[:8000], Rewriter.load("small")
    table = pd.DataFrame({"id": range(len(texts)), "body": texts})
    table.to_csv(folder / "in.csv", index=False)
    table.to_json(folder / "in.jsonl", orient="records", lines=True)
    table.to_parquet(folder / "in.parquet")

    def work(name):
        start = time.perf_counter()
        if name == "rewrite_many":
            list(rewriter.rewrite_many(texts))
        else:
            job = FileRun(Worker(Job(rewriter, "rewrite")), folder / f"in.{name}")
            job.to_file(folder / f"out.{name}", None)
        return len(texts) / (time.perf_counter() - start)

    names = "rewrite_many", "csv", "jsonl", "parquet"
    best = list(map(max, *([work(name) for name in names] for _ in range(3))))
    for name, found in zip(names, best, strict=True):
        print(f"{name}: {found:.0f} rows/s, {found / best[0]:.0%}")


def ray(folder, arguments):
    texts = mixed_sentences(int(arguments[0]) if arguments else 16_000)
    (folder / "in").mkdir()
    size = -(-len(texts) // FILES)
    for part in range(FILES):
        table = pd.DataFrame({"body": texts[part * size : (part + 1) * size]})
        table.to_parquet(folder / f"in/{part}.parquet")
    for name, flags in (("one", []), ("ray", ["--ray"])):
        seconds, _ = run("--input", folder / "in", "--output", folder / name, *flags)
        print(f"{name}: {seconds:.0f} s, {len(texts) / seconds:.1f} rows/s", flush=True)
    print("Same rows:", pd.read_parquet(folder / "one").equals(pd.read_parquet(folder / "ray")))


if __name__ == "__main__":
    print(describe_machine("onnxruntime", "ray"))
    with tempfile.TemporaryDirectory() as scratch:
        {"memory": memory, "rate": rate, "ray": ray}[sys.argv[1]](Path(scratch), sys.argv[2:])
