"""The pipeline: split, detect, propose, check, apply."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Unpack, get_args

from unbarb.errors import InputError
from unbarb.options import Options, Overrides
from unbarb.pipeline.check import Checker
from unbarb.pipeline.detect import Detector, Finding, worst
from unbarb.pipeline.models import Models
from unbarb.pipeline.propose import model_input, propose
from unbarb.results import Reason, Rewrite, Score, Sentence, SentenceScore, Status
from unbarb.runtime.engine import Hardware
from unbarb.runtime.workers import spread
from unbarb.text.edits import to_edits
from unbarb.text.sentences import Passage
from unbarb.text.spans import Edit, apply_edits

MASK = "[removed]"
_CHUNK_TEXTS = 512
_CHUNK_CHARACTERS = 100_000


class Rewriter:
    """Rewrites toxic text as civil text. Make one with `load`; threads may share it."""

    def __init__(self, models: Models, options: Options) -> None:
        self.models, self.options = models, options

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        device: str = "cpu",
        threads: int | None = None,
        precision: str | None = None,
        **options: Unpack[Overrides],
    ) -> "Rewriter":
        """Use the shipped generator, or a folder or hub name. Only first use needs a network."""
        rewriter = cls(Models(model, Hardware(device, threads, precision)), Options(**options))
        rewriter.models.prefetch()
        return rewriter

    def rewrite(self, text: str, **overrides: Unpack[Overrides]) -> Rewrite:
        return next(self.rewrite_many([text], **overrides))

    def rewrite_many(
        self, texts: Iterable[str], **overrides: Unpack[Overrides]
    ) -> Iterator[Rewrite]:
        """Lazily and in order. A text's result does not depend on the others."""
        options = replace(self.options, **overrides)
        for chunk in _chunks(texts, options):
            batch = Batch(self.models, options)
            examined = batch.detector.examine(chunk)
            found = [(t, f) for t, findings in zip(chunk, examined, strict=True) for f in findings]
            outcomes = iter(batch.resolve(found))
            for text, findings in zip(chunk, examined, strict=True):
                yield to_rewrite(text, list(islice(outcomes, len(findings))))

    def score(self, text: str, **overrides: Unpack[Overrides]) -> Score:
        return next(self.score_many([text], **overrides))

    def score_many(self, texts: Iterable[str], **overrides: Unpack[Overrides]) -> Iterator[Score]:
        options = replace(self.options, **overrides)
        for chunk in _chunks(texts, options):
            examined = Detector(self.models.detector, options).examine(chunk)
            for text, findings in zip(chunk, examined, strict=True):
                yield to_score(text, findings, options)

    def generate(self, texts: Iterable[str], *, to: str | None = None) -> list[str]:
        """The model's own output, with no detection or checks. `to` is a CAE model's attribute."""
        chunks = _chunks(texts, self.options)
        return self.models.generator.generate([text for chunk in chunks for text in chunk], to)


@dataclass(frozen=True)
class Outcome:
    sentence: Sentence
    edits: list[Edit]
    toxicity_after: float


