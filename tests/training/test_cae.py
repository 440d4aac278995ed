import logging
from itertools import permutations

import numpy as np
import pytest
import tiny
import torch
from safetensors.numpy import load_file

import unbarb
from unbarb import InputError
from unbarb.runtime.engine import Hardware
from unbarb.training import run as training_run
from unbarb.training import train
from unbarb.training.attributes import load_attributes
from unbarb.training.cae import CaeTask
from unbarb.training.recipe import parse_recipe
from unbarb.write.generators import load_generator
from unbarb.write.markers import Markers

MARKS = {"rude": "darn", "😠": "awful", "civil": "poor"}


@pytest.fixture(scope="module")
def recipe(bases, tmp_path_factory):
    root, corpus = tmp_path_factory.mktemp("corpora"), {}
    for seed, (name, mark) in enumerate(MARKS.items()):
        corpus[name] = root / f"{seed}.txt"
        corpus[name].write_text("\n".join(tiny.marked(mark, 200 * (seed + 1), seed)))

    def make(base="bart", **changes):
        settings = {"corpus": corpus, "lora_rank": 0, "learning_rate": 3e-3, "eval_examples": 16}
        return parse_recipe(
            {"objective": "cae", "base": str(bases[base]), "device": "cpu", **settings, **changes}
        )

    return make


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    settings = recipe(max_steps=300, batch_size=32, empty_rate=0)
    return train(settings, tmp_path_factory.mktemp("cae"))


def test_a_tiny_model_learns_a_transfer_among_three_attributes(trained):
    generator = load_generator(trained, Hardware())
    for source, to in permutations(MARKS, 2):
        outputs = generator.generate(list(tiny.marked(MARKS[source], 30, 9)), to)
        assert np.mean(np.array(outputs) == list(tiny.marked(MARKS[to], 30, 9))) > 0.7


def test_the_command_transfers_and_lists_the_attributes(run, trained, bases):
    assert run("generate", "--model", trained, "--to", "rude", "poor cat").out.startswith("darn")
    assert run("generate", "--model", trained, "red awful cat").out == "red poor cat\n"
    unknown = run("generate", "--model", trained, "--to", "polite", "darn cat")
    assert unknown.code == 2 and "It has: rude, 😠, civil." in unknown.err
    assert "not a CAE model" in run("generate", "--model", bases["t5"], "--to", "x", "cat").err


def test_guidance_steers_what_is_written(trained, monkeypatch):
    fish = 1000.0 * (np.array(tiny.VOCABULARY) == "fish")
    monkeypatch.setattr(Markers, "token_evidence", lambda *_: fish)
    assert set(load_generator(trained, Hardware()).generate(["darn cat"])[0].split()) == {"fish"}


def test_an_output_that_holds_a_marker_gives_way_to_a_beam_without_one(trained, monkeypatch):
    generator = load_generator(trained, Hardware())
    monkeypatch.setattr(generator, "generate_tokens", lambda *_: [generator.tokenise("darn cat")])
    assert generator.generate(["red darn cat"]) == ["red poor cat"]


def test_a_model_trained_toward_civil_works_in_the_pipeline(trained, rewriter):
    lenient = unbarb.Rewriter.load(trained, critic=lambda pairs: [1.0] * len(pairs))
    result = lenient.rewrite("Red awful cat", block=["awful"])
    assert (result.text, result.status) == ("Red poor cat", "rewritten")


def test_evaluate_judges_each_output_against_its_destination(run, trained, judges, tmp_path):
    (tmp_path / "test.csv").write_text("source,to\nred darn cat,civil\nred poor cat,rude\n")
    judge = tiny.save(tmp_path / "judge", tiny.always, 2, tuple(MARKS))
    flags = [f"--judge={role}={name}" for role, name in (judges | {"sta": judge}).items()]
    command = ["evaluate", "--dataset", tmp_path / "test.csv", "--model", trained, *flags]
    assert '"acc": 0.5' in run(*command, "--json", "--scores", tmp_path / "scores").out
    assert '"output": "red darn cat"' in (tmp_path / "scores").read_text().splitlines()[1]


def test_no_gradient_flows_through_the_pseudo_transfer(recipe):
    task, passes = CaeTask(recipe(dae_weight=0, cycle_start=0)), []
    task.model.get_decoder().register_forward_hook(
        lambda _, __, output: passes.append(output.last_hidden_state.requires_grad)
    )
    losses = task.losses(task.model.train(), task.collate(task.train[:4]))
    assert len(passes) > 1 and passes == [False] * (len(passes) - 1) + [True]
    assert set(losses) == {"loss", "cc"} and task.model.training


