"""A policy, and the presets. docs/policies.md describes each setting."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

from unbarb.results import Reason
from unbarb.stages import CATEGORIES

Action = Literal["allow", "flag", "rewrite", "remove"]
Quotes = Literal["check", "flag", "allow"]

# No civil form means the same, and rewording one would slip it past a moderator.
GRAVE: tuple[Reason, ...] = ("threat", "identity_attack")
EDITED = ("profanity", "insult", *GRAVE)  # By the default policy.
# Removing a sentence takes this many times the odds that rewriting it does: 0.75 against 0.5.
_REMOVAL_ODDS = 3


class Rule(NamedTuple):
    """With no `threshold` it has the policy's. `remove_from` is never below the threshold."""

    action: Action
    threshold: float | None = None
    remove_from: float | None = None


@dataclass(frozen=True)
class Policy:
    """`rules` are in the order of `CATEGORIES`. Sets, since they remember their hashes."""

    rules: tuple[Rule, ...]
    threshold: float = 0.5
    quotes: Quotes = "check"
    allow: frozenset[str] = frozenset()
    block: frozenset[str] = frozenset()
    replace: frozenset[tuple[str, str]] = frozenset()

    @cached_property
    def by_category(self) -> dict[str, Rule]:
        return dict(zip(CATEGORIES, self.rules, strict=True))

    @cached_property
    def thresholds(self) -> dict[str, float]:
        return {name: rule.threshold or self.threshold for name, rule in self.by_category.items()}

    @cached_property
    def edited(self) -> list[str]:
        return [n for n, rule in self.by_category.items() if rule.action in ("rewrite", "remove")]

    @cached_property
    def removals(self) -> dict[str, float]:
        """From where a sentence with no rewrite is removed. Condescension's never is, unasked."""
        found = {}
        for name in self.edited:
            rule, threshold = self.by_category[name], self.thresholds[name]
            if rule.remove_from is not None:
                found[name] = max(threshold, rule.remove_from)
            elif name != "condescension":
                found[name] = _REMOVAL_ODDS * threshold / (1 + (_REMOVAL_ODDS - 1) * threshold)
        return found

    def with_rules(self, rules: Mapping[str, Rule]) -> Self:
        return replace(self, rules=tuple({**self.by_category, **rules}.values()))

    def at(self, threshold: float) -> Self:
        """With one threshold. A site that wants fewer edits does not want to miss more distress."""
        rules = {
            name: Rule(rule.action, None, 0 if rule.remove_from == 0 else None)
            for name, rule in self.by_category.items()
            if name != "self_harm"
        }
        return replace(self.with_rules(rules), threshold=threshold)


DEFAULT = Policy(
    (*[Rule("rewrite")] * 2, *[Rule("remove")] * 2, Rule("allow"), Rule("flag", 0.5)),
)
_WORKPLACE = DEFAULT.with_rules({"condescension": Rule("rewrite", 0.6)})
PRESETS = {
    "default": DEFAULT,
    "gaming": DEFAULT.with_rules({"profanity": Rule("allow")}),
    "workplace": _WORKPLACE,
    "strict": _WORKPLACE.at(0.3).with_rules(
        {"condescension": Rule("rewrite", 0.4), "self_harm": Rule("flag", 0.4)}
    ),
}
