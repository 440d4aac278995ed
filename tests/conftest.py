import io
import os
import shutil
import sys
from types import SimpleNamespace

import unbarb  # First, to switch off the telemetry of what follows.  # isort: skip

import pytest
import tiny
from hypothesis import settings

from unbarb.cli import main

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNBARB_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in ("UNBARB_DATA", "UNBARB_POLICY", "UNBARB_WRITER_KEY"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def bases(tmp_path_factory):
    """Folders of untrained tiny models, by architecture."""
    root = tmp_path_factory.mktemp("bases")
    makers = (tiny.bart, tiny.t5, tiny.bert, tiny.gpt2)
    return {make.__name__: tiny.save(root / make.__name__, make) for make in makers}


@pytest.fixture(scope="session")
def pairs_file(tmp_path_factory):
    return tiny.write_pairs(tmp_path_factory.mktemp("data") / "pairs.csv", tiny.toy_pairs(1500))


@pytest.fixture(scope="session")
def judges(tmp_path_factory, bases):
    """Tiny judges for each role. Every output is civil, fluent and entailed to them."""
    root = tmp_path_factory.mktemp("judges")
    return {
        "sta": str(tiny.save(root / "sta", tiny.always, 1, ("toxic", "civil"))),
        "sim": str(bases["bert"]),
        "fl": str(tiny.save(root / "fl", tiny.always, 1, ("odd", "acceptable"))),
        "ppl": str(bases["gpt2"]),
        "nli": str(tiny.save(root / "nli", tiny.always, 2, ("no", "neutral", "entailment"))),
    }


@pytest.fixture(scope="session")
def rewriter():
    """The shipped models."""
    return unbarb.Rewriter.load()


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command in this process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=captured.out, err=captured.err)

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed.")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(
            executable_path=path, args=quiet, chromium_sandbox=not as_root
        )