def test_the_loss_is_the_weighted_sum_and_the_code_is_not_scored(recipe):
    task = CaeTask(recipe(dae_weight=2, cc_weight=0.5))
    batch = task.collate(task.train[:1])
    assert set(task.losses(task.model.train(), batch)) == {"loss", "dae"}
    task.progress = task.recipe.cycle_start
    losses = task.losses(task.model, batch)
    assert losses["loss"].item() == pytest.approx((2 * losses["dae"] + losses["cc"] / 2).item())
    code, text = task.transfer.codes[task.transfer.index("rude")], task.train[0].tokens[1:]
    assert batch["decoder_input_ids"].tolist() == [[2, *code, *text[:-1]]]
    assert batch["labels"].tolist() == [[-100] * len(code) + text]


@pytest.mark.parametrize("base", ["bart", "t5"])
def test_the_bottleneck_decoder_sees_only_the_one_vector(recipe, base):
    for bottleneck in (True, False):
        model = CaeTask(recipe(base, bottleneck=bottleneck)).model
        encoded = torch.randn(1, 5, 48, requires_grad=True)
        tokens = torch.tensor([[2, 8, 9]])
        model(encoder_outputs=(encoded,), decoder_input_ids=tokens).logits.square().sum().backward()
        assert encoded.grad[0].any(dim=1).tolist() == [True, *[not bottleneck] * 4]


@pytest.mark.parametrize(
    ("base", "changes"),
    [
        ("bart", {"bottleneck": True}),
        ("t5", {"bottleneck": True, "lora_rank": 4}),
        ("t5", {"noise": "uniform"}),
    ],
)
def test_the_runtime_gives_the_logits_of_training(recipe, tmp_path, monkeypatch, base, changes):
    settings = recipe(base, max_steps=3, patience=0, **changes)
    task = CaeTask(settings)
    monkeypatch.setattr(training_run, "make_task", lambda _: task)
    generator = load_generator(train(settings, tmp_path), Hardware(precision="fp32"))
    row, tokens = (
        generator.tokenise("red darn cat"),
        [[*generator.start, *generator.prefix(), 8, 9]],
    )
    expected = task.model.eval()(torch.tensor([row]), decoder_input_ids=torch.tensor(tokens)).logits
    logits = generator.begin([row]).step(np.array(tokens), len(tokens[0]))
    np.testing.assert_allclose(logits, expected.detach(), atol=2e-3)


def test_a_resumed_run_draws_the_same_noise(recipe, tmp_path, monkeypatch):
    settings = recipe(max_steps=6, eval_steps=3, patience=0, bottleneck=True, lora_rank=2)
    whole = train(settings, tmp_path / "whole")
    losses, calls = CaeTask.losses, iter(range(1, 100))

    def dying(task, model, batch):
        if model.training and next(calls) == 5:
            raise KeyboardInterrupt
        return losses(task, model, batch)

    monkeypatch.setattr(CaeTask, "losses", dying)
    with pytest.raises(KeyboardInterrupt):
        train(settings, tmp_path / "broken")
    runs = whole, train(settings, tmp_path / "broken")
    np.testing.assert_equal(*(load_file(run / "adapter_model.safetensors") for run in runs))


@pytest.mark.parametrize(("kind", "warning"), [("copy", "to copying"), ("same", "to one output")])
def test_a_collapse_is_warned_of(recipe, tmp_path, monkeypatch, caplog, kind, warning):
    def collapsed(task, sources, _):
        texts = task.tokenizer.batch_decode(sources, skip_special_tokens=True) if sources else []
        return texts if kind == "copy" else ["cat"] * len(texts)

    monkeypatch.setattr(CaeTask, "pseudo_transfer", collapsed)
    with caplog.at_level(logging.INFO, "unbarb"):
        train(recipe(max_steps=1, noise="uniform"), tmp_path)
    assert "Transfer accuracy" in caplog.text and warning in caplog.text


def attributes(tmp_path, table, **settings):
    (tmp_path / "table.csv").write_text(table)
    data = {"objective": "cae", "labelled": tmp_path / "table.csv", "validation_share": 0}
    return load_attributes(parse_recipe(data | settings)).train


def test_a_table_is_polarised_and_split_into_sentences(tmp_path):
    table = "Body;Stars\nBad. Very bad!;1\nSo so.;3\nGood.;4,5\nUnrated.;\n"
    columns = {"text_column": "body", "label_column": "stars"}
    poles = {"low": 2, "high": 4, "low_name": "sour", "high_name": "sweet"}
    assert attributes(tmp_path, table, **columns, **poles) == {
        "sour": ["Bad.", "Very bad!"],
        "sweet": ["Good."],
    }
    assert list(attributes(tmp_path, "text,label\nOne.,a\nTwo.,b\nSix.,c")) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,score\nOne.,1", "no column 'label'.*It has: text, score"),
        ("text,label\nOne.,0.5\nTwo.,1", "Set --low and --high"),
        ("text,label\nOne.,0\nTwo.,1\nSix.,high", "line 4"),
        ("text,label\nOne.,a", "two or more attributes"),
    ],
)
def test_a_table_without_two_attributes_names_its_fault(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        attributes(tmp_path, table)
