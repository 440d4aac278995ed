"""Calibrate a detector for a forum where one comment in ten is toxic.

    python -m unbarb.training.forum_calibration FOLDER

Training sentences are chosen for being hard, so their share of toxic ones is no forum's. This fits
one line for the categories that lead to an edit, on whole validation comments.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from unbarb.corpora.labelled import judged_comments
from unbarb.detect.classifier import model_input
from unbarb.read import read
from unbarb.rules import EDITED
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.runtime.metadata import Metadata

TOXIC_SHARE = 0.1
# The other sets were picked for being offensive, or written on request.
FORUMS = ("unhealthy", "game-chat", "incivility")


def calibrate(folder: Path) -> None:
    encoder, metadata = Encoder(folder, Hardware()), Metadata.read(folder)
    columns = [metadata.labels.index(name) for name in EDITED]
    logits, labels, sites = [], [], []
    for comment, toxic in judged_comments("validation"):
        sentences = [model_input(p.speech) for p in read(comment.text()) if p.english and p.speech]
        if sentences and toxic is not None and comment.site in FORUMS:
            logits.append(encoder.encode(sentences)[:, columns].max())
            labels.append(toxic)
            sites.append(comment.site)
    line = forum_line(np.array(logits), labels, sites)
    calibration = [line if i in columns else old for i, old in enumerate(metadata.calibration)]
    replace(metadata, calibration=calibration).write(folder)


def forum_weights(labels: Sequence[bool], sites: Sequence[str]) -> np.ndarray:
    """As if the sites were of one size, and `TOXIC_SHARE` of each one's comments were toxic."""
    counts = Counter(groups := list(zip(labels, sites, strict=True)))
    weights = np.array([(TOXIC_SHARE if g[0] else 1 - TOXIC_SHARE) / counts[g] for g in groups])
    return np.asarray(weights / weights.mean())


def forum_line(logits: np.ndarray, labels: list[bool], sites: list[str]) -> list[float]:
    """A slope and an intercept."""
    fit = LogisticRegression(C=1e9).fit(logits[:, None], labels, forum_weights(labels, sites))
    return [round(float(fit.coef_[0, 0]), 4), round(float(fit.intercept_[0]), 4)]


if __name__ == "__main__":
    calibrate(Path(sys.argv[1]))
