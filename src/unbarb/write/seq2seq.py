"""A writer made of an encoder-decoder, such as the shipped large one."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from unbarb.runtime.engine import Hardware
from unbarb.stages import Proposal
from unbarb.write.generators import load_generator
from unbarb.write.typing_style import in_style_of, is_shouted

_DROP_LOG_PROBABILITY = -3.0  # That of a typical rewrite, so that neither has a head start.
_HOPELESS = -3.0  # Near a greedy output that is less likely, next to nothing passes.


class Seq2SeqWriter:
    def __init__(self, model: str | Path, hardware: Hardware, folder: Path | None = None) -> None:
        self.generator = load_generator(model, hardware, folder)
        self.iterator_threads = self.generator.workers

    def __call__(self, sentences: list[str]) -> list[Iterator[str]]:
        return list(map(self._candidates, sentences))

    def likeliest(self, sentences: list[str]) -> list[str]:
        """The greedy outputs, decoded together. One that is too long has an empty one."""
        fitting = [self._given(s) if self._fits(self._given(s)) else "" for s in sentences]
        return list(map(in_style_of, sentences, self.generator.generate(fitting)))

    def _given(self, sentence: str) -> str:
        lower = self.generator.metadata.lowercase or is_shouted(sentence)
        return sentence.lower() if lower else sentence

    def _fits(self, given: str) -> bool:
        return len(self.generator.tokenise(given)) <= self.generator.max_tokens

    def _candidates(self, sentence: str) -> Iterator[str]:
        """The greedy output; nothing, in case it is a bare insult; then the near outputs."""
        if not self._fits(given := self._given(sentence)):
            return
        outputs = self.generator.variants(given)
        proposals = (Proposal(in_style_of(sentence, text), total) for text, total in outputs)
        yield from (likeliest := list(islice(proposals, 1)))
        yield Proposal("", _DROP_LOG_PROBABILITY)
        if all(first.log_probability > _HOPELESS for first in likeliest):
            yield from proposals
