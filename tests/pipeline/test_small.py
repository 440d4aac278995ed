"""The small writer, and what needs no download."""

import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unbarb
from unbarb.paths import GENERATOR, WEIGHTS
from unbarb.write.changes import changed, changes_between, words_of

RUDE, CIVIL = "Who moved my damn chair?", "Who moved my chair?"
WORDS = st.lists(
    st.sampled_from(["the", "bus", "is", "late", "don't", "12"]), min_size=1, max_size=7
)


@given(WORDS, WORDS)
def test_any_rewrite_is_a_list_of_changes(old, new):
    source, rewrite = " ".join(old) + ".", " ".join(new) + "."
    assert changed(source, words_of(source), changes_between(source, rewrite)) == rewrite


def test_the_large_writer_is_loaded_only_for_what_the_small_one_leaves():
    rewriter = unbarb.Rewriter.load()

    def has_large():
        return any(name == GENERATOR for _, name in rewriter.models._loaded[os.getpid()][1])

    assert rewriter.rewrite(RUDE).text == CIVIL and not has_large()
    rewriter.rewrite(RUDE, min_sendable=1)
    assert has_large()
    assert unbarb.Rewriter.load("small").generate([RUDE, ""]) == [CIVIL, ""]


def test_small_needs_no_network_and_no_cache_and_the_default_says_so(tmp_path):
    (tmp_path / "home").write_text("Nothing can be made in a file, even by root.")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("UNBARB", "HF_", "XDG"))}
    settings = {"env": kept | {"HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1"}, "text": True}
    command = [sys.executable, "-m", "unbarb", "rewrite", RUDE]
    small = subprocess.run([*command, "--model=small"], capture_output=True, **settings)
    assert (small.stdout, small.stderr) == (f"{CIVIL}\n", "")
    default = subprocess.run(command, capture_output=True, **settings)
    assert (default.returncode, default.stdout) == (2, "") and "--model small" in default.stderr


def test_a_users_own_folder_called_small_is_still_theirs(bases, tmp_path, monkeypatch):
    (tmp_path / "small").symlink_to(bases["bart"])
    monkeypatch.chdir(tmp_path)
    assert unbarb.Rewriter.load("small").rewrite(RUDE).status == "unresolved"


@pytest.mark.parametrize("command", [["download"], ["download", "--model=small"]])
def test_download(run, command):
    assert "ready" in run(*command).err


def test_the_package_is_within_its_size():
    sizes = [
        p.stat().st_size for p in WEIGHTS.parent.rglob("*") if p.is_file() and p.suffix != ".pyc"
    ]
    assert sum(sizes) <= 80e6 and max(sizes) <= 50e6
