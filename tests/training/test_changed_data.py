"""Runs that began before the project changed their data."""

import json

import pytest
import tiny

from unbarb import InputError
from unbarb.files.labelled import Labelled, LabelledSet
from unbarb.files.pairs import Example
from unbarb.paths import GENERATOR
from unbarb.runtime.metadata import Metadata
from unbarb.stages import CATEGORIES
from unbarb.training import classifier, paired, resume, train
from unbarb.training.identity import identify
from unbarb.training.recipe import parse_recipe
from unbarb.training.trainer import TaskTrainer

WARNING = "prepares differently"


class Killed(BaseException):
    pass


@pytest.fixture
def recipe(bases):
    def make(base="bart", **changes):
        settings = {"batch_size": 8, "eval_steps": 2, "eval_examples": 4, "validation_share": 0.2}
        return parse_recipe({"base": str(bases[base]), "device": "cpu", **settings, **changes})

    return make


def stop(recipe, output, step):
    compute = TaskTrainer.compute_loss

    def dying(trainer, model, *arguments, **options):
        if model.training and trainer.state.global_step == step:
            raise Killed
        return compute(trainer, model, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(TaskTrainer, "compute_loss", dying)
        train(recipe, output)


def unmark(path):
    """Make a run's record as data version 1 has it."""
    stored = json.loads(path.read_text())
    record = stored.get("provenance", stored)
    del record["data_version"], record["first_data_version"]
    path.write_text(json.dumps(stored))


def set_pairs(monkeypatch, count):
    examples = [Example(source, (rewrite,)) for source, rewrite in tiny.toy_pairs(count)]
    monkeypatch.setattr(paired, "generator_mix", lambda _: examples)


def set_labels(monkeypatch, count, names):
    examples = [
        Labelled(text, {name: float((n + i) % 3 == 0) for i, name in enumerate(names)})
        for n, (text, _) in enumerate(tiny.toy_pairs(count))
    ]
    monkeypatch.setitem(classifier._MIXES, "detector", lambda _: LabelledSet(examples, True))


@pytest.mark.parametrize(("count", "steps"), [(120, range(9, 20)), (20, [4])])
def test_a_run_goes_on_with_more_or_fewer_pairs(
    recipe, tmp_path, monkeypatch, caplog, count, steps
):
    settings = recipe(dataset="generator", patience=1)
    set_pairs(monkeypatch, 70)
    stop(settings, tmp_path, 4)
    unmark(tmp_path / "checkpoints/run.json")
    state = tmp_path / "checkpoints/checkpoint-4/trainer_state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"best_metric": -1.0}))
    set_pairs(monkeypatch, count)
    with pytest.raises(InputError, match="differs in seed"):
        train(settings.model_copy(update={"seed": 1}), tmp_path)
    provenance = Metadata.read(train(settings, tmp_path)).provenance
    assert WARNING in caplog.text and provenance["steps"] in steps
    assert provenance["saved_step"] >= min(steps)  # The other data's best loss is forgotten.


def test_only_an_unmarked_run_may_differ_and_it_stays_finished(recipe, tmp_path, monkeypatch):
    settings = recipe(dataset="generator", max_steps=1)
    set_pairs(monkeypatch, 30)
    record = train(settings, tmp_path) / "unbarb.json"
    set_pairs(monkeypatch, 40)
    with pytest.raises(InputError, match="differs in the data"):
        train(settings, tmp_path)
    unmark(record)
    before = record.read_text()
    assert (train(settings, tmp_path) / "unbarb.json").read_text() == before


def test_a_run_from_an_earlier_shipped_generator_goes_on(recipe, tmp_path, caplog):
    now = identify(recipe(pairs="a.csv").model_copy(update={"base": str(GENERATOR)}), "data")
    resume.begin(tmp_path, now | {"base_hash": "1db6c76cb717"})
    assert not resume.is_finished(tmp_path, now) and "earlier shipped generator" in caplog.text
    resume.begin(tmp_path, now | {"base_hash": "another"})
    with pytest.raises(InputError, match="base model's weights"):
        resume.is_finished(tmp_path, now)


def test_changed_pairs_of_a_users_are_an_error_in_any_run(recipe, tmp_path):
    settings = recipe(pairs=tiny.write_pairs(tmp_path / "a.csv", tiny.toy_pairs(30)), max_steps=1)
    unmark(train(settings, tmp_path / "run") / "unbarb.json")
    tiny.write_pairs(settings.pairs, tiny.toy_pairs(40))
    with pytest.raises(InputError, match="differs in the data"):
        train(settings, tmp_path / "run")


def test_a_detector_keeps_its_three_labels_through_every_stop(recipe, tmp_path, monkeypatch):
    settings = recipe("bert", objective="classifier", dataset="detector", max_steps=6, patience=0)
    three = ["identity_attack", "threat", "toxic"]
    set_labels(monkeypatch, 50, three)
    stop(settings, tmp_path, 2)
    unmark(tmp_path / "checkpoints/run.json")
    set_labels(monkeypatch, 70, CATEGORIES)
    stop(settings, tmp_path, 4)
    for _ in range(2):
        metadata = Metadata.read(train(settings, tmp_path))
        assert (metadata.labels, metadata.provenance["steps"]) == (three, 6)


def test_toxic_is_the_greatest_of_the_rude_categories():
    row = Labelled("text", {"profanity": 0.0, "insult": 0.5, "threat": 0.0, "self_harm": 1.0})
    [mapped] = classifier.with_three_labels(LabelledSet([row], True)).examples
    assert mapped.labels == {"toxic": 0.5, "threat": 0.0}


def test_a_table_may_be_split_anew_but_not_swapped(recipe, tmp_path, caplog):
    def table(name, count):
        rows = (f"{rude},toxic\n{civil},civil\n" for rude, civil in tiny.toy_pairs(count))
        (tmp_path / name).write_text("text,label\n" + "".join(rows))
        return recipe(objective="cae", labelled=tmp_path / name, max_steps=3, patience=0)

    stop(table("a.csv", 40), tmp_path / "run", 2)
    unmark(tmp_path / "run/checkpoints/run.json")
    with pytest.raises(InputError, match="differs in the data"):
        train(table("b.csv", 50), tmp_path / "run")
    assert Metadata.read(train(table("a.csv", 50), tmp_path / "run")).provenance["steps"] == 3
    assert WARNING in caplog.text
