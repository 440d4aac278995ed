"""Find the words that make a sentence toxic, by what the detector makes of it without them."""

import math
from collections.abc import Collection

import regex

from unbarb.check.checks import TOXICITY_MARGIN
from unbarb.detect.findings import Finding, allowed_words, toxicities
from unbarb.options import Options
from unbarb.read.layout import outermost
from unbarb.stages import Detector
from unbarb.wordlists import WORD, Span, replaced

_MASKED_WORD = regex.compile(rf"[$@]*+(?:{WORD.pattern})(?:[*$@#!]++(?:{WORD.pattern}))*+[*$]*+")


def offending_words(
    finding: Finding, detector: Detector, options: Options
) -> tuple[list[Span], float] | None:
    """Few words without which the sentence is civil, and its toxicity then. None if there are none.

    A word is the likelier to offend the worse it scores alone, and the better the rest does.
    """
    text, limit = finding.passage.text, TOXICITY_MARGIN * options.threshold
    fixed = {start for start, _ in [*finding.passage.stand_ins, *allowed_words(text, options)]}
    if any(start in fixed for start, _ in finding.blocked):
        return None

    def without(*choices: Collection[Span]) -> list[float]:
        texts = [replaced(text, _outermost([*words, *finding.blocked]), "") for words in choices]
        return toxicities(texts, detector, options)

    words = [word.span() for word in _MASKED_WORD.finditer(text) if word.start() not in fixed]
    alone = toxicities([text[start:end] for start, end in words], detector, options)
    rest = without(*([word] for word in words))
    blame = {w: _logit(a) - _logit(r) for w, a, r in zip(words, alone, rest, strict=True)}
    waiting = sorted(words, key=blame.__getitem__)
    hidden: list[Span] = []
    while (after := without(hidden)[0]) >= limit:
        if not waiting:
            return None
        hidden.append(waiting.pop())
    for word in hidden[-2::-1]:
        fewer = [other for other in hidden if other != word]
        if (toxicity := without(fewer)[0]) < limit:
            hidden, after = fewer, toxicity
    return (_outermost([*hidden, *finding.blocked]), after) if hidden or finding.blocked else None


def _outermost(spans: list[Span]) -> list[Span]:
    return [(start, end) for start, end, _ in outermost((*span, "") for span in spans)]


def _logit(probability: float) -> float:
    return math.log((probability + 1e-4) / (1 - probability + 1e-4))
