"""Settings of the pipeline, for a `Rewriter` or for one call."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypedDict

from unbarb.errors import InputError

Policy = Literal["mask", "keep", "drop"]


class Overrides(TypedDict, total=False):
    threshold: float
    unresolved: Policy
    allow: Collection[str]
    block: Collection[str]
    alternatives: int
    max_characters: int


@dataclass(frozen=True)
class Options:
    """docs/rewriting.md describes each."""

    threshold: float = 0.5
    unresolved: Policy = "mask"
    allow: Collection[str] = ()
    block: Collection[str] = ()
    alternatives: int = 0
    max_characters: int = 100_000

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise InputError(f"The threshold must be above 0 and at most 1, not {self.threshold}.")
        if self.unresolved not in ("mask", "keep", "drop"):
            raise InputError(f"'unresolved' must be mask, keep or drop, not '{self.unresolved}'.")
        if self.alternatives < 0 or self.max_characters < 1:
            raise InputError("'alternatives' must be 0 or more, and 'max_characters' 1 or more.")
        for name in ("allow", "block"):
            if isinstance(words := getattr(self, name), str):
                raise InputError(f"'{name}' takes a list of words, not one string.")
            object.__setattr__(self, name, tuple(() if words is None else words))

    def admit(self, text: object) -> str:
        """`text`, if it is a string within the limit."""
        if not isinstance(text, str):
            raise InputError(f"A text must be a string, not {type(text).__name__}.")
        if len(text) > self.max_characters:
            raise InputError(
                f"The text has {len(text):,} characters, and the limit is "
                f"{self.max_characters:,} (max_characters)."
            )
        return text
