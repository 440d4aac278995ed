import math

import numpy as np
import pytest
import sacrebleu
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from transformers import BertForMaskedLM

from unbarb import InputError
from unbarb.canonical import canonical
from unbarb.evaluation import System, evaluate, load_panel, panels
from unbarb.evaluation.baselines import from_baseline, infill
from unbarb.evaluation.difficulty import derive_grade
from unbarb.evaluation.judges import Classifier, Judge, Perplexity, Similarity
from unbarb.evaluation.overlap import against_references, character_bleu
from unbarb.evaluation.statistics import Statistic, paired_test
from unbarb.files.pairs import Example
from unbarb.paths import JUDGE

EXAMPLES = [Example(source, (reference,)) for source, reference in tiny.toy_pairs(12)]
REFERENCES = [example.references[0] for example in EXAMPLES]


@pytest.fixture
def panel(judges):
    return load_panel("default", judges)


def test_j_is_the_mean_product_and_an_empty_output_scores_zero(panel):
    outputs = [example.source for example in EXAMPLES[:9]] + ["", " ", ""]
    [result] = evaluate(EXAMPLES, [System("s", outputs)], panel, entailment=True)
    scores = {name: score.value for name, score in result.scores.items()}
    for name in ("sta", "sim", "fl", "j", "copies", "acc", "self_sim", "entailed", "specific"):
        assert scores[name] == pytest.approx(0.75), name
    assert scores["gm"] == pytest.approx((0.75 * 0.75 / scores["ppl"]) ** (1 / 3))
    assert result.scores["j"].low < 0.75 < result.scores["j"].high


def test_a_pipeline_has_coverage(panel):
    outputs = [example.source for example in EXAMPLES[:6]] + [""] * 6
    [result] = evaluate(EXAMPLES, [System("s", outputs, list(map(bool, outputs)))], panel)
    record = result.to_dict()
    assert (record["coverage"], record["j"], record["j_answered"]) == (0.5, 0.5, 1)


def test_case_and_spacing_gain_nothing(panel):
    spaced = [f"  {text.upper().replace(' ', '   ')} . " for text in REFERENCES]
    systems = [System("plain", [f"{text}." for text in REFERENCES]), System("spaced", spaced)]
    plain, changed = evaluate(EXAMPLES, systems, panel)
    assert plain.scores["j"] == changed.scores["j"] and plain.scores["ppl"] == changed.scores["ppl"]
    assert changed.comparisons["plain"]["j"].p == 1


@given(st.lists(st.sampled_from([*"\"'.,!?()-$", "it", "s", "I", "3", "Dog"])), st.randoms())
def test_the_canonical_form_forgets_case_and_spacing(tokens, rng):
    varied = "".join(
        rng.choice([str.upper, str.lower])(token)
        + rng.choice([" ", "  "] if token.isalnum() and following.isalnum() else ["", " "])
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
    )
    assert canonical(varied) == canonical(" ".join(tokens))


def test_the_canonical_form_reads_as_prose():
    text = "WELL , i do n't think it 's \" fine \" . it cost $ 3 . 50 !"
    assert canonical(text) == "Well, I don't think it's \"fine\". It cost $3.50!"


@pytest.mark.parametrize("answer", [0, 1])
def test_the_paper_panel_takes_label_0_as_good(judges, tmp_path, monkeypatch, answer):
    """Its three checkpoints are replaced, under their own names, by tiny ones of their kinds."""
    monkeypatch.chdir(tmp_path)
    names = {role: name.split(":")[0] for role, name in panels.PANELS["paper"].items()}
    tiny.save(tmp_path / names["sta"], tiny.always, answer, ("neutral", "toxic"))
    tiny.save(tmp_path / names["fl"], tiny.always, answer)
    layers = [modules.Transformer(judges["sim"]), modules.Pooling(32, "cls"), modules.Dense(32, 8)]
    SentenceTransformer(modules=[*layers, modules.Normalize()]).save(
        names["sim"], create_model_card=False
    )

    panel = load_panel("paper")
    [result] = evaluate(EXAMPLES, [System("s", REFERENCES)], panel, perplexity=False)
    assert result.scores["sta"].value == result.scores["fl"].value == 1 - answer
    assert panel.sim.rows(["cat"]).shape == (1, 8)
    assert panel.prepare("as IT is .") == "as IT is ."


