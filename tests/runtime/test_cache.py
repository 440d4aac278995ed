import json
import os
import shutil
import subprocess
import sys

import pytest
import tiny

from unbarb import ModelError
from unbarb.runtime import convert
from unbarb.runtime.cache import prepared
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator


@pytest.fixture
def model(bases, tmp_path, monkeypatch):
    monkeypatch.setenv("UNBARB_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(bases["bart"], tmp_path / "model")


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "name", ["weights.bin", "decoder.onnx", "tokenizer.json", "checksums.json"]
)
@pytest.mark.parametrize("damage", [flip_a_byte, os.unlink, lambda path: path.write_bytes(b"")])
def test_a_damaged_cache_is_made_again(model, name, damage):
    path = prepared(model, int8=True) / name
    intact = path.read_bytes()
    damage(path)
    assert (prepared(model, int8=True) / name).read_bytes() == intact


def test_an_interrupted_conversion_leaves_nothing_that_looks_finished(model, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(convert, "_tokenizer", interrupt)
    with pytest.raises(KeyboardInterrupt):
        prepared(model, int8=True)
    assert not [path for path in (tmp_path / "cache/models").iterdir() if path.is_dir()]


def test_processes_that_start_together_convert_once_and_without_torch(model):
    script = (
        "import sys, atexit; from unbarb.cli import main;"
        "atexit.register(lambda: print({'torch', 'transformers'} & set(sys.modules))); main()"
    )
    command = [sys.executable, "-c", script, "generate", "--model", model, "darn cat"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen(command, **pipes) for _ in range(3)]
    outputs, messages = zip(
        *(process.communicate(timeout=200) for process in processes), strict=True
    )
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert len(set(outputs)) == 1 and outputs[0].endswith("set()\n")
    assert "".join(messages).count("Preparing") == 1


def test_a_retrained_folder_is_converted_again(model):
    before = prepared(model, int8=True)
    tiny.save(model, tiny.bart, init_std=0.5)
    assert prepared(model, int8=True) != before


def command(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "unbarb", *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def test_a_prepared_cache_is_enough_with_no_network_and_no_downloads(rewriter, tmp_path):
    text = "WHO THE HELL CHANGED THE PASSWORD?!"
    done = command("rewrite", text, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert (done.stdout, done.stderr) == ("WHO CHANGED THE PASSWORD?!\n", "")


def test_no_network_and_no_cache_says_what_to_do(tmp_path):
    empty = dict.fromkeys(["HF_HUB_CACHE", "UNBARB_CACHE"], str(tmp_path))
    done = command("rewrite", "hello", HF_HUB_OFFLINE="1", **empty)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "unbarb download" in done.stderr and "--model small" in done.stderr


def test_pickled_weights_are_refused(model):
    (model / "model.safetensors").rename(model / "pytorch_model.bin")
    with pytest.raises(ModelError, match="never pickles"):
        Generator(model, Hardware())


def test_a_later_format_is_refused(model):
    (model / "unbarb.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match="format version 99"):
        Generator(model, Hardware())


def test_damaged_weights_and_other_architectures_are_named(model, bases):
    (model / "model.safetensors").write_bytes(b"not weights")
    with pytest.raises(ModelError, match="damaged"):
        Generator(model, Hardware())
    with pytest.raises(ModelError, match="type 'gpt2'"):
        Generator(bases["gpt2"], Hardware())
    with pytest.raises(ModelError, match="neither a model folder"):
        Generator(model / "missing", Hardware())
