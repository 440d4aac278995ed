"""What a CAE model needs besides its weights: control codes, and the masking of its input."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from tokenizers import Encoding

from unbarb.errors import InputError
from unbarb.runtime.markers import Markers

DEFAULT_DESTINATION = "civil"


@dataclass(frozen=True)
class Transfer:
    """`codes` holds each attribute's tokens, which start the decoder's text."""

    codes: dict[str, list[int]]
    bottleneck: bool
    mask: int
    markers: Markers | None  # None if the model was trained with uniform noise.
    guidance: float  # The share of a word's evidence that is added to its logit.

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Transfer":
        markers = Markers(**stored["markers"]) if stored["markers"] else None
        return cls(
            stored["codes"], stored["bottleneck"], stored["mask"], markers, stored["guidance"]
        )

    def index(self, to: str | None) -> int:
        names = list(self.codes)
        if (name := DEFAULT_DESTINATION if to is None else to) not in names:
            raise InputError(f"The model has no attribute '{name}'. It has: {', '.join(names)}.")
        return names.index(name)

    def code(self, index: int) -> list[int]:
        return list(self.codes.values())[index]

    def hide(self, text: str, encoding: Encoding, spans: Collection[tuple[int, int]]) -> list[int]:
        """The tokens of `text`, with one mask for each run of `spans`. A span may be empty."""
        tokens: list[int] = []
        waiting = sorted(spans, reverse=True)
        hidden_until = 0
        for token, (start, end), special in zip(
            encoding.ids, encoding.offsets, encoding.special_tokens_mask, strict=True
        ):
            place = end - len(text[start:end].lstrip())  # A space goes with the word after it.
            while not special and waiting and waiting[-1][0] <= place:
                hidden_until = max(hidden_until, waiting.pop()[1])
                if tokens[-1:] != [self.mask]:
                    tokens.append(self.mask)
            if special or place >= hidden_until:
                tokens.append(token)
        return tokens
