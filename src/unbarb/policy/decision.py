"""From a sentence's probabilities to what is done with it."""

from collections.abc import Mapping
from typing import NamedTuple

from unbarb.results import Reason
from unbarb.rules import GRAVE, Policy

# Scores allow for most sentences being harmless. In one that is known to be toxic, a threat or an
# attack is as likely as not from about this share of the threshold.
_REFUSAL_SHARE = 0.4
# For the same reason, a rewrite must score under this share. Condescension's scale is not so low.
_MARGIN, _CONDESCENSION_MARGIN = 0.3, 0.6
_LIKELY = 0.5


class Decision(NamedTuple):
    """A `toxic` sentence with a `refusal` gets no rewrite. Only a `certain` one may be removed.

    A `grave` one is a threat or an identity attack, whatever the policy does with those.
    """

    toxicity: float = 0.0
    flags: tuple[str, ...] = ()
    toxic: bool = False
    certain: bool = False
    refusal: Reason | None = None
    grave: Reason | None = None


def decide(
    categories: Mapping[str, float], policy: Policy, *, blocked: bool, quoted: bool
) -> Decision:
    limits, rules = policy.thresholds, policy.by_category
    reached = {name for name, limit in limits.items() if categories[name] >= limit}
    edited = reached.intersection(policy.edited)
    if blocked or edited - {"condescension"}:
        reached |= {name for name in GRAVE if categories[name] >= _REFUSAL_SHARE * limits[name]}
    flags = tuple(name for name in limits if name in reached and rules[name].action != "allow")
    if quoted and policy.quotes != "check":
        return Decision(flags=flags if policy.quotes == "flag" else ())
    if not blocked and categories["self_harm"] >= min(limits["self_harm"], _LIKELY):
        return Decision(flags=flags)
    if not (blocked or edited):
        return Decision(toxicity(categories, policy), flags)
    grave = sorted((name for name in GRAVE if name in reached), key=lambda n: -categories[n])
    removed = [name for name in flags if rules[name].action == "remove"]
    refusals: list[Reason] = [name for name in grave if name in removed]
    return Decision(
        toxicity=1.0 if blocked else toxicity(categories, policy),
        flags=flags,
        toxic=True,
        certain=blocked or any(categories[n] >= limit for n, limit in policy.removals.items()),
        refusal=next(iter(refusals), "no_acceptable_rewrite") if removed else None,
        grave=next(iter(grave), None),
    )


def toxicity(categories: Mapping[str, float], policy: Policy) -> float:
    return max((categories[name] for name in policy.edited), default=0.0)


def is_civil(categories: Mapping[str, float], policy: Policy) -> bool:
    """Of what was made of a toxic sentence."""
    return all(
        categories[name]
        < policy.thresholds[name] * (_CONDESCENSION_MARGIN if name == "condescension" else _MARGIN)
        for name in policy.edited
    )
