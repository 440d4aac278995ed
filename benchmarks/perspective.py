"""How unbarb's scores track Perspective's own, on the test half of its published sample.

python benchmarks/perspective.py
"""

import numpy as np
from scipy.stats import spearmanr
from shares import row
from sklearn.metrics import roc_auc_score

import unbarb
from unbarb.corpora.sites import comments_of
from unbarb.server.perspective import ATTRIBUTES

VERSIONED = {"TOXICITY": "TOXICITY@6", "SEVERE_TOXICITY": "SEVERE_TOXICITY@2"}
THEIRS = (0.5, 0.7, 0.9)

comments = [c for c in comments_of("wiki-talk/perspective_sample.csv") if c.part == "test"]
scores = list(unbarb.Rewriter.load("small").score_many(comment.text() for comment in comments))
row(f"{len(comments):,} comments", "Spearman", "AUC at 0.7", *(f"For {t}" for t in THEIRS))
for name, attribute in ATTRIBUTES.items():
    column = VERSIONED.get(name, name)
    theirs = np.array([float(comment.cells[column]) for comment in comments])
    ours = np.array(
        [max((attribute(s.categories) for s in score.sentences), default=0) for score in scores]
    )
    cells = [f"{spearmanr(ours, theirs)[0]:.2f}", f"{roc_auc_score(theirs >= 0.7, ours):.2f}"]
    for threshold in THEIRS:  # Ours flags as many comments.
        count = (theirs >= threshold).sum()
        own = np.sort(ours)[-max(count, 1)]
        same = ((ours >= own) & (theirs >= threshold)).sum() / max(count, 1)
        cells.append(f"{own:.3g} ({same:.0%} of {count})" if count else "")
    row(name, *cells)
