"""Calibrate a detector for a forum where one comment in ten is toxic.

    python -m unbarb.training.forum_calibration FOLDER

Training sentences are chosen for being hard, so their share of toxic ones is no forum's. This fits
one line for the categories that lead to an edit, on whole validation comments.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from unbarb.corpora.labelled import judged_comments
from unbarb.detect.classifier import model_input
from unbarb.policy import EDITED
from unbarb.read import read
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.runtime.metadata import Metadata

TOXIC_SHARE = 0.1


def calibrate(folder: Path) -> None:
    encoder, metadata = Encoder(folder, Hardware()), Metadata.read(folder)
    columns = [metadata.labels.index(name) for name in EDITED]
    logits, labels = [], []
    for comment, toxic in judged_comments("validation"):
        sentences = [model_input(p.speech) for p in read(comment.text()) if p.english and p.speech]
        if sentences and toxic is not None:
            logits.append(encoder.encode(sentences)[:, columns].max())
            labels.append(toxic)
    line = forum_line(np.array(logits), labels)
    calibration = [line if i in columns else old for i, old in enumerate(metadata.calibration)]
    replace(metadata, calibration=calibration).write(folder)


def forum_line(logits: np.ndarray, labels: list[bool]) -> list[float]:
    """A slope and an intercept, fitted as if `TOXIC_SHARE` of the comments were toxic."""
    counts = Counter(labels)
    weights = [(TOXIC_SHARE if toxic else 1 - TOXIC_SHARE) / counts[toxic] for toxic in labels]
    fit = LogisticRegression(C=1e9).fit(logits[:, None], labels, np.array(weights) * len(labels))
    return [round(float(fit.coef_[0, 0]), 4), round(float(fit.intercept_[0]), 4)]


if __name__ == "__main__":
    calibrate(Path(sys.argv[1]))
