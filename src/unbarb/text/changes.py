"""Compare a model's output with its passage word by word, ignoring case and punctuation."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from rapidfuzz.distance import Indel

from unbarb.text.lexicon import ENGLISH, FUNCTION, INTENSIFIERS, NUMBERS, SUSPECT
from unbarb.text.sentences import Passage
from unbarb.text.spans import Word
from unbarb.text.words import ordinary_words, says_what_a_name_did

_SAME_WORD = 0.8
_ENDS = frozenset(".?!")


@dataclass(frozen=True, order=True)
class Change:
    """Put `text` in place of a passage's `words[first:last]`.

    `before` and `after` are marks to put around it, so that two clauses do not run together.
    """

    first: int
    last: int
    text: str = ""
    before: str = ""
    after: str = ""

    def removed(self, passage: Passage) -> Sequence[Word]:
        return passage.words[self.first : self.last]

    @property
    def added(self) -> list[str]:
        return [word.reading for word in ordinary_words(self.text)]


def deleting(passage: Passage, indices: Collection[int]) -> list[Change]:
    """One change for each run of the words at `indices`."""
    grouped = groupby(range(len(passage.words)), indices.__contains__)
    runs = [list(run) for taken, run in grouped if taken]
    return [Change(run[0], run[-1] + 1) for run in runs]


def find_changes(passage: Passage, output: str) -> list[Change]:
    """What `output` changes, apart from respellings such as "dont" to "don't"."""
    new = ordinary_words(output)
    opcodes = Indel.opcodes(_keys(passage.words), _keys(new))
    changes: list[Change] = []
    for equal, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
        if equal:
            continue
        parts = list(group)
        first, last = parts[0].src_start, parts[-1].src_end
        start, end = parts[0].dest_start, parts[-1].dest_end
        added = new[start:end]
        if not added:
            # A deletion need not take the link or the name beside it.
            while first < last and is_detail(passage, first):
                first += 1
            while first < last and is_detail(passage, last - 1):
                last -= 1
        if not _is_respelling(passage.words[first:last], added):
            # In "go to bed you jerk", "you" becomes the start of "you are rude".
            free = added and first > (changes[-1].last if changes else 0)
            if free and new[start - 1].reading == "you" and _gap(output, new, start - 1) == ",":
                first, added = first - 1, new[start - 1 : end]
            change = Change(first, last, output[added[0].start : added[-1].end] if added else "")
            gaps = [_gap(output, new, index) for index in (end - len(added), end)]
            changes.append(_with_marks(passage, change, *gaps))
    return changes


def _gap(text: str, words: Sequence[Word], index: int) -> str:
    """The marks between `words[index]` and the word before it."""
    return text[words[index - 1].end : words[index].start].strip() if 0 < index < len(words) else ""


def _with_marks(passage: Passage, change: Change, before: str, after: str) -> Change:
    """Keep a comma that the model put beside a change, or a mark that lay among its words."""
    words, removed = passage.words, change.removed(passage)

    def is_bare(index: int) -> bool:
        return 0 < index < len(words) and not _gap(passage.text, words, index)

    inside = passage.text[removed[0].start : removed[-1].end] if removed else ""
    opens = is_bare(change.first) and not words[change.first - 1].protected
    closes = is_bare(change.last) and after in (",", *_ENDS.intersection(inside))
    if not change.text:
        return replace(change, before=after if opens and closes else "")
    return replace(change, before="," * (opens and before == ","), after=after * closes)


def smallest_first(
    passage: Passage, changes: list[Change], culprits: Collection[Word]
) -> list[tuple[Change, ...]]:
    """Subsets of `changes` to try in turn, so that what was not toxic stays as it was written.

    A change next to a needed one is taken with it, since it mends the grammar there.
    Deleting an intensifier or an emoji leaves nothing to mend.
    """

    def is_filler(word: Word) -> bool:
        return word.reading in INTENSIFIERS or passage.is_emoji(word)

    def with_neighbours(needed: list[Change]) -> tuple[Change, ...]:
        rough = [c for c in needed if c.text or not all(map(is_filler, c.removed(passage)))]
        return tuple(
            change
            for change in changes
            if change in needed
            or (
                any(_distance(change, other) <= 1 for other in rough)
                and not any(is_detail(passage, i) for i in range(change.first, change.last))
            )
        )

    needed = [c for c in changes if any(word in culprits for word in c.removed(passage))]
    subsets = [with_neighbours(needed)]
    subsets += [with_neighbours([*needed, other]) for other in changes if other not in needed]
    return [subset for subset in dict.fromkeys([*subsets, tuple(changes)]) if subset]


def is_detail(passage: Passage, index: int) -> bool:
    """Whether a word must survive: a protected span, a number or a name."""
    word = passage.words[index]
    if word.protected or is_number(word.reading):
        return True
    stem = word.reading.removesuffix("'s")
    if stem in SUSPECT or stem in ENGLISH or stem in FUNCTION:
        return False
    spelling = passage.spelling(word)
    if spelling.islower() or (spelling.isupper() and (len(spelling) > 5 or passage.shouted)):
        return False
    opens = index == 0 or passage.text[passage.words[index - 1].end : word.start].strip(" ,")
    if opens and spelling[1:].islower():
        following = passage.words[index + 1 : index + 2]
        return stem != word.reading or any(map(says_what_a_name_did, following))
    return spelling != spelling.lower()


def is_number(word: str) -> bool:
    return word in NUMBERS or any(character.isdigit() for character in word)


def _keys(words: Sequence[Word]) -> list[str]:
    return [word.reading.replace("'", "") for word in words]


def _distance(one: Change, other: Change) -> int:
    return max(one.first - other.last, other.first - one.last)


def _is_respelling(old: Sequence[Word], new: Sequence[Word]) -> bool:
    before, after = "".join(_keys(old)), "".join(_keys(new))
    if before == after:
        return True
    if any(word.reading in SUSPECT for word in old):
        return False
    return Indel.normalized_similarity(before, after) >= _SAME_WORD
