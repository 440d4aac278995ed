"""What the critic is trained on: graded rewrites, and what the written rewrites imply."""

from collections.abc import Iterator
from dataclasses import replace

from unbarb.check.critic import model_input
from unbarb.corpora.generator_mix import as_read
from unbarb.corpora.labelled import GradedRewrite, graded_rewrites, labelled_sentences
from unbarb.corpora.rounds import Rounds
from unbarb.corpora.splits import hash_fraction
from unbarb.files.labelled import Labelled, LabelledSet
from unbarb.stages import SENDABLE

_WRITTEN, _WRONGLY_DROPPED = 0.4, 0.15


def critic_mix(rounds: Rounds) -> LabelledSet:
    """A round learns from the grades of the round before, as the writer does."""
    graded = (replace(row, round=row.round + 1) for row in graded_rewrites())
    rows = {(row.source, row.rewrite): row for row in [*_implied(), *graded]}
    examples = [
        Labelled(model_input(as_read(row.source), as_read(row.rewrite)), {row.verdict: 1.0})
        for row in rows.values()
        if rounds.include(row.round, row.source)
    ]
    return LabelledSet(examples, multi_label=False)


def _implied() -> Iterator[GradedRewrite]:
    """A written rewrite is sendable, and dropping a sentence that has one loses its point."""
    for row in labelled_sentences():
        draw = hash_fraction(f"critic {row.text}")
        if row.rewrite == "" or (row.rewrite and draw < _WRITTEN):
            yield GradedRewrite(row.text, row.rewrite, SENDABLE, row.round)
        if row.rewrite and (draw > 1 - _WRONGLY_DROPPED or len(row.text.split()) < 5):
            yield GradedRewrite(row.text, "", "changed", row.round)
