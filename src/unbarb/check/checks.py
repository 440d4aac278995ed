"""Put candidates through every check, the cheapest first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from unbarb import guards
from unbarb.check.exact import as_sent, exact_edits
from unbarb.detect.findings import Finding, worst_scores
from unbarb.options import Options
from unbarb.policy.decision import is_civil, toxicity
from unbarb.results import Edit
from unbarb.stages import Critic, Detector

# Fitted on graded rewrites, where the writer's own doubt tells as much as the critic does.
_SURE, _DOUBT = -1.0, 0.5


@dataclass
class Candidate:
    """`text` is proposed for the sentence that the critic is to read as `original`."""

    finding: Finding
    original: str
    text: str
    log_probability: float = 0.0
    fault: str | None = None
    edits: list[Edit] = field(default_factory=list)
    toxicity: float = 0.0
    sendable: float = 0.0


def check(
    candidates: Sequence[Candidate], detector: Detector, critic: Critic, options: Options
) -> None:
    """Give each candidate its fault, or else its edits and scores."""
    for candidate in candidates:
        found = exact_edits(candidate.finding, candidate.text, options)
        if isinstance(found, str):
            candidate.fault = found
        else:
            candidate.edits = found

    left = [candidate for candidate in candidates if not candidate.fault]
    texts = [as_sent(c.finding, c.text, options) or "" for c in left]
    for candidate, scores in zip(left, worst_scores(texts, detector, options), strict=True):
        candidate.toxicity = toxicity(scores, options.policy)
        if not is_civil(scores, options.policy):
            candidate.fault = "still_toxic"

    if left := [candidate for candidate in left if not candidate.fault]:
        verdicts = guards.criticise(critic, [(c.original, c.text) for c in left])
        for candidate, verdict in zip(left, verdicts, strict=True):
            candidate.sendable = discounted(verdict, candidate.log_probability)
            if candidate.sendable < options.min_sendable:
                candidate.fault = verdict.fault if verdict < options.min_sendable else "unlikely"


def discounted(sendable: float, log_probability: float) -> float:
    """The critic's probability, with its odds cut for a candidate that its writer doubts."""
    weight = sendable * math.exp(_DOUBT * min(0.0, log_probability - _SURE))
    return weight / (weight + 1 - sendable) if weight else 0.0
