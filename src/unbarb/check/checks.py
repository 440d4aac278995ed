"""Put candidates through every check, the cheapest first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unbarb import guards
from unbarb.check.exact import exact_edits
from unbarb.detect.findings import Finding, toxicities
from unbarb.options import Options
from unbarb.results import Edit
from unbarb.stages import Critic, Detector

# A rewrite must score under this share of the threshold: one that only just passes is what a
# search over many candidates finds first, and is often still rude.
TOXICITY_MARGIN = 0.9


@dataclass
class Candidate:
    """`text` is proposed for the sentence that the critic is to read as `original`."""

    finding: Finding
    original: str
    text: str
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
    scores = toxicities([candidate.text for candidate in left], detector, options)
    for candidate, toxicity in zip(left, scores, strict=True):
        candidate.toxicity = toxicity
        if toxicity >= TOXICITY_MARGIN * options.threshold:
            candidate.fault = "still_toxic"

    if left := [candidate for candidate in left if not candidate.fault]:
        verdicts = guards.criticise(critic, [(c.original, c.text) for c in left])
        for candidate, verdict in zip(left, verdicts, strict=True):
            candidate.sendable = float(verdict)
            if verdict < options.min_sendable:
                candidate.fault = verdict.fault
