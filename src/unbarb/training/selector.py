"""Score rewrites by the detector, the critic and fluency, with models that judge no result."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from unbarb.check.exact import numbers
from unbarb.files.pairs import Example
from unbarb.policy.decision import is_civil
from unbarb.rewriter import Rewriter
from unbarb.rules import DEFAULT
from unbarb.training.entailment import Entailment, Pair
from unbarb.training.fluency import Fluency

# Fluency is a mean log-probability per token, less a little for length, which likely words pad.
_TOXICITY, _SENDABLE, _FLUENCY, _ENTAILED = -2.0, 3.0, 0.7, 2.0
_WORD_COST = 0.04
_NEARBY_WORDS = 2


class Selector:
    def __init__(self, language_model: str, entailment: str | None = None) -> None:
        self._entailment = Entailment(entailment) if entailment else None
        self._rewriter = Rewriter.load("large", policy="default")
        self.fluency = Fluency(language_model)

    def scores(
        self, examples: Sequence[Example], candidates: Sequence[Sequence[str]]
    ) -> list[dict[str, float]]:
        """For each example, the scores of the references and candidates that pass every check."""
        if not examples:
            return []
        faithful = [
            (example.source, text)
            for example, own in zip(examples, candidates, strict=True)
            for text in dict.fromkeys([*example.references, *own])
            if follows(example, text)
        ]
        toxicity = self.civil(faithful)
        verdicts = zip(toxicity, self._rewriter.criticise(list(toxicity)), strict=True)
        sendable = {pair: p for pair, p in verdicts if p >= self._rewriter.options.min_sendable}
        entailed = self.entailed(list(sendable))
        groups = [
            [
                t
                for t in dict.fromkeys([*example.references, *own])
                if (example.source, t) in entailed
            ]
            for example, own in zip(examples, candidates, strict=True)
        ]
        # A lone candidate needs no score to win.
        fluency = self.fluency([text for group in groups if len(group) > 1 for text in group])

        def score(source: str, text: str) -> float:
            fluent = fluency[text] - _WORD_COST * len(_edited(_words(source), text)[1])
            total = _TOXICITY * toxicity[source, text] + _SENDABLE * sendable[source, text]
            return total + _FLUENCY * fluent + _ENTAILED * (entailed[source, text] - 1)

        return [
            {text: score(example.source, text) if len(group) > 1 else 0.0 for text in group}
            for example, group in zip(examples, groups, strict=True)
        ]

    def civil(self, pairs: Sequence[Pair]) -> dict[Pair, float]:
        """The sources and rewrites that the pipeline's detector would pass, with their toxicity."""
        scores = zip(pairs, self._rewriter.score_many(text for _, text in pairs), strict=True)
        return {
            pair: score.toxicity for pair, score in scores if is_civil(score.categories, DEFAULT)
        }

    def entailed(self, pairs: Sequence[Pair]) -> dict[Pair, float]:
        """The sources and rewrites that are likelier entailed than not, with how likely."""
        if not self._entailment:
            return dict.fromkeys(pairs, 1.0)
        return {pair: p for pair, p in self._entailment.probabilities(pairs).items() if p >= 0.5}


def follows(example: Example, text: str) -> bool:
    """Whether `text` edits only near where a reference does, and says about as much there.

    A fluency score would otherwise reward correcting the author's dialect, dropping the complaint
    along with the insult, and padding with likely words.
    """
    source = _words(example.source)
    places, added = _edited(source, text)
    for reference in example.references:
        allowed, said = _edited(source, reference)
        near = {p + step for p in allowed for step in range(-_NEARBY_WORDS, _NEARBY_WORDS + 1)}
        as_much = min(1, len(said)) <= len(added) <= len(said) + 1
        if places <= near and as_much and len(set(added)) == len(added):
            return bool(_words(text)) and numbers(text) == numbers(example.source)
    return False


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _edited(source: list[str], text: str) -> tuple[set[int], list[str]]:
    """The places in `source` that `text` changes, and the words that it adds."""
    words = _words(text)
    edits = Indel.editops(source, words)
    added = [words[edit.dest_pos] for edit in edits if edit.tag == "insert"]
    return {edit.src_pos for edit in edits}, added
