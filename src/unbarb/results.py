"""What `Rewriter` returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from unbarb.text.spans import Edit

__all__ = ["Edit", "Reason", "Rewrite", "Score", "Sentence", "SentenceScore", "Status"]

Status = Literal["unresolved", "rewritten", "unsupported", "clean"]
Reason = Literal["threat", "identity_attack", "no_acceptable_rewrite"]


@dataclass(frozen=True)
class Sentence:
    """What happened to `source[start:end]`. Each alternative could stand in its place."""

    start: int
    end: int
    status: Status
    toxicity: float
    reason: Reason | None = None
    alternatives: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rewrite:
    """`text` is `source` with `edits` applied. Toxicity, from 0 to 1, is the worst sentence's."""

    source: str
    text: str
    status: Status
    edits: tuple[Edit, ...]
    toxicity: float
    toxicity_after: float
    sentences: tuple[Sentence, ...]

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


@dataclass(frozen=True)
class Score:
    """`toxicity` is the worst sentence's, and `toxic` says whether it reaches the threshold."""

    source: str
    toxicity: float
    toxic: bool
    sentences: tuple[SentenceScore, ...]

    @property
    def status(self) -> Literal["toxic", "unsupported", "clean"]:
        checked = all(sentence.supported for sentence in self.sentences)
        return "toxic" if self.toxic else "clean" if checked else "unsupported"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
