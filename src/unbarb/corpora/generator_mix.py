"""What the large writer is trained on: written rewrites, and its own outputs that were graded.

A source and its rewrites are restyled alike, so the model learns to copy how its input is typed.
"""

import random
from collections import defaultdict

from unbarb.corpora.labelled import graded_rewrites, labelled_sentences
from unbarb.corpora.respelling import disguised, tokenised
from unbarb.corpora.rounds import Rounds
from unbarb.files.pairs import Example
from unbarb.read import read
from unbarb.stages import SENDABLE

_MOST_FAILURES = 2


def generator_mix(rounds: Rounds) -> list[Example]:
    """Grades of one round come from the model of that round, so the next one learns from them."""
    failures, failed_in = defaultdict(list), {}
    faulty = [graded for graded in graded_rewrites() if graded.verdict != SENDABLE]
    refused = {(graded.source, graded.rewrite) for graded in faulty}
    for graded in faulty:
        if 0 < graded.round < (rounds.last or graded.round + 1):
            failures[graded.source].append(graded.rewrite)
            failed_in[graded.source] = graded.round
    rng, examples = random.Random(rounds.last or 0), []
    for row in labelled_sentences():
        latest = max(row.round, failed_in.get(row.text, 0) + 1)
        if (
            row.rewrite
            and (row.text, row.rewrite) not in refused
            and rounds.include(latest, row.text)
        ):
            texts = [row.text, row.rewrite, *failures[row.text][-_MOST_FAILURES:]]
            source, rewrite, *rejected = restyled(list(map(as_read, texts)), rng)
            if source != rewrite:
                examples.append(Example(source, (rewrite,), rejected=tuple(rejected)))
    return examples


def as_read(text: str) -> str:
    """As the pipeline gives it to a writer."""
    return " ".join(passage.text for passage in read(text))


def restyled(texts: list[str], rng: random.Random) -> list[str]:
    if rng.random() < 0.04:
        return list(map(tokenised, texts))
    if rng.random() < 0.06:
        texts[0] = disguised(texts[0], texts[1], rng)
    if rng.random() < 0.12:
        texts = [text.rstrip(".") for text in texts]
    return [text.lower() for text in texts] if rng.random() < 0.1 else texts
