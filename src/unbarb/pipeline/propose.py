"""Candidates for a toxic clause, cheapest first."""

from collections.abc import Iterator

from unbarb.pipeline.detect import Detector
from unbarb.runtime.generator import Generator
from unbarb.text.changes import Change, find_changes, smallest_first
from unbarb.text.deletions import safe_deletions
from unbarb.text.sentences import Passage

BEAMS = 8


def model_input(clause: Passage, generator: Generator) -> str:
    """Lower-cased if the model was trained so, or if the clause is shouted."""
    cased = clause.plain(cased=True)
    return clause.plain() if generator.metadata.lowercase or cased.isupper() else cased


def propose(
    clause: Passage, greedy: str, generator: Generator, detector: Detector
) -> Iterator[tuple[Change, ...]]:
    """Lazily, so that a clause whose `greedy` output passes costs nothing more."""
    changes = find_changes(clause, greedy)
    yield from smallest_first(clause, changes, detector.suspects(clause))

    if deletions := safe_deletions(clause):
        yield deletions

    culprits = detector.culprits(clause)
    avoid = [word.reading for word in culprits]
    for output in generator.candidates(model_input(clause, generator), BEAMS, avoid):
        yield from smallest_first(clause, find_changes(clause, output), culprits)

    if blocked := detector.blocked(clause):
        yield safe_deletions(clause, blocked)
