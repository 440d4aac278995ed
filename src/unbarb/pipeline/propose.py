"""Candidates for a toxic clause, cheapest first."""

from collections.abc import Iterator
from itertools import islice

from unbarb.pipeline.detect import Detector
from unbarb.runtime.generator import Generator
from unbarb.text.changes import Change, find_changes, smallest_first
from unbarb.text.deletions import safe_deletions, without_address
from unbarb.text.sentences import Passage
from unbarb.text.spans import Word

VARIANTS = 8


def model_input(clause: Passage, generator: Generator) -> str:
    """Lower-cased if the model was trained so, or if the clause is shouted."""
    cased = clause.plain(cased=True)
    return clause.plain() if generator.metadata.lowercase or cased.isupper() else cased


def propose(
    clause: Passage, greedy: str, generator: Generator, detector: Detector
) -> Iterator[tuple[Change, ...]]:
    """Lazily, so that a clause whose `greedy` output passes costs nothing more."""
    suspects = detector.suspects(clause)

    def subsets(output: str, needed: set[Word]) -> list[tuple[Change, ...]]:
        return smallest_first(clause, without_address(clause, find_changes(clause, output)), needed)

    yield from subsets(greedy, suspects)

    if deletions := safe_deletions(clause):
        yield deletions

    def search_without(words: set[Word]) -> Iterator[tuple[Change, ...]]:
        outputs = generator.variants(model_input(clause, generator), [w.reading for w in words])
        for text in islice(outputs, VARIANTS):
            yield from subsets(text, words)

    yield from search_without(suspects)
    # Last, since the words that move the detector's score are sometimes the topic itself.
    if (culprits := detector.culprits(clause)) != suspects:
        yield from search_without(culprits)

    if blocked := detector.blocked(clause):
        yield safe_deletions(clause, blocked)
