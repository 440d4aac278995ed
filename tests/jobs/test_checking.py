"""--check never passes what it did not read."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

RUDE = "Who moved my damn chair?"


@pytest.mark.parametrize(
    ("name", "data", "flags", "code", "said"),
    [
        ("a.csv", f"id,body\n1,{RUDE}\n", [], 1, r"a.csv:2: toxic \(.\...\) in body: profanity\n"),
        ("a.csv", f"id,body\n1,Hi\n{RUDE}\n2,Ho\n", ["--column=body"], 2, "a.csv:3: skipped"),
        ("a.csv", f"Well, {RUDE}\nHello\n", ["--no-header", "--column=1"], 1, "a.csv:1: toxic"),
        (
            "a.jsonl",
            '{"a": "Hi"}\n' + json.dumps({"a": [RUDE]}),
            ["--select=$.a"],
            2,
            "Add --select",
        ),
        ("a.csv", f"1,{RUDE}\n2,Hello all\n", [], 1, "a.csv:1: toxic"),
        ("a.csv", f"1,{RUDE}\n2,Hello all\n", ["--no-header", "--column=2"], 1, "a.csv:1: toxic"),
        ("a.csv", f"{RUDE}\nid,body\n1,Hi\n2,Ho\n", ["--column=body"], 1, "a.csv:1: toxic"),
        (
            "a.csv",
            "body\nHello all\n",
            ["--on-error=keep", "--max-characters=5"],
            2,
            "a.csv:2: skipped",
        ),
        ("a.jsonl", json.dumps({"title": "Hi", "post": {"body": RUDE}}), [], 2, r"\$.post.body"),
        ("a.jsonl", json.dumps({"title": "Hi", "post": {"body": RUDE}}), ["--column=title"], 0, ""),
        (
            "a.jsonl",
            '{"body": "Hi"}\n' + json.dumps({"a": [RUDE]}),
            ["--column=body"],
            2,
            r"\$.a\[\*\]",
        ),
    ],
)
def test_a_file(rewrite, name, data, flags, code, said):
    done = rewrite(name, data, "--check", *flags)
    assert done.code == code and re.search(said, done.out + done.err)
    assert "damn" not in done.out + done.err


def test_a_folder(run, tmp_path):
    for name in ("a.txt", "README.md", "logo.png"):
        (tmp_path / name).write_text("Hello")
    assert run("score", "--check", "--input", tmp_path).code == 0
    (tmp_path / "old.xls").write_text("Hello")
    done = run("score", "--check", "--input", tmp_path)
    assert done.code == 2 and "old.xls: skipped" in done.err
    (tmp_path / "README.md").write_text(RUDE)
    assert run("score", "--check", "--input", tmp_path).code == 1


def test_the_pre_commit_hooks_command(run, tmp_path):
    hook = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    for name, text in (("a.md", "Hello"), ("b.txt", RUDE)):
        (tmp_path / name).write_text(text)
    command = re.search(r"entry: unbarb (.*)", hook)[1].split()
    assert "b.txt:1: toxic" in run(*command, tmp_path / "a.md", tmp_path / "b.txt").out


@pytest.mark.parametrize("piped", [False, True])
def test_output_that_is_appended_to_the_input_is_refused(tmp_path, piped):
    (path := tmp_path / "a.txt").write_text("Hello\n")
    command = [sys.executable, "-m", "unbarb", "score", *([] if piped else ["--input", path])]
    with path.open() as source, path.open("a") as end:
        done = subprocess.run(
            command, stdin=source, stdout=end, stderr=subprocess.PIPE, timeout=100
        )
    assert (done.returncode, path.read_text()) == (2, "Hello\n")
