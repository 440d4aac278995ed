"""Text in, text out, with a BART or T5 model."""

import os
from collections.abc import Collection, Sequence

from unbarb.errors import InputError, ModelError
from unbarb.runtime import search
from unbarb.runtime.decoder import Decoder
from unbarb.runtime.engine import Batch, Engine, Hardware
from unbarb.runtime.markers import WORD
from unbarb.runtime.transfer import DEFAULT_DESTINATION

_BATCH_TOKENS = 2048


class Generator(Engine):
    def __init__(self, model: str | os.PathLike[str], hardware: Hardware) -> None:
        super().__init__(model, hardware)
        if "start" not in self.settings:
            raise ModelError(f"'{model}' is an encoder or a classifier; it cannot write text.")
        self.decoder = hardware.session(self.folder / "decoder.onnx")
        self.start: list[int] = self.settings["start"]
        self.end: int = self.settings["end"]

    def generate(self, texts: Sequence[str], to: str | None = None) -> list[str]:
        """The greedy output for each text. A CAE model writes it in the attribute `to`."""
        code = self.code(to)
        rows = [self._source(text, to) for text in texts if text.strip()]
        outputs = iter(self.generate_tokens(rows, code))
        return [self._text(next(outputs)) if text.strip() else text for text in texts]

    def code(self, to: str | None = None) -> list[int]:
        """The control code that a CAE model needs. Refuses an attribute that the model lacks."""
        if transfer := self.metadata.transfer:
            return transfer.code(transfer.index(to))
        if to not in (None, DEFAULT_DESTINATION):
            raise InputError(f"The model has no attribute '{to}': it is not a CAE model.")
        return []

    def generate_tokens(
        self, rows: Sequence[list[int]], prefix: Sequence[int] = ()
    ) -> list[list[int]]:
        start = [*self.start, *prefix]
        outputs: dict[int, list[int]] = {}
        for batch in self.batches(rows, _BATCH_TOKENS):
            limit = self._limit(batch, start)
            decoder, count = self.begin(batch), len(batch.indices)
            if count == 1:  # A step for one token waits on memory, so more come almost free.
                found = [search.drafted(decoder, rows[batch.indices[0]], start, self.end, limit)]
            else:
                found = search.greedy(decoder, count, start, self.end, limit)
            outputs.update(zip(batch.indices, found, strict=True))
        return [outputs[index] for index in range(len(rows))]

    def candidates(self, text: str, width: int, avoid: Collection[str] = ()) -> list[str]:
        """Up to `width` outputs by beam search, likeliest first, without the words in `avoid`."""
        spellings = {
            space + form
            for word in avoid
            for form in (word, word.lower(), word.capitalize())
            for space in ("", " ")
        }
        banned = [ids for form in spellings if (ids := self.tokenise(form, special=False))]
        [batch] = self.batches([self._source(text, None, avoid)], _BATCH_TOKENS)
        start = [*self.start, *self.code()]
        limit = self._limit(batch, start)
        found = search.beams(self.begin(batch), start, self.end, limit, width=width, banned=banned)
        return [self._text(tokens) for tokens in found]

    def begin(self, batch: Batch) -> Decoder:
        return Decoder(self.encoder, self.decoder, batch)

    def _source(self, text: str, to: str | None, avoid: Collection[str] = ()) -> list[int]:
        """The tokens to read. A model that was trained with its markers masked gets them so."""
        transfer = self.metadata.transfer
        if not transfer or not transfer.markers:
            return self.tokenise(text)
        spans = [*transfer.markers.find(text, transfer.index(to))]
        spans += [word.span() for word in WORD.finditer(text) if word[0].lower() in avoid]
        return transfer.hide(text, self.encoding(text), spans)

    def _limit(self, batch: Batch, start: list[int]) -> int:
        """Room for any real rewrite, and an end to a model that loops."""
        return min(2 * int(batch.tokens.shape[1]) + 16, self.max_tokens - len(start))

    def _text(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True)).strip()
