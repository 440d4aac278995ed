import json
import subprocess
import sys

import pytest

import unbarb
from unbarb import errors


def test_a_pipe_gives_one_line_for_each(run):
    done = run(
        "rewrite", stdin="\ufeffFix the damn door.\r\n\r\ncafé\nI'm going to stab you.".encode()
    )
    assert (done.code, done.out) == (0, "Fix the door.\n\ncafé\n[removed]\n")
    assert done.err == "Text 4 is unresolved: threat.\n"


def test_default_names_the_shipped_generator(run):
    assert run("rewrite", "--model", "default", "Fix the damn door.").out == "Fix the door.\n"


def test_a_crash_is_not_taken_for_a_toxic_text(run, monkeypatch):
    monkeypatch.setattr("unbarb.cli.options.lazy_rewriter", lambda *_: 1 / 0)
    done = run("score", "--check", "Hello.")
    assert done.code == 2 and "ZeroDivisionError" in done.err


def test_json_has_the_documented_fields(run):
    record = json.loads(run("rewrite", "--json", "🙂 Fix the damn door.").out)
    assert list(record) == [
        "source",
        "text",
        "status",
        "edits",
        "toxicity",
        "toxicity_after",
        "sentences",
        "categories",
        "flags",
    ]
    assert record["edits"] == [{"start": 10, "end": 15, "replacement": ""}]
    assert list(record["sentences"][0]) == [
        "start",
        "end",
        "status",
        "toxicity",
        "reason",
        "alternatives",
        "categories",
        "flags",
        "rejected",
    ]
    assert record["text"] == unbarb.rewrite("🙂 Fix the damn door.").text


def test_a_diff_is_coloured_and_shows_markup_and_control_codes_as_text(run, monkeypatch):
    text = "[bold]Hi.\x1b[2J\nFix the damn door."
    assert run("rewrite", "--diff", text).out == "[bold]Hi.\\x1b[2J\nFix the [-damn -]door.\n"
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[31m[-damn -]" in run("rewrite", "--diff", text).out


def test_score_and_generate(run):
    done = run("score", "Lovely day.", "You idiot.", "Это никогда не работает.")
    low, high, foreign = map(float, done.out.split())
    assert low < 0.1 and high > 0.9 and foreign == 0 and "Text 3 has a sentence" in done.err
    assert run("generate", "the damn bus is late .").out.lower().rstrip(" .\n") == "the bus is late"


@pytest.mark.parametrize(
    ("stdin", "message"),
    [
        (b"Hello.\ncaf\xe9\n", "line 2: The text is not UTF-8"),
        (b"Hello.\n" + b"a" * 10**6, "100,000"),
    ],
    ids=["encoding", "length"],
)
def test_a_bad_line_is_named_after_the_good_ones_are_written(run, stdin, message):
    done = run("rewrite", stdin=stdin)
    assert (done.code, done.out) == (2, "Hello.\n") and message in done.err


def test_an_unknown_recipe_key_is_named(run, tmp_path):
    done = run("train", "--dataset", "appdia", "--set", "epoks=2", "--output", tmp_path)
    assert done.code == 2 and "unknown key 'epoks'" in done.err


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    with pytest.raises(unbarb.MissingExtraError, match=r"pip install '\.\[train\]'"):
        errors.require_extra("train", "Training")


def test_help_loads_no_model_library():
    script = "import sys, unbarb.cli; print({'torch', 'onnxruntime', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
