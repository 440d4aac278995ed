"""Put a text's sentences to the detector and the policy."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbarb import guards, policy
from unbarb.options import Options
from unbarb.read import Passage, read
from unbarb.stages import Detector
from unbarb.wordlists import Span, replaced, word_list

# What the models read in place of a word that the user allows.
ALLOWED_READING = "blue"


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A sentence, with the whole text that it is part of and the words of its neighbours."""

    source: str
    passage: Passage
    context: str


@dataclass(frozen=True, slots=True)
class Finding:
    """`blocked` has the places in the passage's text of the words that the user blocks."""

    source: str
    passage: Passage
    categories: dict[str, float]
    decision: policy.Decision
    blocked: list[Span]

    @property
    def supported(self) -> bool:
        return self.passage.english or bool(self.blocked)


def excerpts(source: str, options: Options) -> list[Excerpt]:
    passages = read(source, options.markup)
    spoken = ["", *(passage.speech for passage in passages), ""]
    return [
        Excerpt(source, passage, f"{spoken[index]} {spoken[index + 2]}".strip())
        for index, passage in enumerate(passages)
    ]


def examine(sentences: Sequence[Excerpt], detector: Detector, options: Options) -> list[Finding]:
    block = word_list(tuple(options.block))
    spoken = [excused(s.passage.speech, options) if s.passage.english else "" for s in sentences]
    scores = guards.detect(detector, spoken, [sentence.context for sentence in sentences])
    findings = []
    for sentence, categories in zip(sentences, scores, strict=True):
        blocked = block.find_in(sentence.source, sentence.passage)
        decision = policy.decide(categories, options.threshold, blocked=bool(blocked))
        findings.append(Finding(sentence.source, sentence.passage, categories, decision, blocked))
    return findings


def toxicities(texts: Sequence[str], detector: Detector, options: Options) -> list[float]:
    """Of proposed wordings, which no guess at their language may excuse."""
    spoken = [[excused(p.speech, options) for p in read(text, "none")] for text in texts]
    scores = iter(guards.detect(detector, [sentence for each in spoken for sentence in each]))
    return [max((policy.toxicity(next(scores)) for _ in each), default=0.0) for each in spoken]


def allowed_words(text: str, options: Options) -> list[Span]:
    """A word that is on both lists is blocked."""
    allowed = word_list(tuple(options.allow)).find(text)
    return allowed and sorted({*allowed} - {*word_list(tuple(options.block)).find(text)})


def excused(text: str, options: Options) -> str:
    return replaced(text, allowed_words(text, options), ALLOWED_READING)
