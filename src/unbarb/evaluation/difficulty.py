"""How much must change to make a source civil."""

from unbarb.files.pairs import Example
from unbarb.text.changes import find_changes
from unbarb.text.lexicon import SUSPECT
from unbarb.text.sentences import Passage
from unbarb.text.words import ordinary_words

GRADES = {
    1: "delete",
    2: "replace a word",
    3: "replace a phrase",
    4: "replace a phrase that starts earlier",
    5: "rewrite",
}


def grade(example: Example) -> int | None:
    """The file's own grade, or else the easiest that any reference shows."""
    if example.grade is not None:
        return example.grade
    return min((derive_grade(example.source, text) for text in example.references), default=None)


def derive_grade(source: str, reference: str) -> int:
    passage = Passage(source, 0, len(source), tuple(ordinary_words(source)))
    changes = find_changes(passage, reference)
    replacements = [change for change in changes if change.text]
    if not replacements:
        return 1
    if sum(change.last - change.first for change in changes) > 0.7 * len(passage.words):
        return 5
    if all(c.last - c.first <= 1 and len(c.added) == 1 for c in replacements):
        return 2
    first = replacements[0].removed(passage)[:1]
    return 3 if first and first[0].reading in SUSPECT else 4
