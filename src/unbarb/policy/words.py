"""What a policy's lists, and a call's own, make of a sentence."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from unbarb.options import Options
from unbarb.policy.wordlists import Span, replaced, word_list
from unbarb.read import Passage
from unbarb.results import Edit, apply_edits

# What the models read in place of a word that is allowed.
ALLOWED_READING = "blue"


class Listed(NamedTuple):
    """Places in one text, in order and apart."""

    allowed: list[Span]
    blocked: list[Span]
    reworded: list[Edit]


def has_lists(options: Options) -> bool:
    policy = options.policy
    return bool(options.allow or options.block or policy.allow or policy.block or policy.replace)


def listed(
    text: str, options: Options, spellings: Mapping[Span, str] | None = None, typed: str = ""
) -> Listed:
    """Where entries overlap, a call's own beat the policy's, and in each the longer wins.

    Of the same words, a fixed wording beats a block, and a block beats an allowance.
    """
    result = Listed([], [], [])
    if not has_lists(options):
        return result
    policy, (terms, wordings) = options.policy, _wordings(options.policy.replace)
    lists = [
        (0, options.block, result.blocked),
        (0, options.allow, result.allowed),
        (1, terms, result.reworded),
        (1, policy.block, result.blocked),
        (1, policy.allow, result.allowed),
    ]
    matches = [
        (level, match.start - match.end, rank, match)
        for rank, (level, entries, _) in enumerate(lists)
        if entries
        for match in word_list(entries).find(text, spellings or {}, typed)
    ]
    taken: set[int] = set()
    for _, _, rank, (start, end, entry) in sorted(matches):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            if (found := lists[rank][2]) is result.reworded:
                result.reworded.append(_rewording(text, start, end, wordings[entry]))
            else:
                found.append((start, end))  # type: ignore[attr-defined]
    result.reworded.sort(key=lambda edit: edit.start)
    return Listed(sorted(result.allowed), sorted(result.blocked), result.reworded)


def listed_in(source: str, passage: Passage, options: Options) -> Listed:
    spellings = {span: passage.spelling(source, *span) for span in passage.stand_ins}
    return listed(passage.text, options, spellings, source[passage.start : passage.end])


def excused(text: str, options: Options, typed: str = "") -> str:
    return replaced(text, listed(text, options, typed=typed).allowed, ALLOWED_READING)


def reworded(text: str, options: Options, typed: str = "") -> str:
    if not options.policy.replace:
        return text
    return apply_edits(text, listed(text, options, typed=typed).reworded)


def prepare(options: Options) -> None:
    """Build the lists now, so that a bad one is an error now and no text waits for a long one."""
    listed("n00b", options)


@lru_cache(maxsize=16)
def _wordings(pairs: frozenset[tuple[str, str]]) -> tuple[frozenset[str], dict[str, str]]:
    return frozenset(term for term, _ in pairs), dict(pairs)


def _rewording(text: str, start: int, end: int, new: str) -> Edit:
    """In the case of what it replaces, whose "'s" stays."""
    if text[start:end].lower().endswith(("'s", "’s")) and not new.endswith(("'s", "’s")):
        end -= 2
    old = text[start:end]
    if old.isupper() and sum(map(str.isalpha, old)) > 1:
        new = new.upper()
    elif old.istitle() and " " in old and new.islower():
        new = " ".join(word[:1].upper() + word[1:] for word in new.split(" "))
    elif old[0].isupper() and new.partition(" ")[0].islower():
        new = new[0].upper() + new[1:]
    return Edit(start, end, new)
