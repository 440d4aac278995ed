"""Settings of the pipeline, for a `Rewriter` or for one call."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from unbarb.errors import InputError

Unresolved = Literal["mask", "keep", "drop", "redact"]
Markup = Literal["auto", "markdown", "html", "bbcode", "none"]


class Overrides(TypedDict, total=False):
    threshold: float
    unresolved: Unresolved
    allow: Collection[str]
    block: Collection[str]
    alternatives: int
    max_characters: int
    markup: Markup
    min_sendable: float
    explain: bool


@dataclass(frozen=True)
class Options:
    """docs/rewriting.md describes each."""

    threshold: float = 0.5
    unresolved: Unresolved = "mask"
    allow: Collection[str] = ()
    block: Collection[str] = ()
    alternatives: int = 0
    max_characters: int = 100_000
    markup: Markup = "auto"
    min_sendable: float = 0.5
    explain: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise InputError(f"The threshold must be above 0 and at most 1, not {self.threshold}.")
        if not 0 <= self.min_sendable <= 1:
            raise InputError(f"'min_sendable' must be from 0 to 1, not {self.min_sendable}.")
        for name, kind in (("unresolved", Unresolved), ("markup", Markup)):
            if (value := getattr(self, name)) not in (choices := get_args(kind)):
                raise InputError(f"'{name}' must be one of {', '.join(choices)}, not '{value}'.")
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
