"""Whether a rewrite claims only what its source does. Needs the `eval` extra."""

from collections.abc import Sequence

from unbarb.canonical import canonical
from unbarb.errors import ModelError

Pair = tuple[str, str]


class Entailment:
    def __init__(self, name: str) -> None:
        from unbarb.evaluation.judges import Classifier

        self._classifier = Classifier(name, "cpu", wanted=["entailment"])
        if "entailment" not in map(str.lower, self._classifier.labels):
            raise ModelError(f"'{name}' has no label named 'entailment'.")

    def probabilities(self, pairs: Sequence[Pair]) -> dict[Pair, float]:
        """For each source and rewrite."""
        if not pairs:
            return {}
        sides = [list(map(canonical, side)) for side in zip(*pairs, strict=True)]
        return dict(zip(pairs, self._classifier.probability(*sides).tolist(), strict=True))
