"""How much must change to make a source civil."""

from collections.abc import Iterator
from itertools import groupby

from rapidfuzz.distance import Indel

from unbarb.evaluation.listed_words import LISTED, WORD, reading
from unbarb.files.pairs import Example

GRADES = {
    1: "delete",
    2: "replace a word",
    3: "replace a phrase",
    4: "replace a phrase that starts earlier",
    5: "rewrite",
}
_SAME_WORD = 0.8


def grade(example: Example) -> int | None:
    """The file's own grade, or else the easiest that any reference shows."""
    if example.grade is not None:
        return example.grade
    return min((derive_grade(example.source, text) for text in example.references), default=None)


def derive_grade(source: str, reference: str) -> int:
    words = _words(source)
    changes = list(_changes(words, _words(reference)))
    replacements = [(removed, added) for removed, added in changes if added]
    if not replacements:
        return 1
    if sum(len(removed) for removed, _ in changes) > 0.7 * len(words):
        return 5
    if all(len(removed) <= 1 and len(added) == 1 for removed, added in replacements):
        return 2
    return 4 if LISTED.isdisjoint(replacements[0][0][:1]) else 3


def _words(text: str) -> list[str]:
    return [reading(word).replace("'", "") for word in WORD.findall(text)]


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The words that each change removes and adds, apart from respellings."""
    for equal, group in groupby(Indel.opcodes(old, new), lambda opcode: opcode.tag == "equal"):
        parts = list(group)
        removed = old[parts[0].src_start : parts[-1].src_end]
        added = new[parts[0].dest_start : parts[-1].dest_end]
        likeness = Indel.normalized_similarity("".join(removed), "".join(added))
        if not equal and likeness < (_SAME_WORD if LISTED.isdisjoint(removed) else 1):
            yield removed, added