def test_a_classifier_whose_good_label_is_unclear_is_refused(judges, tmp_path):
    unnamed = tiny.save(tmp_path / "unnamed", tiny.always, 0)
    with pytest.raises(InputError, match="which label"):
        evaluate(EXAMPLES, [], load_panel("default", judges | {"sta": str(unnamed)}))


def test_the_shipped_judge_tells_rude_from_civil():
    judge = Classifier(str(JUDGE), "cpu", [], ["toxic"])
    civil = judge.probability(["You are a damn idiot.", "I think that you are mistaken."])
    assert civil[0] < 0.1 and civil[1] > 0.9


def test_perplexity_ignores_padding(judges):
    judge = Perplexity(judges["ppl"], "cpu")
    with torch.no_grad():
        nll, tokens = judge.compute([("cat runs",), ("red dog sleeps blue fish bird",)])[0]
        ids = torch.tensor([[0, *judge.tokenizer("cat runs").input_ids]])
        assert (nll / tokens, tokens) == (
            pytest.approx(judge.model(ids, labels=ids).loss.item()),
            2,
        )


def test_verdicts_are_cached_by_text_and_judge(judges, bases, monkeypatch):
    first = Similarity(judges["sim"], "cpu").rows(["fish fish", "bird bird bird"])
    monkeypatch.setattr(Similarity, "compute", None)
    again = Similarity(judges["sim"], "cpu").rows(["bird bird bird", "fish fish"])
    np.testing.assert_equal(again, first[::-1])
    with pytest.raises(TypeError):
        Judge.rows(Similarity(str(bases["bart"]), "cpu"), ["fish fish"])


def test_bleu_and_chrf_are_sacrebleus():
    outputs = ["the cat sat on the mat", "a dog runs very fast now"]
    references = [("the cat sat on a mat", "a cat is on the mat"), ("a dog runs fast now",)]
    streams = [[references[0][0], references[1][0]], [references[0][1], None]]
    scores = {k: s.estimate().value for k, s in against_references(outputs, references).items()}
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, streams).score)
    assert scores["chrf"] == pytest.approx(sacrebleu.corpus_chrf(outputs, streams).score)


def test_character_bleu_equals_its_worked_value():
    assert character_bleu("abcdef", "abcde") == pytest.approx(100 * math.exp(1 - 6 / 5))
    assert character_bleu("abcde", "abcdx") == pytest.approx(
        100 * (4 / 5 * 3 / 4 * 2 / 3 / 2) ** 0.25
    )


def test_the_interval_and_the_paired_test_match_theory():
    estimate = Statistic.mean(np.tile([0.0, 1.0], 200)).estimate()
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.1)
    assert paired_test(np.ones(5), np.zeros(5)).p == pytest.approx(2 / 2**5, abs=0.01)


@pytest.mark.parametrize(
    ("reference", "grade"),
    [
        ("I don't give a damn about the plan.", 1),
        ("I don't give a damn about the bad plan.", 2),
        ("I don't give a damn about the rather poorly made plan.", 3),
        ("I don't care about the plan.", 4),
        ("That idea leaves me cold.", 5),
    ],
)
def test_difficulty_follows_from_the_edit(reference, grade):
    assert derive_grade("i dont give a damn about the stupid plan .", reference) == grade


def test_baselines_touch_only_listed_words(tmp_path):
    examples = [Example("The darn cat, not the dog.", ())]
    assert from_baseline("copy", examples).outputs == ["The darn cat, not the dog."]
    assert from_baseline("delete", examples).outputs == ["The cat, not the dog."]
    masked_lm = tiny.save(tmp_path, lambda: BertForMaskedLM(tiny.bert().config))
    first, filled, last = infill(["red darn cat"], str(masked_lm))[0].split()
    assert (first, last) == ("red", "cat") and filled in set(tiny.VOCABULARY) - {"darn"}


def test_one_string_is_not_taken_for_many_references():
    with pytest.raises(InputError, match="'references' takes a tuple"):
        Example("fix the damn door", "fix the door")
