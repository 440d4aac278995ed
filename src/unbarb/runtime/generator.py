"""Text in, text out, with a BART or T5 model."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from unbarb.errors import ModelError
from unbarb.runtime import search
from unbarb.runtime.decoder import Decoder
from unbarb.runtime.engine import PAD_TO, Engine, Hardware
from unbarb.runtime.workers import in_worker, spread

_ENCODER_TOKENS = 128
# Source tokens that are decoded together. Each holds 100 kB of BART's keys and values.
_GROUP_TOKENS = {"cpu": 320, "cuda": 4096}
_EXTRA_STEP = 16  # A product rounds its last, partial block of columns differently.
WORD = re.compile(r"\w+(?:['’*]+\w+)*")


class Generator(Engine):
    """A subclass steers it toward a style, `to`, through `source`, `prefix` and `bias`."""

    def __init__(
        self, model: str | os.PathLike[str], hardware: Hardware, folder: Path | None = None
    ) -> None:
        super().__init__(model, hardware, folder)
        if "start" not in self.settings:
            raise ModelError(f"'{model}' is an encoder or a classifier; it cannot write text.")
        # A lone sentence cannot be shared out, so its decoder's products use every core.
        self._decoders = {
            threads: hardware.session(self.folder / "decoder.onnx", self._tables, threads)
            for threads in {1, self.workers}
        }
        self._group_tokens = _GROUP_TOKENS[hardware.device]
        self.start: list[int] = self.settings["start"]
        self.end: int = self.settings["end"]
        self._cross = [output.name for output in self.encoder.get_outputs()]
        self._listed = frozenset(self.metadata.short_list)
        self._short_list = np.array(self.metadata.short_list)

    def generate(self, texts: Sequence[str], to: str | None = None) -> list[str]:
        """The greedy output for each text."""
        prefix, rows = self.prefix(to), [self.source(text, to) for text in texts if text.strip()]
        outputs = iter(self.generate_tokens(rows, prefix, self.bias(to)))
        return [self._output(next(outputs)) if text.strip() else text for text in texts]

    def source(self, text: str, to: str | None, avoid: Collection[str] = ()) -> list[int]:
        """The tokens that the encoder reads."""
        return self.tokenise(text)

    def prefix(self, to: str | None = None) -> list[int]:
        """Tokens that the decoder is given before it writes."""
        return []

    def bias(self, to: str | None) -> np.ndarray | None:
        """What is added to the logits at every step."""
        return None

    def generate_tokens(
        self, rows: Sequence[list[int]], prefix: Sequence[int] = (), bias: np.ndarray | None = None
    ) -> list[list[int]]:
        start = [*self.start, *prefix]
        self.require_fit(rows)

        def write(group: list[int]) -> list[list[int]]:
            sources = [rows[index] for index in group]
            decoder = self.begin(sources, bias)
            limits = [self._limit(row, start) for row in sources]
            if len(group) == 1:  # A step for one token waits on memory, so more come almost free.
                return [search.drafted(decoder, sources[0], start, self.end, limits[0])]
            return search.greedy(decoder, start, self.end, limits)

        groups = list(_groups(rows, min(self._group_tokens, sum(map(len, rows)) // self.workers)))
        written = spread(write, groups, self.workers)
        outputs = dict(zip(chain(*groups), chain(*written), strict=True))
        return [outputs[index] for index in range(len(rows))]

    def candidates(
        self, text: str, width: int, avoid: Collection[str] = (), to: str | None = None
    ) -> list[str]:
        """Up to `width` outputs by beam search, likeliest first, without the words in `avoid`."""
        row, start = self.source(text, to, avoid), [*self.start, *self.prefix(to)]
        decoder, limit = self.begin([row], self.bias(to)), self._limit(row, start)
        banned = self._spellings(avoid)
        found = search.beams(decoder, start, self.end, limit, width=width, banned=banned)
        return [self._output(tokens) for tokens in found]

    def variants(self, text: str, avoid: Collection[str] = ()) -> Iterator[tuple[str, float]]:
        """The greedy output and near ones, with their log-probabilities. Each is made on demand."""
        row, start = self.source(text, None, avoid), [*self.start, *self.prefix()]
        decoder, limit = self.begin([row], self.bias(None)), self._limit(row, start)
        found = search.variants(decoder, row, start, self.end, limit, banned=self._spellings(avoid))
        return ((self._output(tokens), total) for tokens, total in found)

    def _spellings(self, words: Collection[str]) -> list[list[int]]:
        forms = {form for word in words for form in (word, word.lower(), word.capitalize())}
        spelled = (self.tokenise(space + f, special=False) for f in forms for space in ("", " "))
        return list(filter(None, spelled))

    def begin(self, rows: Sequence[list[int]], bias: np.ndarray | None = None) -> Decoder:
        """Encode each length apart, with no padding, and gather the rows for decoding."""
        lengths = np.array([len(row) for row in rows])
        width = lengths.max() + -lengths.max() % PAD_TO
        source = {"real": np.arange(width) < lengths[:, None]}
        for batch in self.batches(rows, _ENCODER_TOKENS, pad_to=1):
            encoded = self.encoder.run(self._cross, {"tokens": batch.tokens, "real": batch.real})
            for name, part in zip(self._cross, encoded, strict=True):
                if name not in source:
                    shape = (
                        part.shape[1:] if part.ndim == 3 else (part.shape[1], width, part.shape[3])
                    )
                    source[name] = np.zeros((len(rows), *shape), np.float32)
                source[name][batch.indices, ..., : part.shape[-2], :] = part
        if self._listed:
            extras = [self._unlisted(row) for row in rows]
            most = (max(map(len, extras)) // _EXTRA_STEP + 1) * _EXTRA_STEP
            source["extra"] = np.array([extra + [-1] * (most - len(extra)) for extra in extras])
        session = self._decoders[1 if in_worker() else self.workers]
        return Decoder(session, source, self._short_list, bias)

    def _unlisted(self, row: list[int]) -> list[int]:
        """The source's tokens that the short list lacks, and those of its words' other forms."""
        words = set(WORD.findall(self._text(row)))
        forms = {form for word in words for form in (word, word.lower(), word.capitalize())}
        spelled = self.tokenise("".join(f"{form} {form}\n" for form in forms), special=False)
        return sorted({*row, *spelled} - self._listed)

    def _limit(self, row: list[int], start: list[int]) -> int:
        """Room for any real rewrite, and an end to a model that loops."""
        return min(2 * len(row) + 20, self.max_tokens - len(start))

    def _output(self, tokens: list[int]) -> str:
        """A forced first token is a part of what the model writes."""
        return self._text([*self.start[1:], *tokens])

    def _text(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True)).strip()


def _groups(rows: Sequence[list[int]], budget: int) -> Iterator[list[int]]:
    """Rows of like length to decode together. Two go faster apart, each with its draft."""
    order = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
    while order:
        longest = len(rows[order[0]])
        alike = sum(2 * len(rows[index]) >= longest for index in order[: budget // longest])
        count = alike if alike > 2 else 1
        yield order[:count]
        del order[:count]
