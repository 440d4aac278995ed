"""What `Rewriter` returns."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

__all__ = ["Edit", "Reason", "Rejected", "Rewrite", "Score", "Sentence", "SentenceScore", "Status"]

Status = Literal["unresolved", "rewritten", "unsupported", "clean"]
Reason = Literal["threat", "identity_attack", "no_acceptable_rewrite"]


@dataclass(frozen=True)
class Edit:
    """Replace `source[start:end]`. Offsets count code points."""

    start: int
    end: int
    replacement: str


def apply_edits(source: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`source[start:end]` with `edits`, which lie inside it and in order, applied."""
    parts = []
    for edit in edits:
        parts += [source[start : edit.start], edit.replacement]
        start = edit.end
    return "".join([*parts, source[start:end]])


@dataclass(frozen=True)
class Rejected:
    """A candidate that was refused, as its writer gave it."""

    text: str
    fault: str


@dataclass(frozen=True)
class Sentence:
    """What happened to `source[start:end]`. Each alternative could stand in its place.

    `flags` names the categories that reached their thresholds and that the policy does not allow.
    `rejected` is filled with `explain=True`.
    """

    start: int
    end: int
    status: Status
    toxicity: float
    reason: Reason | None = None
    alternatives: tuple[str, ...] = ()
    categories: dict[str, float] = field(default_factory=dict, hash=False)
    flags: tuple[str, ...] = ()
    rejected: tuple[Rejected, ...] = ()


@dataclass(frozen=True)
class Rewrite:
    """`text` is `source` with `edits` applied. Each probability is the worst sentence's."""

    source: str
    text: str
    status: Status
    edits: tuple[Edit, ...]
    toxicity: float
    toxicity_after: float
    sentences: tuple[Sentence, ...]
    categories: dict[str, float] = field(default_factory=dict, hash=False)
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class SentenceScore:
    """Probabilities for `source[start:end]`. They are 0 if it is not `supported` (not English)."""

    start: int
    end: int
    toxicity: float
    threat: float
    identity_attack: float
    supported: bool
    categories: dict[str, float] = field(default_factory=dict, hash=False)
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Score:
    """`toxicity` is the worst sentence's, and `toxic` says whether it reaches the threshold."""

    source: str
    toxicity: float
    toxic: bool
    sentences: tuple[SentenceScore, ...]
    categories: dict[str, float] = field(default_factory=dict, hash=False)
    flags: tuple[str, ...] = ()

    @property
    def status(self) -> Literal["toxic", "unsupported", "clean"]:
        checked = all(sentence.supported for sentence in self.sentences)
        return "toxic" if self.toxic else "clean" if checked else "unsupported"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
