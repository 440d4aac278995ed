"""Put a text's sentences together as its result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

from unbarb.detect.findings import Finding
from unbarb.edits import replacing
from unbarb.resolve.outcomes import Outcome
from unbarb.results import Edit, Rewrite, Score, SentenceScore, Status, apply_edits
from unbarb.stages import CATEGORIES


def to_rewrite(source: str, outcomes: Sequence[Outcome]) -> Rewrite:
    if any(map(makes_a_point, outcomes)):
        outcomes = [dropped(outcome) if outcome.bare else outcome for outcome in outcomes]
    edits = joined(source, [edit for outcome in outcomes for edit in outcome.edits])
    statuses = {"clean", *(outcome.sentence.status for outcome in outcomes)}
    return Rewrite(
        source=source,
        text=apply_edits(source, edits),
        status=next(status for status in get_args(Status) if status in statuses),
        edits=edits,
        toxicity_after=max((outcome.toxicity_after for outcome in outcomes), default=0.0),
        sentences=tuple(outcome.sentence for outcome in outcomes),
        **_worst([outcome.finding for outcome in outcomes]),
    )


def to_score(source: str, findings: Sequence[Finding]) -> Score:
    sentences = tuple(
        SentenceScore(
            finding.passage.start,
            finding.passage.end,
            finding.toxicity,
            finding.categories["threat"],
            finding.categories["identity_attack"],
            finding.supported,
            finding.categories,
            finding.decision.flags,
        )
        for finding in findings
    )
    toxic = any(finding.decision.toxic or finding.is_reworded for finding in findings)
    return Score(source=source, toxic=toxic, sentences=sentences, **_worst(findings))


def _worst(findings: Sequence[Finding]) -> dict[str, Any]:
    flags = {flag for finding in findings for flag in finding.decision.flags}
    return {
        "toxicity": max((finding.toxicity for finding in findings), default=0.0),
        "categories": {
            name: max((finding.categories[name] for finding in findings), default=0.0)
            for name in CATEGORIES
        },
        "flags": tuple(name for name in CATEGORIES if name in flags),
    }


def makes_a_point(outcome: Outcome) -> bool:
    words = any(map(str.isalnum, outcome.finding.passage.text))
    return words and outcome.sentence.status != "unresolved"


def dropped(outcome: Outcome) -> Outcome:
    finding, sentence = outcome.finding, replace(outcome.sentence, status="rewritten", reason=None)
    return Outcome(finding, sentence, 0.0, replacing(finding.source, finding.passage, ""))


def joined(source: str, edits: list[Edit]) -> tuple[Edit, ...]:
    """Deleted neighbours may both claim the space between them, and leave the one before."""
    merged: list[Edit] = []
    for edit in edits:
        if merged and edit.start < merged[-1].end:
            last = merged.pop()
            start, floor = last.start, merged[-1].end if merged else 0
            while not last.replacement and start > floor and source[start - 1] == " ":
                start -= 1
            edit = Edit(start, max(last.end, edit.end), last.replacement + edit.replacement)
        merged.append(edit)
    return tuple(merged)
