import pytest
import tiny
from transformers import BertForMaskedLM

from unbarb.evaluation.baselines import from_baseline, infill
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
