"""Candidates for a toxic clause, cheapest first."""

from collections.abc import Iterator

from unbarb.pipeline.detect import Detector
from unbarb.runtime.generator import Generator
from unbarb.text.changes import Change, find_changes, smallest_first
from unbarb.text.deletions import safe_deletions
from unbarb.text.faults import lost_words
from unbarb.text.sentences import Passage
from unbarb.text.spans import Word

BEAMS = 8


def model_input(clause: Passage, generator: Generator) -> str:
    """Lower-cased if the model was trained so, or if the clause is shouted."""
    cased = clause.plain(cased=True)
    return clause.plain() if generator.metadata.lowercase or cased.isupper() else cased


def propose(
    clause: Passage, greedy: str, generator: Generator, detector: Detector
) -> Iterator[tuple[Change, ...]]:
    """Lazily, so that a clause whose `greedy` output passes costs nothing more."""
    suspects = detector.suspects(clause)
    yield from smallest_first(clause, find_changes(clause, greedy), suspects)

    if deletions := safe_deletions(clause):
        yield deletions

    def search_without(words: set[Word]) -> Iterator[tuple[Change, ...]]:
        avoid = [word.reading for word in words]
        outputs = generator.candidates(model_input(clause, generator), BEAMS, avoid)
        found = [
            c for text in outputs for c in smallest_first(clause, find_changes(clause, text), words)
        ]
        # Beam search favours short outputs, so those that lose the least go first.
        yield from sorted(
            found, key=lambda changes: len(set(lost_words(clause, changes)) - set(avoid))
        )

    yield from search_without(suspects)
    # Last, since the words that move the detector's score are sometimes the topic itself.
    if (culprits := detector.culprits(clause)) != suspects:
        yield from search_without(culprits)

    if blocked := detector.blocked(clause):
        yield safe_deletions(clause, blocked)
