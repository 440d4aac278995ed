"""A writer made of an encoder-decoder, such as the shipped large one."""

from collections.abc import Iterator
from pathlib import Path

from unbarb.runtime.engine import Hardware
from unbarb.write.generators import load_generator
from unbarb.write.typing_style import in_style_of, is_shouted


class Seq2SeqWriter:
    def __init__(self, model: str | Path, hardware: Hardware) -> None:
        self.generator = load_generator(model, hardware)
        self.iterator_threads = self.generator.workers

    def __call__(self, sentences: list[str]) -> list[Iterator[str]]:
        lower = self.generator.metadata.lowercase
        inputs = {text: text.lower() if lower or is_shouted(text) else text for text in sentences}
        most = self.generator.max_tokens
        fitting = [text for text in inputs.values() if len(self.generator.tokenise(text)) <= most]
        greedy = dict(zip(fitting, self.generator.generate(fitting), strict=True))
        return [self._candidates(text, inputs[text], greedy) for text in sentences]

    def _candidates(self, sentence: str, given: str, greedy: dict[str, str]) -> Iterator[str]:
        """The greedy output; nothing, in case it is a bare insult; then the near outputs."""
        if given not in greedy:
            return
        yield in_style_of(sentence, greedy[given])
        yield ""
        for output in self.generator.variants(given):
            if output != greedy[given]:
                yield in_style_of(sentence, output)
