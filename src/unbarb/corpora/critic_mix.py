"""What the critic is trained on: graded rewrites, and what the written rewrites imply."""

from collections.abc import Iterator

from unbarb.check.critic import model_input
from unbarb.corpora.generator_mix import as_read
from unbarb.corpora.labelled import GradedRewrite, graded_rewrites, labelled_sentences
from unbarb.corpora.rounds import Rounds
from unbarb.corpora.splits import hash_fraction
from unbarb.files.labelled import Labelled, LabelledSet
from unbarb.stages import SENDABLE

_WRITTEN, _WRONGLY_DROPPED = 0.4, 0.15


def critic_mix(rounds: Rounds) -> LabelledSet:
    """A round has every grade of the rounds before it. `replay` thins only the implied rows."""
    implied = [row for row in _implied() if rounds.include(row.round, row.source)]
    graded = [row for row in graded_rewrites() if rounds.last is None or row.round < rounds.last]
    examples = [
        Labelled(model_input(as_read(row.source), as_read(row.rewrite)), {row.verdict: 1.0})
        for row in {(row.source, row.rewrite): row for row in implied + graded}.values()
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
