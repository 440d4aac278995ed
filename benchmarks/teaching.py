"""Errors by the sets' own labels, on rows that were not taught, against the number of corrections.

python benchmarks/teaching.py {test|validation} [DETECTOR]

Corrections are drawn at random from rows that are not scored, three times for each size.
"""

import sys
from random import Random

import numpy as np
from shares import row

from unbarb.corpora.sites import site_comments
from unbarb.paths import DETECTOR
from unbarb.rules import DEFAULT, EDITED, GRAVE
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.teaching.corrections import TOXIC, Correction, reconciled
from unbarb.teaching.course import Course, sentences_of
from unbarb.teaching.fitting import Sentences

SIZES, DRAWS, SCORED = (20, 50, 200, 1000), 3, 3000
SITES = {
    "game-chat": ("validation", lambda cells: cells["intentClass"] in "EI"),
    "incivility": ("train", lambda cells: cells["tbdf"] not in ("None", "")),
}


class Scored:
    """A text with no English prose is never flagged."""

    def __init__(self, texts):
        sentences = [sentences_of(text, "auto") for text in texts]
        self.read = np.array(list(map(bool, sentences)))
        self.sentences = Sentences.of(list(filter(None, sentences)), encoder)

    def logits(self, names, lesson=None):
        found = np.full(len(self.read), -np.inf)
        columns = list(map(encoder.metadata.labels.index, names))
        found[self.read] = self.sentences.worst(lesson)[:, columns].max(axis=1)
        return found


def taught(comments, is_toxic):
    rows = [Correction(0, c.text(), frozenset([TOXIC] * is_toxic(c.cells))) for c in comments]
    read = [(r, found) for r in reconciled(rows)[0] if (found := sentences_of(r.text, "auto"))]
    course = Course(*zip(*read, strict=True), encoder, DEFAULT)
    scores = course.before.max(axis=1)
    thresholds = sorted({0.5, *scores}, key=lambda threshold: abs(threshold - 0.5))
    best = min(thresholds, key=lambda threshold: ((scores >= threshold) != course.toxic).sum())
    return course.lesson(), np.log(best / (1 - best + 1e-12))


def site(name, part, grave):
    source, is_toxic = SITES[name]
    scored = Random(0).sample(rows := site_comments(part, name), min(len(rows), SCORED))
    apart = {(comment.file, comment.row) for comment in scored}
    pool = [c for c in site_comments(source, name) if (c.file, c.row) not in apart]
    pool = Random(0).sample(pool, min(len(pool), SCORED))
    texts, toxic = Scored(c.text() for c in scored), np.array([is_toxic(c.cells) for c in scored])
    flagged = Scored(c.text() for c in pool).logits(EDITED) >= 0
    mistakes = [c for c, hit in zip(pool, flagged, strict=True) if hit != is_toxic(c.cells)]

    def figures(lesson, threshold):
        errors = [
            (texts.logits(EDITED) >= threshold) != toxic,
            (texts.logits(EDITED, lesson) >= 0) != toxic,
        ]
        return [*np.mean(errors, axis=1), np.mean(grave.logits(GRAVE, lesson) >= 0)]

    row(f"{name}, {len(scored):,} rows", "Threshold alone", "Taught", "Threats and attacks caught")
    row("None", *(f"{figure:.1%}" for figure in figures(None, 0)))
    for title, rows, size in [
        *((size, pool, size) for size in SIZES),
        ("200 mistakes", mistakes, 200),
    ]:
        draws = [
            figures(*taught(Random(seed).sample(rows, size), is_toxic)) for seed in range(DRAWS)
        ]
        row(title, *(f"{figure:.1%}" for figure in np.mean(draws, axis=0)))


if __name__ == "__main__":
    part, detector, *_ = *sys.argv[1:], DETECTOR
    encoder = Encoder(detector, Hardware())
    threats = [c for c in site_comments(part, "edos") if c.cells["label_category"][0] == "1"]
    kinds = ("threatening", "dehumanization")
    hate = [c for c in site_comments(part, "dynahate") if c.cells["type"] in kinds]
    grave = Scored(comment.text() for comment in threats + hate)
    for name in SITES:
        site(name, part, grave)
