import json

import numpy as np
import pytest
import tiny
import torch
from safetensors.numpy import load_file

from unbarb import InputError, ModelError
from unbarb.runtime.engine import Hardware
from unbarb.training import train, trips
from unbarb.training.cycle import CycleTask
from unbarb.training.recipe import parse_recipe, read_settings
from unbarb.training.sampling import evaluating, sample
from unbarb.write.generators import load_generator
from unbarb.write.markers import Markers

MARKS = {"rude": "darn", "civil": "poor"}


@pytest.fixture(scope="module")
def recipe(bases, tmp_path_factory):
    root, corpus = tmp_path_factory.mktemp("corpora"), {}
    for seed, (name, mark) in enumerate(MARKS.items()):
        corpus[name] = root / f"{name}.txt"
        corpus[name].write_text("\n".join(tiny.marked(mark, 300, seed)))
    settings = {
        "objective": "cae",
        "cycle": "whole",
        "corpus": corpus,
        "base": str(bases["bart"]),
        "content": str(bases["bert"]),
        "fluency": str(bases["gpt2"]),
        "min_content": -1,
        "min_lead": 2,
        "guidance": 0,
        "lora_rank": 0,
        "learning_rate": 3e-3,
        "eval_examples": 16,
        "patience": 0,
        "device": "cpu",
    }
    return lambda **changes: parse_recipe(settings | changes)


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    settings = recipe(max_steps=300, batch_size=32, empty_rate=0, cycle_start=0.7, cycle_samples=2)
    return train(settings, tmp_path_factory.mktemp("cycle"))


def test_a_tiny_model_learns_to_transfer_a_sentence_that_it_reads_whole(trained):
    generator = load_generator(trained, Hardware())
    assert generator.source("red darn cat", "civil") == generator.tokenise("red darn cat")
    for source, to in (MARKS, reversed(MARKS)):
        outputs = generator.generate(list(tiny.marked(MARKS[source], 30, 9)), to)
        assert np.mean(np.array(outputs) == list(tiny.marked(MARKS[to], 30, 9))) > 0.7
    shares = [
        row["trips"]
        for row in json.loads((trained / "history.json").read_text())[:-2]
        if "trips" in row
    ]
    assert shares[0] == 0 and shares[-1] > 0.7


def test_a_folder_of_the_first_release_still_masks_its_input(trained, tmp_path):
    for file in trained.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    stored = json.loads((trained / "unbarb.json").read_text())
    del stored["transfer"]["whole"], stored["transfer"]["min_lead"]
    (tmp_path / "unbarb.json").write_text(json.dumps(stored))
    generator = load_generator(tmp_path, Hardware())
    assert generator.source("red darn cat", "civil") == [0, 12, 4, 8, 2]


def test_an_output_that_falls_short_gives_way_to_a_beam_that_arrives(trained, monkeypatch):
    generator = load_generator(trained, Hardware())
    monkeypatch.setattr(generator, "generate_tokens", lambda *_: [generator.tokenise("red cat")])
    assert generator.generate(["red darn cat", " "]) == ["red poor cat", " "]


def test_without_the_cycle_loss_the_model_is_only_a_denoiser(recipe):
    task = CycleTask(recipe(cc_weight=0))
    task.progress = 0.99
    losses = task.losses(task.model.train(), task.collate(task.train[:4]))
    assert set(losses) == {"loss", "dae", "trips"} and not task.describe().transfer["whole"]


def test_a_trip_is_made_both_ways_and_a_text_without_one_is_denoised(recipe, monkeypatch):
    task, read = CycleTask(recipe(cycle_start=0, cc_weight=2, outward_weight=0.25)), []
    monkeypatch.setattr(task, "pseudo_transfers", lambda *_: ["poor fish", None])
    task.model.get_encoder().register_forward_pre_hook(
        lambda _, __, given: read.extend(given["input_ids"].tolist()), with_kwargs=True
    )
    items = task.train[:2]
    losses = task.losses(task.model.train(), task.collate(items))
    denoised, back, out = (task.tokenizer.decode(row).replace(" <pad>", "") for row in read)
    assert "<mask>" in denoised and "darn" not in denoised
    assert (back, out) == ("<s> poor fish </s>", f"<s> {items[0].text} </s>")
    total = losses["dae"] + 2 * losses["cc"] + losses["out"] / 2
    assert losses["loss"].item() == pytest.approx(total.item() / 2)


@pytest.mark.parametrize("make", [tiny.bart, tiny.t5])
def test_sampling_with_one_likely_token_a_step_is_greedy(make, monkeypatch):
    monkeypatch.setattr("unbarb.training.sampling._WITHIN", 0)
    torch.manual_seed(0)
    model = make()
    tokens = torch.randint(5, len(tiny.VOCABULARY), (12, 5))
    inputs = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
    allowed = torch.tensor([2, *range(8, 16)])
    bias = torch.randn(12, len(allowed))
    bias[:, 0] += torch.linspace(-1, 3, 12)
    with evaluating(model):
        written = sample(model, inputs, [1, 5], allowed=allowed, bias=bias, limit=8)
        for source, offsets, found in zip(tokens, bias, written, strict=True):
            text = [1, 5]
            while len(text) < 10 and text[-1] != 2:
                logits = model(source[None], decoder_input_ids=torch.tensor([text])).logits
                text.append(allowed[(logits[0, -1, allowed] + offsets).argmax()].item())
            assert found == (text[2:-1] if text[-1] == 2 else [])
    assert model.training


