"""Put a text's sentences to the detector and the policy."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbarb import guards
from unbarb.options import Options
from unbarb.policy import words
from unbarb.policy.decision import Decision, decide
from unbarb.policy.wordlists import Span
from unbarb.read import Passage, read, speech_of
from unbarb.results import apply_edits
from unbarb.rules import GRAVE, Policy
from unbarb.stages import CATEGORIES, Detector

_NEVER_EXCUSED = (*GRAVE, "self_harm")


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A sentence, with the whole text that it is part of and the words of its neighbours."""

    source: str
    passage: Passage
    context: str


@dataclass(frozen=True, slots=True)
class Finding:
    """`wording` is the passage's text with the policy's fixed wordings. The rest is about that.

    `blocked` has the places in the passage's own text of the words that are blocked.
    """

    source: str
    passage: Passage
    categories: dict[str, float]
    decision: Decision
    blocked: Sequence[Span]
    wording: str

    @property
    def typed(self) -> str:
        return self.source[self.passage.start : self.passage.end]

    @property
    def is_reworded(self) -> bool:
        return self.wording != self.passage.text

    @property
    def supported(self) -> bool:
        return self.passage.english or bool(self.blocked) or self.is_reworded

    @property
    def toxicity(self) -> float:
        return 1.0 if self.is_reworded else self.decision.toxicity


def excerpts(source: str, options: Options) -> list[Excerpt]:
    passages = read(source, options.markup)
    spoken = ["", *(passage.speech for passage in passages), ""]
    return [
        Excerpt(source, passage, f"{spoken[index]} {spoken[index + 2]}".strip())
        for index, passage in enumerate(passages)
    ]


def examine(sentences: Sequence[Excerpt], detector: Detector, options: Options) -> list[Finding]:
    said = [s.passage.speech if s.passage.english else "" for s in sentences]
    contexts, policy = [sentence.context for sentence in sentences], options.policy
    judged, lists = list(said), [words.Listed([], [], [])] * len(said)
    for index, sentence in enumerate(sentences if words.has_lists(options) else ()):
        source, passage = sentence.source, sentence.passage
        found = lists[index] = words.listed_in(source, passage, options)
        if found.allowed or found.reworded:
            typed = source[passage.start : passage.end]
            judged[index] = words.excused(
                words.reworded(said[index], options, typed), options, typed
            )

    findings = []
    for sentence, categories, found in zip(
        sentences, _scores(detector, said, judged, contexts, policy), lists, strict=True
    ):
        source, passage, blocked = sentence.source, sentence.passage, found.blocked
        wording = passage.text
        if found.reworded and not (passage.quoted and policy.quotes != "check"):
            # A link or a name cannot be edited, so a wording for one can only block it.
            fixed = [e for e in found.reworded if (e.start, e.end) in passage.stand_ins]
            blocked = sorted([*blocked, *((edit.start, edit.end) for edit in fixed)])
            wording = apply_edits(wording, (e for e in found.reworded if e not in fixed))
        decision = decide(categories, policy, blocked=bool(blocked), quoted=passage.quoted)
        if "self_harm" in decision.flags and not decision.toxic:
            wording = passage.text
        findings.append(Finding(source, passage, categories, decision, blocked, wording))
    return findings


def worst_scores(
    texts: Sequence[str], detector: Detector, options: Options
) -> list[dict[str, float]]:
    """Of proposed wordings, which no guess at their language may excuse."""
    parts = list(map(speech_of, texts))
    said = [sentence for each in parts for sentence in each]
    scores = iter(
        _scores(
            detector, said, [words.excused(text, options) for text in said], None, options.policy
        )
    )
    rows = [[next(scores) for _ in each] for each in parts]
    return [
        each[0]
        if len(each) == 1
        else {name: max((row[name] for row in each), default=0.0) for name in CATEGORIES}
        for each in rows
    ]


def _scores(
    detector: Detector,
    said: list[str],
    judged: list[str],
    contexts: list[str] | None,
    policy: Policy,
) -> list[dict[str, float]]:
    """Of the `judged` forms, but a listed word never hides a threat, an attack or distress."""
    changed = [index for index, text in enumerate(said) if text != judged[index]]
    around = contexts and contexts + [contexts[index] for index in changed]
    scores = guards.detect(detector, judged + [said[index] for index in changed], around)
    for index, own in zip(changed, scores[len(said) :], strict=True):
        grave = any(own[name] >= policy.thresholds[name] for name in GRAVE if name in policy.edited)
        scores[index] |= own if grave else {name: own[name] for name in _NEVER_EXCUSED}
    return scores[: len(said)]
