"""Settings of the pipeline, for a `Rewriter` or for one call."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypedDict, get_args

from unbarb.errors import InputError
from unbarb.rules import DEFAULT, Policy, Quotes

Unresolved = Literal["mask", "keep", "drop", "redact"]
Markup = Literal["auto", "markdown", "html", "bbcode", "none"]


class Overrides(TypedDict, total=False):
    policy: str | os.PathLike[str] | Policy | None
    threshold: float
    quotes: Quotes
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
    """docs/rewriting.md describes each. `allow` and `block` go over the policy's lists."""

    policy: Policy = DEFAULT
    unresolved: Unresolved = "mask"
    allow: frozenset[str] = frozenset()
    block: frozenset[str] = frozenset()
    alternatives: int = 0
    max_characters: int = 100_000
    markup: Markup = "auto"
    min_sendable: float = 0.5
    explain: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.min_sendable <= 1:
            raise InputError(f"'min_sendable' must be from 0 to 1, not {self.min_sendable}.")
        _require_one_of("unresolved", self.unresolved, Unresolved)
        _require_one_of("markup", self.markup, Markup)
        if self.alternatives < 0 or self.max_characters < 1:
            raise InputError("'alternatives' must be 0 or more, and 'max_characters' 1 or more.")
        for name in ("allow", "block"):
            if isinstance(words := getattr(self, name), str | os.PathLike):
                raise InputError(f"'{name}' takes a list of words, not one string or file.")
            object.__setattr__(self, name, frozenset(() if words is None else words))

    @property
    def threshold(self) -> float:
        return self.policy.threshold

    def changed(
        self,
        policy: Policy | None = None,
        threshold: float | None = None,
        quotes: Quotes | None = None,
        **others: Any,
    ) -> Self:
        policy = policy or self.policy
        if threshold is not None:
            if not 0 < threshold <= 1:
                raise InputError(f"The threshold must be above 0 and at most 1, not {threshold}.")
            policy = policy.at(threshold)
        if quotes is not None:
            _require_one_of("quotes", quotes, Quotes)
            policy = replace(policy, quotes=quotes)
        return replace(self, policy=policy, **others) if others or policy != self.policy else self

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


def _require_one_of(name: str, value: object, kind: Any) -> None:
    if value not in (choices := get_args(kind)):
        raise InputError(f"'{name}' must be one of {', '.join(choices)}, not '{value}'.")
