import errno
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from unbarb.cli.files import with_ray_address
from unbarb.jobs import journal
from unbarb.jobs.cluster import divide
from unbarb.rewriter import Rewriter

COMMAND = [sys.executable, "-m", "unbarb"]
RUDE, CIVIL = "Who moved my damn chair?", "Who moved my chair?"


def texts(count, start=0):
    return [f"Part {n} fits." if n % 200 else RUDE for n in range(start, start + count)]


@pytest.fixture
def table(tmp_path):
    (tmp_path / "in.csv").write_text("\n".join(["body", *texts(1200)]))
    return ["--input", tmp_path / "in.csv", "--output", tmp_path / "out.csv"]


@pytest.fixture
def seen(monkeypatch):
    """The texts that reach the models."""
    found, rewrite_many = [], Rewriter.rewrite_many
    monkeypatch.setattr(
        Rewriter, "rewrite_many", lambda self, new: found.extend(new) or rewrite_many(self, new)
    )
    return found


def wait_for(condition, process):
    deadline = time.monotonic() + 200
    while not (found := condition()):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return found


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_stopped_run_resumes_only_with_the_same_input_and_settings(
    run, table, tmp_path, monkeypatch, seen, stop
):
    expected, append = run("rewrite", *table[:2]).out, journal.Journal.append
    assert len(seen) == len(set(seen)) == 1195

    def cut_short(self, verdicts):
        append(self, verdicts)
        os.truncate(self.path, self.path.stat().st_size - 1)
        raise stop

    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "append", cut_short)
        assert "The same command goes on" in run("rewrite", *table).err
    assert sorted(path.name for path in tmp_path.iterdir()) == [".out.csv.progress", "in.csv"]

    assert "another threshold" in run("rewrite", *table, "--threshold=0.9").err
    original = table[1].read_text()
    table[1].write_text(original.replace("Part 599", "Part 999"))
    assert "another input" in run("rewrite", *table).err
    table[1].write_text(original)
    seen.clear()
    assert "Resuming after 511 of 1,200" in run("rewrite", *table).err
    assert table[3].read_text() == expected and "Part 1 fits." not in seen
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_a_version_1_journal_opens_and_restart_discards_it(run, tmp_path):
    (tmp_path / "in.txt").write_text("One\nTwo\n")
    flags = "--input", tmp_path / "in.txt", "--output", tmp_path / "out.txt"
    stored = '{"format_version": 1, "task": "rewrite", "model": "default", "threshold": 0.5}\n'
    for extra, expected in [([], "Stored\nTwo\n"), (["--restart"], "One\nTwo\n")]:
        (tmp_path / ".out.txt.progress").write_text(stored + '["Stored", "rewritten", 0.9]\n')
        run("rewrite", *flags, *extra)
        assert flags[3].read_text() == expected


def test_a_killed_run_resumes_and_a_closed_pipe_is_quiet(run, table, tmp_path):
    table[1].write_text("\n".join(["body", *texts(5000)]))
    progress = tmp_path / ".out.csv.progress"
    with subprocess.Popen([*COMMAND, "score", *table]) as process:
        wait_for(lambda: progress.exists() and progress.stat().st_size, process)
        process.kill()
    assert not table[3].exists()
    assert "5,000 rows: 4,975 clean, 25 toxic" in run("score", *table).err
    assert [line.split(",")[0] for line in table[3].read_text().splitlines()[1:]] == texts(5000)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "score", "--column=body", *table[:2]], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_the_input_and_a_running_jobs_output_are_safe(run, table, tmp_path, monkeypatch):
    (tmp_path / "link.csv").hardlink_to(table[1])
    assert "never overwritten" in run("rewrite", *table[:3], tmp_path / "link.csv").err
    assert "must be a file" in run("rewrite", *table[:3], tmp_path).err
    assert "apart from" in run("rewrite", "--input", tmp_path, "--output", tmp_path / "out").err
    monkeypatch.setattr(journal, "_LOCK_SECONDS", 0)
    with journal.locked(table[3]):
        assert "Another run" in run("rewrite", *table).err


def test_a_folder_skips_its_finished_files(run, tmp_path, seen):
    (tmp_path / "in/deep").mkdir(parents=True)
    for name, text in [("a.txt", RUDE), ("deep/b.txt", "Hello"), ("_notes.txt", "")]:
        (tmp_path / "in" / name).write_text(text)
    flags = "--input", tmp_path / "in/**/*.txt", "--output", tmp_path / "out"
    run("rewrite", *flags)
    (tmp_path / "out/deep/b.txt").unlink()
    again = run("rewrite", *flags).err
    assert "2 files, of which 1 were" in again and "1 rewritten, 1 clean" in again
    assert seen == [RUDE, "Hello", "Hello"]
    assert "another unresolved" in run("rewrite", *flags, "--unresolved=keep").err
    assert "0 were finished" in run("rewrite", *flags, "--unresolved=keep", "--restart").err


def test_ray_gives_every_row_once_though_a_worker_is_killed(run, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    pq.write_table(pa.table({"body": texts(4000)}), source / "a.parquet")
    lines = [json.dumps({"body": text}) for text in texts(400, 4000)]
    (source / "b.jsonl").write_text("\n".join(lines))
    flags = ["--input", source, "--output", output]

    def worker():
        """The process that is writing a.parquet, once it has done some rows."""
        progress = output / ".a.parquet.progress"
        if progress.exists() and progress.stat().st_size:
            actors = [p for p in psutil.Process(job.pid).children(True) if "ray::" in p.name()]
            files = {file.path: actor for actor in actors for file in actor.open_files()}
            return files[str(output / ".a.parquet.partial")]
        return None

    command = [
        *COMMAND,
        "rewrite",
        "--ray",
        "--workers=2",
        *flags,
        "--report",
        tmp_path / "ray.json",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        wait_for(worker, job).send_signal(signal.SIGKILL)
        assert not (output / "a.parquet").exists()
        assert "4,400 rows: 4,378 clean, 22 rewritten" in job.communicate(timeout=200)[1]
    rows = pq.read_table(output / "a.parquet").to_pylist()
    rows += map(json.loads, (output / "b.jsonl").read_text().splitlines())
    assert [row["body_civil"] for row in rows] == [t.replace(RUDE, CIVIL) for t in texts(4400)]
    assert "2 were finished before" in run("rewrite", *flags, "--report", tmp_path / "one.json").err
    report = (tmp_path / "ray.json").read_text()
    assert report == (tmp_path / "one.json").read_text() and '"count": 22' in report


def test_cores_are_divided_between_workers():
    assert divide([8], 100, None, None) == (8, 1)
    assert divide([8], 2, None, None) == divide([8], 100, 2, None) == (2, 4)
    assert divide([0, 6, 6], 3, None, None) == (3, 3)
    assert divide([8], 100, None, 2) == (4, 2)


def test_ray_takes_an_address_or_none():
    assert with_ray_address(["--ray", "--ray", "auto", "--ray"]) == [
        "--ray=local",
        *["--ray", "auto"],
        "--ray=local",
    ]


def test_a_rewriter_is_pickled_by_reference_and_survives_a_fork(rewriter, monkeypatch):
    strict = Rewriter(rewriter.models, type(rewriter.options)(block=["chair"]))
    assert strict.score("A chair").toxic and len(pickle.dumps(strict)) < 2000
    monkeypatch.setattr(pickle, "inherited", strict, raising=False)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(strict.score, ["A chair"]).get(60).toxic
        code = "__import__('pickle').inherited.score('A chair')"
        assert pool.apply_async(eval, [code]).get(60).toxic
