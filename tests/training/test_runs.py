import json
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
import tiny
from safetensors.numpy import load_file

from unbarb import InputError, ModelError
from unbarb.evaluation.judges import Classifier
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.runtime.hub import base_of
from unbarb.runtime.metadata import Metadata
from unbarb.training import train
from unbarb.training.cae import TextItem
from unbarb.training.identity import identify
from unbarb.training.paired import PairedTask, load_splits
from unbarb.training.recipe import parse_recipe
from unbarb.training.resume import differences
from unbarb.training.sampler import LikeSizeSampler
from unbarb.training.task import Item


@pytest.fixture
def recipe(bases, pairs_file):
    def make(base="bart", **changes):
        settings = {
            "pairs": pairs_file,
            "learning_rate": 3e-3,
            "eval_examples": 16,
            "device": "cpu",
        }
        return parse_recipe({"base": str(bases[base]), **settings, **changes})

    return make


@pytest.mark.parametrize(("base", "rank"), [("bart", 0), ("t5", 0), ("bart", 16)])
def test_a_tiny_model_learns_the_toy_task(recipe, tmp_path, base, rank):
    settings = recipe(base, lora_rank=rank, max_steps=500, batch_size=32)
    held_out = load_splits(settings).validation
    generator = Generator(train(settings, tmp_path), Hardware())
    outputs = generator.generate([example.source for example in held_out])
    right = [out == example.references[0] for out, example in zip(outputs, held_out, strict=True)]
    assert len(right) > 100 and np.mean(right) > 0.8
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


class Killed(BaseException):
    pass


def kill_at(monkeypatch, batch_number):
    losses, calls = PairedTask.losses, iter(range(1, 10_000))

    def dying(task, model, batch):
        if model.training and next(calls) == batch_number:
            raise Killed
        return losses(task, model, batch)

    monkeypatch.setattr(PairedTask, "losses", dying)
    return calls


@pytest.mark.parametrize(("rank", "file"), [(4, "adapter_model"), (0, "model")])
def test_a_resumed_run_matches_an_unbroken_one(recipe, tmp_path, monkeypatch, rank, file):
    # Six steps make an epoch, so the break is inside the second. Dropout needs the random state.
    settings = recipe(lora_rank=rank, max_steps=16, eval_steps=4, batch_size=230, dropout=0.1)
    whole = train(settings, tmp_path / "whole")
    calls = kill_at(monkeypatch, 11)
    with pytest.raises(Killed):
        train(settings, tmp_path / "broken")
    half_written = tmp_path / "broken/checkpoints/checkpoint-12"
    half_written.mkdir()
    (half_written / "trainer_state.json").write_text('{"best_')
    resumed = train(settings, tmp_path / "broken")

    assert next(calls) == 11 + 8 + 1  # It went on from step 8.
    np.testing.assert_equal(*(load_file(run / f"{file}.safetensors") for run in (whole, resumed)))


def test_a_folder_that_holds_something_else_is_left_alone(recipe, tmp_path):
    train(recipe(max_steps=1), tmp_path / "run")
    saved = (tmp_path / "run/unbarb.json").stat().st_mtime_ns
    train(recipe(max_steps=1), tmp_path / "run")
    with pytest.raises(InputError, match="differs in alpha"):
        train(recipe(max_steps=1, alpha=2), tmp_path / "run")
    other = tiny.write_pairs(tmp_path / "other.csv", tiny.toy_pairs(30))
    with pytest.raises(InputError, match="differs in the data"):
        train(recipe(max_steps=1, pairs=other), tmp_path / "run")
    with pytest.raises(InputError, match="not an empty folder"):
        train(recipe(max_steps=1), tmp_path)
    assert (tmp_path / "run/unbarb.json").stat().st_mtime_ns == saved


def test_checkpoints_that_another_tool_made_are_left_alone(recipe, tmp_path):
    (tmp_path / "checkpoints/checkpoint-5").mkdir(parents=True)
    with pytest.raises(InputError, match="not an empty folder"):
        train(recipe(max_steps=1), tmp_path)
    assert (tmp_path / "checkpoints/checkpoint-5").exists()


