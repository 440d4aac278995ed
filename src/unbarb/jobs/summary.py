"""What a job did, in a size that does not grow with the number of rows."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from rapidfuzz.distance import Indel

from unbarb.jobs.texts import Cell, Result

BINS = 20
_TOKEN = re.compile(r"\s*+(?:[\w'’*]+|\S)|\s+")  # With the space before it.
_SAMPLES, _EDITS, _LONGEST_EDIT, _AROUND = 40, 2000, 60, 150


@dataclass
class Summary:
    """Counts are of texts, but for `dropped`, which is of rows. All of it is JSON.

    `edits` and `samples` hold users' words, so they are kept only for a report. An edit is the old
    and the new words, with a tab between.
    """

    unit: str = "row"
    counts: Counter[str] = field(default_factory=Counter)
    categories: Counter[str] = field(default_factory=Counter)
    histogram: list[int] = field(default_factory=lambda: [0] * BINS)
    dropped: int = 0
    edits: Counter[str] = field(default_factory=Counter)
    samples: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Summary":
        counters: dict[str, Any] = {
            name: Counter(stored.get(name, {})) for name in ("counts", "categories", "edits")
        }
        return cls(**stored | counters)

    def add(self, result: Result, *, dropped: bool, examples: bool) -> None:
        self.dropped += dropped
        for cell, (civil, status, toxicity, flags) in result:
            self.counts[status] += 1
            for flag in flags:
                self.categories[flag] += 1
            if toxicity is not None:
                self.histogram[min(int(toxicity * BINS), BINS - 1)] += 1
            if examples and civil is not None:
                self._add_example(cell, civil, status)

    def merge(self, other: "Summary", file: str) -> None:
        self.unit, self.dropped = other.unit, self.dropped + other.dropped
        self.counts += other.counts
        self.categories += other.categories
        self.histogram = list(map(sum, zip(self.histogram, other.histogram, strict=True)))
        self.edits.update(other.edits)
        self.samples += [{**sample, "file": file} for sample in other.samples]
        self._trim()

    def _add_example(self, cell: Cell, civil: str, status: str) -> None:
        parts = _diff(cell.text, civil)
        if status == "rewritten":
            edits = (
                f"{_words(old)}\t{_words(new)}" for old, new in parts if _words(old) != _words(new)
            )
            self.edits.update(edit for edit in edits if len(edit) <= _LONGEST_EDIT)
        draw = hashlib.blake2b(cell.text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
        if all(sample["draw"] != draw for sample in self.samples):
            place = {"line": cell.line, "column": str(cell.column), "status": status}
            self.samples.append({"draw": draw, **place, "diff": _shortened(parts)})
        self._trim()

    def _trim(self) -> None:
        """The sample is the texts of the lowest hashes, however the files are split."""
        self.samples = sorted(self.samples, key=lambda sample: sample["draw"])[:_SAMPLES]
        if len(self.edits) > 2 * _EDITS:
            self.edits = Counter(dict(self.edits.most_common(_EDITS)))


def _diff(old: str, new: str) -> list[tuple[str, str]]:
    """Stretches of each, word by word, which are alike and unlike in turn."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    steps = [
        (
            step.tag == "equal",
            before[step.src_start : step.src_end],
            after[step.dest_start : step.dest_end],
        )
        for step in Indel.opcodes(
            *([token.strip().lower() for token in side] for side in (before, after))
        )
    ]
    parts = []
    for _, run in groupby(steps, key=lambda step: step[0]):
        _, olds, news = zip(*run, strict=True)
        parts.append(("".join(map("".join, olds)), "".join(map("".join, news))))
    return parts


def _words(text: str) -> str:
    return " ".join(text.lower().split()).strip(" ,.!?")


def _shortened(parts: list[tuple[str, str]]) -> list[list[str]]:
    def cut(text: str) -> str:
        return text if len(text) <= 2 * _AROUND else f"{text[:_AROUND]} … {text[-_AROUND:]}"

    return [[cut(old), cut(new)] for old, new in parts[:41]]
