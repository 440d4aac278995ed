"""A warm run keeps to its own machine, native code included."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from unbarb.telemetry import SWITCHES

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs LD_PRELOAD and a compiler"
)


@pytest.fixture
def watched(tmp_path):
    """Run Python with an empty home. Gives its output, its network calls and the files it left."""
    library, log, home = tmp_path / "no_network.so", tmp_path / "log", tmp_path / "home"
    source = Path(__file__).with_name("no_network.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    home.mkdir()
    log.touch()
    # ONNX Runtime keeps quiet where it sees a CI service's variables, so few are passed on.
    environment = {name: os.environ[name] for name in ("PATH", "UNBARB_CACHE")}
    environment |= {"LD_PRELOAD": str(library), "NETWORK_LOG": str(log), "HOME": str(home)}

    def run(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.stdout, log.read_text().split(), list(home.rglob("*"))

    return run


def test_a_warm_run_opens_no_connection_and_stores_no_device_identifier(rewriter, watched):
    expected = rewriter.rewrite("The damn export is broken.").text
    assert watched("-m", "unbarb", "rewrite", "The damn export is broken.") == (
        f"{expected}\n",
        [],
        [],
    )


def test_the_watch_sees_a_connection(watched):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.socket().connect({server.getsockname()})"
        assert "connect" in watched("-c", code)[1]


def test_the_switches_are_set_before_any_library_that_reads_them(watched):
    code = (
        "import os, sys, unbarb;"
        "print({'onnxruntime', 'huggingface_hub', 'ray'} & set(sys.modules),"
        f"[os.environ[name] for name in {list(SWITCHES)}])"
    )
    assert watched("-c", code)[0] == f"set() {list(SWITCHES.values())}\n"