def test_a_base_counts_by_its_weights_and_not_by_its_place(recipe, bases, tmp_path):
    train(recipe(max_steps=1), tmp_path / "run")
    moved = shutil.copytree(bases["bart"], tmp_path / bases["bart"].name)
    elsewhere = recipe(max_steps=1).model_copy(update={"base": str(moved)})
    train(elsewhere, tmp_path / "run")
    assert str(bases["bart"]) not in (tmp_path / "run/unbarb.json").read_text()
    tiny.save(moved, tiny.bart, init_std=0.3)
    with pytest.raises(InputError, match="differs in the base model's weights"):
        train(elsewhere, tmp_path / "run")


@pytest.mark.parametrize("missing", ["tokenizer", "config"])
def test_a_base_that_lacks_a_file_is_refused(recipe, bases, tmp_path, missing):
    shutil.copytree(bases["bart"], tmp_path / "base", ignore=shutil.ignore_patterns(f"{missing}*"))
    with pytest.raises(ModelError, match=missing):
        train(recipe().model_copy(update={"base": str(tmp_path / "base")}), tmp_path / "run")


def test_a_setting_that_a_stored_run_predates_counts_as_its_default(recipe):
    stored = identify(recipe(), "data")
    del stored["recipe"]["short_list"]
    assert differences(stored, identify(recipe(), "data")) == []
    assert differences(stored, identify(recipe(short_list=True), "data")) == ["short_list"]


@pytest.mark.parametrize("key", ["fluency", "entailment"])
def test_a_scorer_in_a_folder_counts_by_its_weights(recipe, tmp_path, key):
    def identity(parent, answer):
        folder = tiny.save(tmp_path / parent / "scorer", tiny.always, answer, ("no", "entailment"))
        return identify(recipe(own_candidates=2, **{key: str(folder)}), "data")

    stored = identity("first", 0)
    assert differences(stored, identity("moved", 0)) == []
    assert differences(stored, identity("other", 1)) == [f"the {key} model's weights"]


def test_an_adapter_is_trained_further(recipe, bases, tmp_path):
    first = train(recipe(max_steps=5), tmp_path / "first")
    further = recipe(max_steps=2, learning_rate=1e-6).model_copy(update={"base": str(first)})
    second = train(further, tmp_path / "second")
    before, after = (load_file(run / "adapter_model.safetensors") for run in (first, second))
    assert 0 < max(np.abs(before[name] - after[name]).max() for name in before) < 1e-5
    assert base_of(second) == bases["bart"]
    whole = train(further.model_copy(update={"lora_rank": 0}), tmp_path / "whole")
    assert base_of(whole) == whole
    with pytest.raises(InputError, match="set lora_rank to 16"):
        train(further.model_copy(update={"lora_rank": 4}), tmp_path / "other")