class Batch:
    """Some sentences on their way through the pipeline together."""

    def __init__(self, models: Models, options: Options) -> None:
        self.models, self.options = models, options
        self.detector = Detector(models.detector, options)
        self.checker = Checker(models, self.detector, options)
        self.greedy: dict[str, str] = {}

    def resolve(self, found: Sequence[tuple[str, Finding]]) -> list[Outcome]:
        """The outcome of each finding, which comes with the whole text that it is part of."""
        if clauses := [clause for _, finding in found for clause in self.to_generate(finding)]:
            generator = self.models.generator
            inputs = list(dict.fromkeys(model_input(clause, generator) for clause in clauses))
            self.greedy = dict(zip(inputs, generator.generate(inputs), strict=True))
        workers = self.models.generator.workers if len(clauses) > 1 else 1
        return spread(lambda pair: self._resolve(*pair), found, workers)

    def to_generate(self, finding: Finding) -> list[Passage]:
        if finding.refusal:
            return []
        return [c for c, toxicity in finding.clauses if toxicity >= self.options.threshold]

    def _resolve(self, source: str, finding: Finding) -> Outcome:
        start, end, toxicity = finding.sentence.start, finding.sentence.end, finding.scores.toxicity
        if toxicity < self.options.threshold:
            status: Status = "clean" if finding.supported else "unsupported"
            return Outcome(Sentence(start, end, status, toxicity), [], toxicity)

        # Each clause's best candidate; then each clause's second best, or best again; and so on.
        wanted = 1 + self.options.alternatives
        found = [list(islice(self._passing(source, c), wanted)) for c in self.to_generate(finding)]
        versions = []
        for rank in range(max(map(len, found)) if found and all(found) else 0):
            edits = [edit for ranked in found for edit in ranked[min(rank, len(ranked) - 1)]]
            text = apply_edits(source, edits, start, end)
            if (after := self.detector.toxicity([text])[0]) < self.options.threshold:
                versions.append((text, edits, after))
        if not versions:
            return self._unresolved(source, finding, finding.refusal or "no_acceptable_rewrite")
        (_, edits, after), *others = versions
        alternatives = tuple(text for text, _, _ in others)
        return Outcome(
            Sentence(start, end, "rewritten", toxicity, None, alternatives), edits, after
        )

    def _passing(self, source: str, clause: Passage) -> Iterator[list[Edit]]:
        """The edits of each different candidate that passes the checks, best first."""
        generator, seen = self.models.generator, set()
        greedy = self.greedy[model_input(clause, generator)]
        for changes in propose(clause, greedy, generator, self.detector):
            edits = to_edits(clause, changes)
            if (text := apply_edits(source, edits, clause.start, clause.end)) not in seen:
                seen.add(text)
                if not self.checker.fault(source, clause, changes):
                    yield edits

    def _unresolved(self, source: str, finding: Finding, reason: Reason) -> Outcome:
        start, end, toxicity = finding.sentence.start, finding.sentence.end, finding.scores.toxicity
        sentence = Sentence(start, end, "unresolved", toxicity, reason)
        if self.options.unresolved == "keep":
            return Outcome(sentence, [], toxicity)
        if self.options.unresolved == "mask":
            return Outcome(sentence, [Edit(start, end, MASK)], 0.0)
        while source[end : end + 1] == " ":
            end += 1
        return Outcome(sentence, [Edit(start, end, "")], 0.0)


def to_rewrite(source: str, outcomes: Sequence[Outcome]) -> Rewrite:
    edits = tuple(edit for outcome in outcomes for edit in outcome.edits)
    sentences = tuple(outcome.sentence for outcome in outcomes)
    statuses = {"clean", *(sentence.status for sentence in sentences)}
    return Rewrite(
        source=source,
        text=apply_edits(source, edits),
        status=next(status for status in get_args(Status) if status in statuses),
        edits=edits,
        toxicity=max((sentence.toxicity for sentence in sentences), default=0.0),
        toxicity_after=max((outcome.toxicity_after for outcome in outcomes), default=0.0),
        sentences=sentences,
    )


def to_score(source: str, findings: Sequence[Finding], options: Options) -> Score:
    toxicity, sentences = worst(findings), tuple(map(_sentence_score, findings))
    return Score(source, toxicity, toxicity >= options.threshold, sentences)


def _sentence_score(finding: Finding) -> SentenceScore:
    scores, sentence = finding.scores, finding.sentence
    return SentenceScore(
        sentence.start,
        sentence.end,
        scores.toxicity,
        scores.threat,
        scores.identity_attack,
        finding.supported,
    )


def _chunks(texts: Iterable[str], options: Options) -> Iterator[list[str]]:
    """Bounded lists of texts. Those before a bad one are still given before its error."""
    if isinstance(texts, str):
        raise InputError("Expected several texts, but got one string. Put it in a list.")
    chunk: list[str] = []
    size = 0
    for text in texts:
        try:
            chunk.append(options.admit(text))
        except InputError:
            if chunk:
                yield chunk
            raise
        size += len(text)
        if len(chunk) == _CHUNK_TEXTS or size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
