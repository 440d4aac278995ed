"""From a sentence's probabilities to what is done with it."""

from collections.abc import Mapping
from dataclasses import dataclass

from unbarb.results import Reason

REWRITTEN = ("profanity", "insult")
# No civil form means the same, and rewording one would slip it past a moderator.
REMOVED: tuple[Reason, ...] = ("threat", "identity_attack")
EDITED = (*REWRITTEN, *REMOVED)
# Apart from `threshold`: a site that wants fewer edits does not want to miss more distress.
SELF_HARM_THRESHOLD = 0.5
# Removing a sentence takes this many times the odds that rewriting it does: 0.75 against 0.5.
REMOVAL_ODDS = 3
# Scores allow for most sentences being harmless. In one that is known to be toxic, a threat or an
# attack is as likely as not from about this share of the threshold.
REFUSAL_SHARE = 0.4


@dataclass(frozen=True)
class Decision:
    """A `toxic` sentence with a `refusal` gets no rewrite. Only a `certain` one may be removed."""

    toxicity: float = 0.0
    flags: tuple[str, ...] = ()
    toxic: bool = False
    certain: bool = False
    refusal: Reason | None = None


def decide(categories: Mapping[str, float], threshold: float, *, blocked: bool) -> Decision:
    probability = 1.0 if blocked else toxicity(categories)
    toxic = probability >= threshold
    limits = dict.fromkeys(EDITED, threshold)
    if toxic:
        limits |= dict.fromkeys(REMOVED, REFUSAL_SHARE * threshold)
    flags: tuple[str, ...] = tuple(name for name in EDITED if categories[name] >= limits[name])
    if categories["self_harm"] >= SELF_HARM_THRESHOLD:
        flags = (*flags, "self_harm")
        if not blocked:
            return Decision(flags=flags)
    gravest = max(REMOVED, key=categories.__getitem__)
    return Decision(
        toxicity=probability,
        flags=flags,
        toxic=toxic,
        certain=probability * (1 - threshold) >= REMOVAL_ODDS * threshold * (1 - probability),
        refusal=gravest if gravest in flags else None,
    )


def toxicity(categories: Mapping[str, float]) -> float:
    return max(categories[name] for name in EDITED)
