import pytest
import tiny
from transformers import BertForMaskedLM

from unbarb.evaluation.baselines import from_baseline, infill
from unbarb.evaluation.condbert import CondBert, word_toxicity
from unbarb.files.pairs import Example


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Damn, the door is stuck.", "The door is stuck."),
        ("It is a damn stupid idea.", "It is an idea."),
        ("Fix it, idiot!", "Fix it!"),
        ("Fix the d*mn door, the daaaamn door.", "Fix the door, the door."),
        ("Fix the (damn) door.", "Fix the door."),
        ("See `damn` at https://example.com/damn.", "See `damn` at https://example.com/damn."),
        ("A class on Scunthorpe in room A55.", "A class on Scunthorpe in room A55."),
        ("damn", ""),
    ],
)
def test_delete_closes_the_gap_that_it_leaves(source, expected):
    assert from_baseline("delete", [Example(source, ())]).outputs == [expected]


def test_infill_finds_a_word_beyond_the_models_window(tmp_path):
    masked_lm = tiny.save(tmp_path, lambda: BertForMaskedLM(tiny.bert().config))
    [filled] = infill(["red cat " * 400 + "darn dog"], str(masked_lm))
    assert len(filled.split()) == 802 and "darn" not in filled


def test_condbert_learns_which_words_are_toxic():
    toxicity = word_toxicity(["darn cat", "Darn dog", "awful cat"], ["red cat", "a dog", "cat"])
    assert toxicity["darn"] == 1 > toxicity["awful"] > 0 and "red" not in toxicity


@pytest.mark.parametrize("padding", ["", "red cat " * 400])
def test_condbert_replaces_the_most_toxic_words_alone(tmp_path, padding):
    masked_lm = tiny.save(tmp_path, lambda: BertForMaskedLM(tiny.bert().config))
    editor = CondBert({"darn": 1.0, "awful": 0.6, "poor": 0.3}, str(masked_lm))
    editor._tokenizer.cls_token, editor._tokenizer.sep_token = "<s>", "</s>"
    before, after = f"{padding}Poor Cat, ", " (fish)"
    written = editor(f"{before}darn AWFUL{after}")
    assert written.startswith(before) and written.endswith(after)
    fill = written[len(before) : -len(after)].split()
    assert 1 <= len(fill) <= 3 and set(fill) <= {"poor", *tiny.WORDS}
    assert editor("red cat") == "red cat" and editor("") == ""
