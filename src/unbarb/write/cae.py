"""Writing with a CAE model: its source, a control code, and guidance toward an attribute."""

import os
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.write.transfer import Transfer

_BEAMS, _RETRIES = 4, 2


class CaeGenerator(Generator):
    """Writes each text in the attribute `to`, and refuses one that the model lacks."""

    def __init__(
        self, model: str | os.PathLike[str], hardware: Hardware, folder: Path | None = None
    ) -> None:
        super().__init__(model, hardware, folder)
        self.transfer = Transfer.from_dict(self.metadata.transfer or {})
        self._biases: dict[int, np.ndarray] = {}

    def generate(self, texts: Sequence[str], to: str | None = None) -> list[str]:
        pairs = zip(texts, super().generate(texts, to), strict=True)
        return [self._unmarked(text, out, to) if text.strip() else out for text, out in pairs]

    def source(self, text: str, to: str | None, avoid: Collection[str] = ()) -> list[int]:
        return self.transfer.masked(text, self.encoding(text), self.transfer.index(to), avoid)

    def prefix(self, to: str | None = None) -> list[int]:
        return self.transfer.codes[self.transfer.index(to)]

    def bias(self, to: str | None) -> np.ndarray | None:
        if not (guide := self.transfer.guide):
            return None
        if (index := self.transfer.index(to)) not in self._biases:
            evidence = guide.token_evidence(self.tokenizer.get_vocab(), index)
            self._biases[index] = self.transfer.guidance * evidence
        return self._biases[index]

    def _unmarked(self, text: str, output: str, to: str | None) -> str:
        """`output`, or if it holds a marker or falls short, the likeliest beam that does not.

        Guidance acts on tokens, and so misses a word that is spelled in pieces.
        """
        if not (guide := self.transfer.guide):
            return output
        index, least = self.transfer.index(to), self.transfer.min_lead
        marked = partial(guide.strong_words, to=index)

        def faults(written: str) -> tuple[int, bool]:
            return len(marked(written)), least is not None and guide.lead(written, index) < least

        tried, avoided = [output], None
        for _ in range(_RETRIES):
            avoid = marked(text).union(*map(marked, tried))
            if avoid != avoided and any(min(map(faults, tried))):
                tried += self.candidates(text, _BEAMS, avoided := avoid, to)
        return min(tried, key=faults)
