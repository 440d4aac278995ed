"""What the small writer is trained on: written rewrites, bare insults, and all graded rewrites."""

import random
from collections import defaultdict

from unbarb.corpora.generator_mix import as_read, restyled
from unbarb.corpora.labelled import graded_rewrites, labelled_sentences
from unbarb.corpora.rounds import Rounds
from unbarb.files.pairs import Example
from unbarb.stages import SENDABLE


def tagger_mix(rounds: Rounds) -> list[Example]:
    """An empty reference drops its sentence."""
    good: dict[str, list[str]] = defaultdict(list)
    bad: dict[str, list[str]] = defaultdict(list)
    for row in labelled_sentences():
        if row.rewrite is not None and rounds.include(row.round, row.text):
            good[row.text].append(row.rewrite)
    for graded in graded_rewrites():
        if rounds.include(graded.round + 1, graded.source):
            (good if graded.verdict == SENDABLE else bad)[graded.source].append(graded.rewrite)
    rng, examples = random.Random(rounds.last or 0), []
    for source, found in good.items():
        if kept := [text for text in dict.fromkeys(found) if text not in bad[source]]:
            first, *rest = restyled(list(map(as_read, [source, *kept, *bad[source]])), rng)
            rejected = tuple(rest[len(kept) :])
            examples.append(Example(first, tuple(rest[: len(kept)]), rejected=rejected))
    return examples
