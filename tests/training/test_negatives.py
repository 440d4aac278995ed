import json

import pytest

from unbarb import InputError
from unbarb.files.pairs import Example
from unbarb.rewriter import Rewriter
from unbarb.training.negatives import with_own_failures
from unbarb.training.recipe import parse_recipe

OUTPUTS = {
    "The damn printer is broken.": "The printer is broken.",
    "This plan is stupid.": "This plan is idiotic.",
    "I paid 40 dollars for this crap.": "I paid for this.",
    "Shut up, idiot.": "Shut up.",
}
REFERENCES = ["That printer is broken.", "This plan is unwise.", "I paid 40 dollars for this."]
EXAMPLES = [
    Example(source, (reference,))
    for source, reference in zip(OUTPUTS, [*REFERENCES, "Shut up, moron."], strict=True)
]


@pytest.fixture
def mine(rewriter, monkeypatch, tmp_path):
    """The shipped checks, on the outputs above."""
    monkeypatch.setattr(Rewriter, "load", lambda _: rewriter)
    monkeypatch.setattr(Rewriter, "generate", lambda _, texts: [OUTPUTS[text] for text in texts])

    def mine(examples=EXAMPLES, **settings):
        recipe = parse_recipe({"pairs": "unread.csv", "own_negatives": 1, **settings})
        return with_own_failures(examples, recipe, tmp_path)

    return mine


def test_an_output_is_a_negative_if_it_fails_a_check_that_a_reference_passes(mine):
    assert [example.rejected for example in mine()] == [
        (),
        ("This plan is idiotic.",),
        ("I paid for this.",),
        (),
    ]
    assert [e.source for e in mine(easy_share=0)] == [e.source for e in EXAMPLES[1:3]]


def test_a_resumed_run_has_the_negatives_that_it_began_with(mine, tmp_path):
    (tmp_path / "negatives.json").write_text(json.dumps({EXAMPLES[0].source: ["Stored."]}))
    assert [example.rejected for example in mine(easy_share=0)] == [("Stored.",)]


def test_nothing_to_train_on_is_an_error(mine):
    with pytest.raises(InputError, match="fails no source"):
        mine(EXAMPLES[:1], easy_share=0)
