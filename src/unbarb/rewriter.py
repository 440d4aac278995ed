"""The pipeline: read, detect and decide, write and check, apply."""

from collections.abc import AsyncIterable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Unpack

from unbarb import guards
from unbarb.chunks import chunks
from unbarb.detect.findings import Excerpt, Finding, examine, excerpts
from unbarb.errors import InputError
from unbarb.models import Models, Name
from unbarb.options import Options, Overrides
from unbarb.policy.loading import first_options, overridden
from unbarb.resolve.assemble import to_rewrite, to_score
from unbarb.resolve.outcomes import Outcome, needs_models, resolve
from unbarb.results import Rewrite, Score
from unbarb.runtime.engine import Hardware
from unbarb.stages import Critic, Detector, Verdict, Writer
from unbarb.stream import AsyncStream, Feed, Stream

__all__ = ["Excerpt", "Finding", "Outcome", "Rewriter", "needs_models", "to_rewrite", "to_score"]


class Rewriter:
    """Rewrites toxic text as civil text. Make one with `load`; threads may share it."""

    def __init__(self, models: Models, options: Options) -> None:
        self.models, self.options = models, options

    def rewrite_many(
        self, texts: Iterable[str], **overrides: Unpack[Overrides]
    ) -> Iterator[Rewrite]:
        """Lazily and in order. A text's result does not depend on the others."""
        options = overridden(self.options, overrides)
        for chunk in chunks(texts, lambda text: self.read(text, options)):
            findings = self.detect([s for _, sentences in chunk for s in sentences], options)
            outcomes = iter(self.resolve(findings, options))
            for text, sentences in chunk:
                yield to_rewrite(text, list(islice(outcomes, len(sentences))))

    def score_many(self, texts: Iterable[str], **overrides: Unpack[Overrides]) -> Iterator[Score]:
        options = overridden(self.options, overrides)
        for chunk in chunks(texts, lambda text: self.read(text, options)):
            findings = iter(self.detect([s for _, sentences in chunk for s in sentences], options))
            for text, sentences in chunk:
                yield to_score(text, list(islice(findings, len(sentences))))

    def read(self, text: str, options: Options) -> list[Excerpt]:
        """The text's prose, sentence by sentence."""
        return excerpts(options.admit(text), options)

    def detect(self, sentences: Sequence[Excerpt], options: Options) -> list[Finding]:
        """The detector's probabilities, and the policy's decision. Any texts' may go together."""
        return examine(sentences, self.models.detector, options)

    def resolve(self, findings: Sequence[Finding], options: Options) -> list[Outcome]:
        """For each toxic sentence, the writers' best candidate that passes the checks."""
        return resolve(findings, self.models, options)

    def rewrite(self, text: str, **overrides: Unpack[Overrides]) -> Rewrite:
        return next(self.rewrite_many([text], **overrides))

    def score(self, text: str, **overrides: Unpack[Overrides]) -> Score:
        return next(self.score_many([text], **overrides))

    def stream(self, chunks: Iterable[str], **overrides: Unpack[Overrides]) -> Stream:
        """Civil pieces, each as soon as it is settled, that join to the whole text's rewrite."""
        return Stream(self._feed(overrides), chunks)

    def astream(
        self, chunks: AsyncIterable[str] | Iterable[str], **overrides: Unpack[Overrides]
    ) -> AsyncStream:
        return AsyncStream(self._feed(overrides), chunks)

    def _feed(self, overrides: Overrides) -> Feed:
        context = guards.takes_context(self.models.detector)
        return Feed(self, overridden(self.options, overrides), context=context)

    def criticise(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """For each sentence and rewrite, the critic's probability that its author would send it."""
        return guards.criticise(self.models.critic, pairs)

    def generate(self, texts: Iterable[str], *, to: str | None = None) -> list[str]:
        """The model's own output, with no detection or checks. `to` is a CAE model's attribute."""
        admitted = [text for chunk in chunks(texts, self.options.admit) for text, _ in chunk]
        return self.models.generator.generate(admitted, to)

    @classmethod
    def load(
        cls,
        model: Name | None = None,
        *,
        device: str = "cpu",
        threads: int | None = None,
        precision: str | None = None,
        detector: Detector | Name | None = None,
        writers: Sequence[Writer | Name] | None = None,
        critic: Critic | Name | None = None,
        **options: Unpack[Overrides],
    ) -> "Rewriter":
        """With the shipped stages, or others. `model` is short for `writers=[model]`."""
        if model is not None and writers is not None:
            raise InputError("Give 'model' or 'writers', not both. 'writers' can name a model.")
        hardware, writers = (
            Hardware(device, threads, precision),
            writers if model is None else [model],
        )
        rewriter = cls(Models(hardware, detector, writers, critic), first_options(options))
        rewriter.models.prefetch()
        return rewriter
