"""Find the words that make a sentence toxic, by what the detector makes of it without them."""

import math
from collections.abc import Collection

import regex

from unbarb.detect.findings import Finding, worst_scores
from unbarb.options import Options
from unbarb.policy.decision import is_civil, toxicity
from unbarb.policy.wordlists import WORD, Span, replaced
from unbarb.policy.words import listed_in, reworded
from unbarb.read.layout import outermost
from unbarb.stages import Detector

_MASKED_WORD = regex.compile(rf"[$@]*+(?:{WORD.pattern})(?:[*$@#!]++(?:{WORD.pattern}))*+[*$]*+")


def offending_words(
    finding: Finding, detector: Detector, options: Options
) -> tuple[list[Span], float] | None:
    """Few words without which the sentence is civil, and its toxicity then. None if there are none.

    A word is the likelier to offend the worse it scores alone, and the better the rest does.
    """
    text, policy = finding.passage.text, options.policy
    kept = [
        *finding.passage.stand_ins,
        *listed_in(finding.source, finding.passage, options).allowed,
    ]
    fixed = {place for span in kept for place in range(*span)}
    if any(not fixed.isdisjoint(range(*span)) for span in finding.blocked):
        return None

    def without(*choices: Collection[Span]) -> list[dict[str, float]]:
        texts = [replaced(text, _outermost([*words, *finding.blocked]), "") for words in choices]
        return worst_scores([reworded(text, options) for text in texts], detector, options)

    words = [word.span() for word in _MASKED_WORD.finditer(text) if word.start() not in fixed]
    alone = worst_scores([text[start:end] for start, end in words], detector, options)
    blame = {
        word: _logit(toxicity(own, policy)) - _logit(toxicity(rest, policy))
        for word, own, rest in zip(words, alone, without(*([w] for w in words)), strict=True)
    }
    waiting = sorted(words, key=blame.__getitem__)
    hidden: list[Span] = []
    while not is_civil(after := without(hidden)[0], policy):
        if not waiting:
            return None
        hidden.append(waiting.pop())
    for word in hidden[-2::-1]:
        fewer = [other for other in hidden if other != word]
        if is_civil(scores := without(fewer)[0], policy):
            hidden, after = fewer, scores
    spans = _outermost([*hidden, *finding.blocked])
    return (spans, toxicity(after, policy)) if spans else None


def _outermost(spans: list[Span]) -> list[Span]:
    return [(start, end) for start, end, _ in outermost((*span, "") for span in spans)]


def _logit(probability: float) -> float:
    return math.log((probability + 1e-4) / (1 - probability + 1e-4))
