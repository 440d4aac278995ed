import json
from types import SimpleNamespace

import pytest
import tiny
import torch
from transformers import AutoModelForCausalLM

from unbarb import InputError, ModelError
from unbarb.canonical import canonical
from unbarb.files.pairs import Example
from unbarb.runtime.generator import Generator
from unbarb.runtime.metadata import Metadata
from unbarb.training import train
from unbarb.training.candidates import choose, with_own_candidates
from unbarb.training.entailment import Entailment
from unbarb.training.recipe import parse_recipe
from unbarb.training.selector import Selector, follows

EXAMPLE = Example("source", ("reference",))
PLAN = Example("idk why yall like this shitty plan", ("idk why yall like this awful plan",))


@pytest.fixture(scope="module")
def selector(bases):
    return Selector(str(bases["gpt2"]))


@pytest.mark.parametrize(
    ("own", "self_train", "target", "rejected"),
    [
        ([("failed", None), ("best", 2), ("poor", 0), ("poorer", -1)], True, "best", "failed poor"),
        ([("failed", None), ("best", 2), ("poor", 0)], False, "reference", "failed poor"),
        ([("nearly", 1.9), ("best", 2)], True, "nearly", ""),
        ([("poor", 0), ("reference", 1)], True, "reference", "poor"),
    ],
)
def test_the_best_is_the_target_and_the_likeliest_worse_are_negatives(
    own, self_train, target, rejected
):
    chosen = choose(EXAMPLE, own, [("reference", 1)], self_train=self_train)
    assert (chosen.references, chosen.rejected) == ((target,), tuple(rejected.split()))


def test_nothing_is_rejected_where_nothing_passes():
    assert choose(EXAMPLE, [("failed", None)], [("reference", None)], self_train=True) == EXAMPLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("idk why yall like this terrible plan", True),
        ("I wonder why yall like this awful plan", False),
        ("idk why yall like this plan", False),
        ("idk why yall like this risky and costly plan", False),
    ],
)
def test_a_candidate_keeps_the_dialect_and_the_complaint_and_adds_nothing(text, expected):
    assert follows(PLAN, text) == expected


def test_a_candidate_that_is_toxic_or_loses_a_number_gets_no_score(selector):
    bill = Example("I paid 40 for this crap.", ("I paid 40 for this.",))
    own = [[PLAN.source, "idk why yall like this terrible plan"], ["I paid for this."]]
    plan_scores, bill_scores = selector.scores([PLAN, bill], own)
    assert set(plan_scores) == {*PLAN.references, own[0][1]}
    assert set(bill_scores) == {*bill.references}


@pytest.mark.parametrize(("answer", "kept"), [(0, set()), (1, set(PLAN.references))])
def test_a_rewrite_that_is_not_entailed_gets_no_score(bases, tmp_path, answer, kept):
    folder = tiny.save(tmp_path, tiny.always, answer, ("neutral", "ENTAILMENT"))
    strict = Selector(str(bases["gpt2"]), str(folder))
    assert set(strict.scores([PLAN], [[]])[0]) == kept


def test_a_rewrite_scores_by_how_surely_its_source_entails_it(selector, monkeypatch):
    doubtful, reference = "idk why yall like this terrible plan", PLAN.references[0]
    [before] = selector.scores([PLAN], [[doubtful]])
    shares = {(PLAN.source, doubtful): 0.6, (PLAN.source, reference): 1.0}
    monkeypatch.setattr(selector, "_entailment", SimpleNamespace(probabilities=lambda _: shares))
    [after] = selector.scores([PLAN], [[doubtful]])
    assert after[doubtful] < before[doubtful] and after[reference] == before[reference]


def test_a_classifier_of_something_else_is_refused(judges):
    with pytest.raises(ModelError, match="no label named 'entailment'"):
        Entailment(judges["sta"])


def test_fluency_is_the_language_models_mean_log_probability(selector, bases):
    model, tokenizer = AutoModelForCausalLM.from_pretrained(bases["gpt2"]), tiny.tokenizer()
    texts = ["red cat runs", "red cat runs blue fish", "red dog"]
    for text, fluency in selector.fluency(texts).items():
        row = tokenizer(canonical(text), add_special_tokens=False).input_ids
        tokens = torch.tensor([[tokenizer.eos_token_id, *row]])
        assert fluency == pytest.approx(-model(tokens, labels=tokens).loss.item(), rel=1e-4)


def test_a_resumed_run_has_the_candidates_that_it_began_with(tmp_path):
    stored = {
        "source": [[["stored", None]], [["reference", 1]]],
        "easy": [[["same", 1]], [["same", 1]]],
    }
    (tmp_path / "candidates.json").write_text(json.dumps(stored))
    recipe = parse_recipe({"pairs": "unread.csv", "own_candidates": 2, "easy_share": 0})
    easy = Example("easy", ("same",))
    assert [e.rejected for e in with_own_candidates([EXAMPLE, easy], recipe, tmp_path)] == [
        ("stored",)
    ]
    with pytest.raises(InputError, match="No source is left"):
        with_own_candidates([easy], recipe, tmp_path)


def test_a_run_stopped_while_writing_candidates_writes_only_the_rest(bases, tmp_path):
    stored = tmp_path / "candidates.json"
    begun = {"source": [[["stored", None]], [["reference", 1]]]}
    stored.write_text(json.dumps(begun))
    settings = {"base": str(bases["bart"]), "fluency": str(bases["gpt2"]), "own_candidates": 1}
    with_own_candidates([EXAMPLE, PLAN], parse_recipe(settings | {"pairs": "x.csv"}), tmp_path)
    scored = json.loads(stored.read_text())
    assert set(scored) == {"source", PLAN.source}
    assert scored["source"] == begun["source"]


def test_a_run_trains_on_a_sample_with_its_own_candidates(bases, judges, pairs_file, tmp_path):
    settings = {"base": str(bases["bart"]), "fluency": str(bases["gpt2"]), "pairs": pairs_file}
    settings |= {"own_candidates": 2, "self_train": True, "max_sources": 5, "eval_examples": 2}
    recipe = parse_recipe(settings | {"entailment": judges["nli"]})
    provenance = Metadata.read(train(recipe, tmp_path)).provenance
    assert provenance["training_pairs"] == 5
    assert str(bases["gpt2"].parent.parent) not in json.dumps(provenance)


@pytest.mark.parametrize(
    ("output", "entailed", "has_rivals"),
    [("a fine plan", 1, False), ("a fine plan", 0, True), (PLAN.source, 1, True)],
)
def test_only_an_output_that_is_toxic_or_not_entailed_gets_rivals(
    bases, tmp_path, monkeypatch, output, entailed, has_rivals
):
    monkeypatch.setattr(Generator, "generate", lambda _, texts: [output] * len(texts))
    folder = tiny.save(tmp_path / "nli", tiny.always, entailed, ("neutral", "entailment"))
    settings = {"base": str(bases["bart"]), "fluency": str(bases["gpt2"]), "pairs": "x.csv"}
    settings |= {"own_candidates": 2, "self_train": True}
    settings |= {"entailment": str(folder), "only_unentailed": True}
    [chosen] = with_own_candidates([PLAN], parse_recipe(settings), tmp_path)
    assert chosen.references == (PLAN.references if has_rivals else (output,))
