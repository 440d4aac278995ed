"""Draw a run's losses."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

_PLOTTED = (
    "loss",
    "lm",
    "ut",
    "count",
    "margin",
    "accuracy",
    "dae",
    "cc",
    "transfer_accuracy",
    "self_bleu",
)


def draw_curves(history: Sequence[Mapping[str, float]], path: Path) -> None:
    """One panel for each logged figure, with training and validation against the step."""
    names = [name for name in _PLOTTED if any({name, f"eval_{name}"} & {*e} for e in history)]
    figure = Figure(figsize=(4 * len(names), 3.2), layout="constrained")
    for name, axes in zip(names, figure.subplots(1, len(names), squeeze=False)[0], strict=True):
        for key, label, style in ((name, "training", "-"), (f"eval_{name}", "validation", "o-")):
            points = [(entry["step"], entry[key]) for entry in history if key in entry]
            if points:
                axes.plot(*zip(*points, strict=True), style, label=label)
        axes.set(title=name, xlabel="step")
        axes.legend()
    figure.savefig(path, dpi=110)
