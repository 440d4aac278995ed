"""Ask one writer after another for candidates, until each sentence has one that passes."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from unbarb import guards
from unbarb.check.checks import Candidate, check
from unbarb.detect.findings import Finding
from unbarb.models import Models
from unbarb.options import Options
from unbarb.policy import words
from unbarb.policy.wordlists import WORD, Span, replaced
from unbarb.runtime.workers import spread
from unbarb.stages import Writer

# How many candidates are taken from an iterator at each turn, unless its writer has `turns`.
# On what an earlier writer left, a later one's further tries are mostly bad.
_TURNS, _LATER_TURNS = (1, 3, 5), (2, 2)
_TURNS_FOR_ALTERNATIVES = (8, 8)
# Below this, a passing candidate is worth trying to beat.
_CONFIDENT = 0.65
# What the critic reads in place of a blocked word. It cannot know that the word has to go.
_BLOCKED_READING = "damn"


class Search:
    """The candidates that have been checked for one sentence."""

    def __init__(self, finding: Finding, options: Options) -> None:
        self.finding = finding
        self.sentence = words.excused(finding.wording, options, finding.typed)
        self.tried: list[Candidate] = []
        self._wanted = 1 + options.alternatives

    def add(self, texts: Sequence[str], original: str | None = None) -> list[Candidate]:
        known = {candidate.text for candidate in self.tried}
        added = []
        for given in texts:
            if (text := given.strip()) not in known:
                known.add(text)
                likely = getattr(given, "log_probability", 0.0)
                added.append(Candidate(self.finding, original or self.sentence, text, likely))
        self.tried += added
        return added

    def chosen(self) -> list[Candidate]:
        """The best that passes, then alternatives that differ by more than a word from the rest."""
        passing = [candidate for candidate in self.tried if not candidate.fault]
        chosen: list[Candidate] = []
        for candidate in sorted(passing, key=lambda candidate: -candidate.sendable):
            if not candidate.text and not chosen:
                return [candidate]
            if candidate.text and all(_words_apart(candidate, other) > 1 for other in chosen):
                chosen.append(candidate)
        return chosen[: self._wanted]

    def is_settled(self) -> bool:
        if not (chosen := self.chosen()):
            return False
        best = chosen[0]
        return best.sendable >= _CONFIDENT and (len(chosen) == self._wanted or not best.text)


def search(findings: Sequence[Finding], models: Models, options: Options) -> list[Search]:
    searches = [Search(finding, options) for finding in findings]
    for index in range(models.writer_count):
        if unresolved := [found for found in searches if not found.chosen()]:
            writer = models.writer(index)
            if getattr(writer, "remote", False):
                unresolved = [found for found in unresolved if not found.finding.decision.grave]
            turns = getattr(writer, "turns", _LATER_TURNS if index else _TURNS)
            _ask(writer, unresolved, turns, models, options)
    blocked = [found for found in searches if found.finding.blocked and not found.chosen()]
    if last := [c for found in blocked for c in _without_blocked(found, options)]:
        check(last, models.detector, models.critic, options)
    return searches


def _ask(
    writer: Writer, searches: list[Search], turns: tuple[int, ...], models: Models, options: Options
) -> None:
    given = guards.write(writer, [found.sentence for found in searches])
    active = list(zip(searches, given, strict=True))
    # Only a writer that says so has its iterators read on several threads.
    workers = getattr(writer, "iterator_threads", 1)
    for count in turns + _TURNS_FOR_ALTERNATIVES * bool(options.alternatives):
        taken = spread(lambda pair, count=count: pair[1].take(count), active, workers)  # type: ignore[misc]
        new = [c for (found, _), texts in zip(active, taken, strict=True) for c in found.add(texts)]
        check(new, models.detector, models.critic, options)
        active = [
            pair
            for pair, texts in zip(active, taken, strict=True)
            if texts and not pair[0].is_settled()
        ]


def _without_blocked(found: Search, options: Options) -> list[Candidate]:
    """The sentence and its candidates, less the user's blocked words, of which no writer knows."""

    def blocked(text: str) -> list[Span]:
        return words.listed(text, options, typed=found.finding.typed).blocked

    texts = []
    for text in [found.sentence, *(c.text for c in found.tried if c.fault == "blocked_word")]:
        gaps = replaced(text, blocked(text), "\0")
        rest = re.sub(r"^[\0 ,]+|[ ,]*\0[\0 ]*(?=[.,!?]|$)|\0 ?", "", gaps)
        texts.append(rest[:1].upper() + rest[1:] if text[:1].isupper() else rest)
    return found.add(texts, replaced(found.sentence, blocked(found.sentence), _BLOCKED_READING))


def _words_apart(one: Candidate, other: Candidate) -> int:
    return Levenshtein.distance(*(WORD.findall(c.text.lower()) for c in (one, other)))
