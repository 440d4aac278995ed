"""From a rewritten sentence back to the source."""

import pytest

from unbarb.edits import replacing, to_edits
from unbarb.read import read
from unbarb.results import apply_edits


def edited(source, candidate):
    edits = to_edits(source, read(source)[0], candidate)
    return None if edits is None else apply_edits(source, edits)


@pytest.mark.parametrize(
    ("source", "candidate", "expected"),
    [
        ("[b]Darn[/b] it, [i]why[/i]?", "Blast it, why?", "[b]Blast[/b] it, [i]why[/i]?"),
        ("The <b>darn</b> fax broke.", "The fax broke.", "The fax broke."),
        ("The **darn old** fax.", "The old fax.", "The **old** fax."),
        ("You cl**ow**n, look.", "Look.", "Look."),
        ("[the darn docs](/darn) help", "the docs help", "[the docs](/darn) help"),
        ("Run darn `a  b` now", "Run code now", "Run `a  b` now"),
        ("Run darn `a  b` now", "Run `a  b` now", "Run `a  b` now"),
        ("@kim'll fix the darn fax", "sam'll fix the fax", "@kim'll fix the fax"),
        ("darn key :`a b`: here", "key :code: here", "key :`a b`: here"),
        ("[12:04] <mia> darn it", "oh no", "[12:04] <mia> oh no"),
        ("> the darn\n> fax broke", "the fax broke", "> the\n> fax broke"),
        ("Itâ€™s a darn cafÃ©", "It's a café", "Itâ€™s a cafÃ©"),
        ("p q r s, darn it", "pqrs, blast it", "p q r s, blast it"),
        ("&ait is &cdarn hot", "it is very hot", "&ait is &cvery hot"),
    ],
)
def test_only_the_changed_words_are_edited(source, candidate, expected):
    assert edited(source, candidate) == expected


@pytest.mark.parametrize(
    ("source", "candidate"),
    [
        ("Run darn `make` now", "Run now"),
        ("Run darn `make` now", "Run code code now"),
        ("See [darn](/a) now", "See now"),
        ("See [darn it] now\n\n[darn it]: /a", "See it now"),
        ("The darn fax", "The <b>old</b> fax"),
        ("The darn fax", "The\nfax"),
    ],
)
def test_a_candidate_that_would_damage_the_source_is_refused(source, candidate):
    assert edited(source, candidate) is None


@pytest.mark.parametrize(
    ("source", "replacement", "expected"),
    [
        ("Yes. **Go away.** Thanks.", "[removed]", "Yes. [removed] Thanks."),
        ("Yes. Go away. Thanks.", "", "Yes. Thanks."),
        ("<b>Yes. Go</b> away. Thanks.", "", "<b>Yes.</b> Thanks."),
        ("Mia: Yes.\nKim: Go away.", "[removed]", "Mia: Yes.\nKim: [removed]"),
    ],
)
def test_replacing_a_sentence_keeps_the_markup_balanced(source, replacement, expected):
    assert apply_edits(source, replacing(source, read(source)[1], replacement)) == expected
