"""What a CAE model needs besides its weights: control codes, and the masking of its input."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from tokenizers import Encoding

from unbarb.errors import InputError
from unbarb.write.markers import WORD, Markers

DEFAULT_DESTINATION = "civil"


@dataclass(frozen=True)
class Transfer:
    """`codes` holds each attribute's tokens, which start the decoder's text."""

    attributes: list[str]
    codes: list[list[int]]
    bottleneck: bool
    mask: int
    markers: Markers | None  # None if the model was trained with uniform noise.
    guidance: float  # The share of a word's evidence that is added to its logit.
    whole: bool = False  # Whether the model reads its input unmasked.
    min_lead: float | None = None  # The log-odds of its attribute that an output should reach.

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Transfer":
        markers = stored["markers"] and Markers(**_known(Markers, stored["markers"]))
        return cls(**_known(cls, stored | {"markers": markers}))

    def index(self, to: str | None) -> int:
        if (name := DEFAULT_DESTINATION if to is None else to) not in self.attributes:
            names = ", ".join(self.attributes)
            raise InputError(f"The model has no attribute '{name}'. It has: {names}.")
        return self.attributes.index(name)

    def masked(
        self, text: str, encoding: Encoding, to: int, avoid: Collection[str] = ()
    ) -> list[int]:
        """The tokens to read. A model that was trained with its markers masked gets them so."""
        if self.whole or not self.markers:
            return list(encoding.ids)
        avoided = [word.span() for word in WORD.finditer(text) if word[0].lower() in avoid]
        return self.hide(text, encoding, [*self.markers.find(text, to), *avoided])

    @property
    def guide(self) -> Markers | None:
        """The markers, if they also guide decoding."""
        return self.markers if self.guidance or self.whole else None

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


def _known(kind: Any, stored: dict[str, Any]) -> dict[str, Any]:
    return {field.name: stored[field.name] for field in fields(kind) if field.name in stored}


def require_civil(to: str | None) -> None:
    """For a model that was trained on pairs."""
    if to not in (None, DEFAULT_DESTINATION):
        raise InputError(f"The model has no attribute '{to}': it is not a CAE model.")
