"""What becomes of each sentence, before its text is put together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from unbarb.detect.findings import Finding
from unbarb.edits import replacing, to_edits
from unbarb.models import Models
from unbarb.options import Options
from unbarb.policy.wordlists import replaced
from unbarb.policy.words import reworded
from unbarb.resolve.redact import offending_words
from unbarb.resolve.search import Search, search
from unbarb.results import Edit, Rejected, Sentence, apply_edits
from unbarb.rules import GRAVE
from unbarb.runtime.workers import spread

MASK = "[removed]"
# Sentences that are searched together. A lazy writer may hold a few megabytes for each.
_GROUP, _FEWEST = 20, 4


@dataclass(frozen=True, slots=True)
class Outcome:
    """A `bare` insult is unresolved on its own, and dropped if its text has a point elsewhere."""

    finding: Finding
    sentence: Sentence
    toxicity_after: float
    edits: list[Edit] = field(default_factory=list)
    bare: bool = False


def needs_models(finding: Finding) -> bool:
    return finding.decision.toxic and not finding.decision.refusal


def resolve(findings: Sequence[Finding], models: Models, options: Options) -> list[Outcome]:
    if not (wanted := list(filter(needs_models, findings))):
        return [_without_rewrite(finding, models, options) for finding in findings]
    # Each core takes groups of its own, so that one runs models while another is in Python.
    count = max(-(-len(wanted) // _GROUP), min(models.workers, len(wanted) // _FEWEST))
    groups = [wanted[start::count] for start in range(count)]

    def work(group: list[Finding]) -> list[Outcome]:
        return [_searched(found, models, options) for found in search(group, models, options)]

    done = {id(o.finding): o for outcomes in spread(work, groups, models.workers) for o in outcomes}
    return [
        done[id(finding)] if needs_models(finding) else _without_rewrite(finding, models, options)
        for finding in findings
    ]


def _searched(found: Search, models: Models, options: Options) -> Outcome:
    finding, chosen = found.finding, found.chosen()
    if chosen and chosen[0].text:
        span = finding.passage.start, finding.passage.end
        alternatives = tuple(apply_edits(finding.source, c.edits, *span) for c in chosen[1:])
        sentence = replace(_as_it_is(finding), status="rewritten", alternatives=alternatives)
        outcome = Outcome(finding, sentence, chosen[0].toxicity, chosen[0].edits)
    else:
        outcome = _without_rewrite(finding, models, options)
        outcome = replace(outcome, bare=bool(chosen) and finding.decision.certain)
    if not options.explain:
        return outcome
    rejected = tuple(Rejected(c.text, c.fault) for c in found.tried if c.fault)
    return replace(outcome, sentence=replace(outcome.sentence, rejected=rejected))


def _without_rewrite(finding: Finding, models: Models, options: Options) -> Outcome:
    decision, sentence = finding.decision, _as_it_is(finding)
    if not (decision.certain or finding.is_reworded):
        return Outcome(finding, sentence, decision.toxicity)
    if not decision.certain and (
        edits := to_edits(finding.source, finding.passage, finding.wording)
    ):
        return Outcome(finding, replace(sentence, status="rewritten"), decision.toxicity, edits)
    reason = decision.refusal or decision.grave or "no_acceptable_rewrite"
    sentence = replace(sentence, status="unresolved", reason=reason)
    if options.unresolved == "keep":
        return Outcome(finding, sentence, finding.toxicity)
    redacts = options.unresolved == "redact" and reason not in GRAVE
    if redacts and (offending := offending_words(finding, models.detector, options)):
        gaps = reworded(replaced(finding.passage.text, offending[0], "\0"), options)
        hidden = re.sub(r"\0( \0)*", MASK, gaps)
        if edits := to_edits(finding.source, finding.passage, hidden):
            return Outcome(finding, sentence, offending[1], edits)
    mask = "" if options.unresolved == "drop" else MASK
    return Outcome(finding, sentence, 0.0, replacing(finding.source, finding.passage, mask))


def _as_it_is(finding: Finding) -> Sentence:
    return Sentence(
        finding.passage.start,
        finding.passage.end,
        "clean" if finding.supported else "unsupported",
        finding.toxicity,
        categories=finding.categories,
        flags=finding.decision.flags,
    )
