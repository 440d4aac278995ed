"""Which labelled rows a run sees, when a model is trained round after round."""

from dataclasses import dataclass

from unbarb.corpora.splits import hash_fraction


@dataclass(frozen=True)
class Rounds:
    """The rows of round `last`, and the share `replay` of the earlier ones. By default, all."""

    last: int | None = None
    replay: float = 1.0

    def include(self, number: int, text: str) -> bool:
        if self.last is None or number == self.last:
            return True
        return number < self.last and hash_fraction(f"replay {self.last} {text}") < self.replay