def test_an_adapter_whose_base_has_moved_says_what_to_change(tmp_path):
    config = {"base_model_name_or_path": str(tmp_path / "gone")}
    (tmp_path / "adapter_config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match=r"gone, which is not there.*adapter_config"):
        Generator(tmp_path, Hardware())


def test_early_stopping_keeps_the_best_step(recipe, tmp_path):
    # The validation pairs contradict the training pairs, so their loss soon rises.
    wrong = [(f"{word} {word}", "darn awful darn") for word in tiny.WORDS]
    validation = tiny.write_pairs(tmp_path / "wrong.csv", wrong)
    settings = recipe(validation=validation, max_steps=200, eval_steps=5, patience=2, lora_rank=0)
    provenance = Metadata.read(train(settings, tmp_path / "run")).provenance
    assert provenance["saved_step"] + 10 == provenance["steps"] < 200


def test_two_processes_train_one_model(bases, pairs_file, tmp_path):
    command = f"--base {bases['bart']} --pairs {pairs_file} --output {tmp_path} --batch-size 32"
    launch = "-m accelerate.commands.launch --multi_gpu --num_processes 2"
    with socket.create_server(("127.0.0.1", 0)) as free:
        launch += f" --main_process_port {free.getsockname()[1]}"
    subprocess.run(
        [
            sys.executable,
            *launch.split(),
            "-m",
            "unbarb",
            "train",
            "--device",
            "cpu",
            *command.split(),
        ],
        check=True,
        timeout=300,
    )
    provenance = Metadata.read(tmp_path).provenance
    assert provenance["processes"] == 2
    assert provenance["steps"] == -(-provenance["training_pairs"] // 64)
    losses = [e["loss"] for e in json.loads((tmp_path / "history.json").read_text()) if "loss" in e]
    assert losses[-1] < losses[0]


def test_the_sampler_gives_every_item_once_in_batches_of_like_size():
    sampler = LikeSizeSampler([Item([0] * (index % 10)) for index in range(103)], 10, seed=0)
    first = list(sampler)
    assert sorted(first) == list(range(103))
    assert all(np.ptp([i % 10 for i in first[s : s + 10]]) <= 1 for s in range(0, 100, 10))
    sampler.set_epoch(1)
    assert list(sampler) != first


def test_attributes_take_turns_and_the_smaller_corpus_is_repeated():
    items = [TextItem([0], "", int(index < 7)) for index in range(30)]
    order = list(LikeSizeSampler(items, 4, seed=0))
    assert [items[index].attribute for index in order] == ([1] * 4 + [0] * 4) * 6
    assert set(order) == set(range(30))


def test_a_classifier_learns_classes_from_files_and_serves_as_a_judge(run, bases, tmp_path):
    sources, references = zip(*tiny.toy_pairs(300), strict=True)
    (tmp_path / "toxic.txt").write_text("\n".join(sources))
    (tmp_path / "civil.txt").write_text("\n".join(references))
    flags = ["--base", bases["bert"], "--learning-rate", 0.01, "--lora-rank", 0, "--epochs", 4]
    corpora = [f"--corpus={name}={tmp_path / name}.txt" for name in ("toxic", "civil")]
    done = run("train", "--objective", "classifier", "--output", tmp_path / "run", *corpora, *flags)
    assert (done.code, done.out) == (0, "")
    judge = Classifier(str(tmp_path / "run"), "cpu", ["civil"])
    assert (judge.probability(["red darn cat cat", "poor red cat cat"]) > 0.5).tolist() == [
        False,
        True,
    ]


def test_a_multi_label_adapter_skips_unknown_labels_and_runs_without_torch(recipe, tmp_path):
    rows = [
        {
            "text": text,
            "darn": int("darn" in text),
            "awful": int("awful" in text) if i % 2 else None,
        }
        for i, text in enumerate(text for pair in tiny.toy_pairs(400) for text in pair)
    ]
    for row in rows[::6]:
        row["awful"] = int("awful" in row["text"])
    table = tmp_path / "labels.jsonl"
    table.write_text("\n".join(map(json.dumps, rows)))
    data = {"objective": "classifier", "pairs": None, "labelled": table, "validation_share": 0.2}
    folder = train(recipe("bert", **data, epochs=10, learning_rate=3e-3), tmp_path / "run")

    texts = ["darn dog dog", "awful dog dog fish", "dog dog"]
    encoder = Encoder(folder, Hardware(precision="fp32"))
    slope, intercept = np.array(encoder.metadata.calibration).T
    probabilities = 1 / (1 + np.exp(-(slope * encoder.encode(texts) + intercept)))
    assert encoder.metadata.labels == ["awful", "darn"]
    assert probabilities.round().tolist() == [[0, 1], [1, 0], [0, 0]]
    in_torch = Classifier(str(folder), "cpu", ["darn"]).probability(texts)
    assert probabilities[:, 1] == pytest.approx(in_torch, abs=1e-4)