@pytest.fixture
def choose(recipe, monkeypatch):
    """With a regression that knows two words, and a language model that dislikes "runs sleeps"."""
    markers = Markers([0, 0], {"<darn>": [0, -5], "<poor>": [0, 3], "<blue>": [0, 1]}, 2.5)
    monkeypatch.setattr(
        trips.Fluency, "__call__", lambda _, texts: {t: -5.0 * ("runs sleeps" in t) for t in texts}
    )

    def choose(text, proposals, to=1, **changes):
        cpu = torch.device("cpu")
        chooser = trips.TripChooser(recipe(**changes), markers, list(MARKS), cpu)
        return chooser.choose([text], [proposals], to)[0]

    return choose


@pytest.mark.parametrize(
    "bad",
    [
        "",
        "poor darn poor cat poor 2",
        "poor poor cat 2",
        "blue cat 2",
        "poor cat 3",
        "poor runs sleeps 2",
    ],
)
def test_a_proposal_that_fails_a_test_makes_no_trip(choose, bad):
    assert choose("darn cat 2", [bad]) is None
    assert choose("darn cat 2", [bad, "poor cat 2"]) == "poor cat 2"


def test_a_proposal_that_loses_the_content_makes_no_trip(choose):
    assert choose("darn red cat runs", ["poor red dog runs"]) == "poor red dog runs"
    assert choose("darn red cat runs", ["poor red dog", "poor red cat runs dog fish"]) is None
    assert choose("darn cat", ["poor dog"], min_content=0.999) is None


def test_the_civil_side_must_follow_from_the_other(choose, judges, tmp_path, monkeypatch):
    denying = tiny.save(tmp_path, tiny.always, 0, ("no", "entailment"))
    assert choose("darn cat", ["poor cat"], entailment=str(denying)) is None
    read, call = [], trips._Encoder.__call__
    monkeypatch.setattr(trips._Encoder, "__call__", lambda s, *c: read.append(c) or call(s, *c))
    assert choose("darn cat", ["poor cat"], entailment=judges["nli"]) == "poor cat"
    assert choose("poor cat", ["darn cat"], 0, entailment=judges["nli"]) == "darn cat"
    assert [sides for sides in read if len(sides) == 2] == [(["darn cat"], ["poor cat"])] * 2


def test_a_reversal_must_contradict_its_source(choose, tmp_path):
    for answer, expected in enumerate(["poor cat", None]):
        folder = tiny.save(tmp_path / str(answer), tiny.always, answer, ("contradiction", "no"))
        settings = {"entailment": str(folder), "relation": "contradiction"}
        assert choose("darn cat", ["poor cat"], **settings) == expected


def test_a_resumed_run_makes_the_same_trips(recipe, trained, tmp_path, monkeypatch):
    settings = recipe(base=str(trained), max_steps=6, eval_steps=3, cycle_start=0, lora_rank=2)
    whole = train(settings, tmp_path / "whole")
    losses, calls = CycleTask.losses, iter(range(1, 100))

    def dying(task, model, batch):
        if model.training and next(calls) == 5:
            raise KeyboardInterrupt
        return losses(task, model, batch)

    monkeypatch.setattr(CycleTask, "losses", dying)
    with pytest.raises(KeyboardInterrupt):
        train(settings, tmp_path / "broken")
    runs = whole, train(settings, tmp_path / "broken")
    np.testing.assert_equal(*(load_file(run / "adapter_model.safetensors") for run in runs))


def test_settings_that_a_whole_cycle_cannot_use_are_refused_before_training(recipe, judges, bases):
    with pytest.raises(InputError, match="attribute noise"):
        recipe(noise="uniform")
    corpus = dict(zip(("plain", "formal"), recipe().corpus.values(), strict=True))
    with pytest.raises(InputError, match="named 'civil'"):
        CycleTask(recipe(corpus=corpus, entailment=judges["nli"]))
    with pytest.raises(ModelError, match="fluency needs"):
        CycleTask(recipe(fluency=str(bases["bert"])))


def test_an_empty_name_switches_a_model_off(tmp_path):
    (tmp_path / "recipe.toml").write_text('entailment = ""')
    assert read_settings(tmp_path / "recipe.toml") == {"entailment": ""}


def test_a_run_that_makes_no_trip_says_so(recipe, tmp_path, caplog):
    train(recipe(max_steps=2, min_lead=50), tmp_path)
    assert "No validation text made a round trip" in caplog.text
