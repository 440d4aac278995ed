"""The critic on pairs that it was not trained on.

python benchmarks/critic.py HUMAN_RATINGS.csv

The ratings are TextDetox 2024's. fresh/references.txt has a model reader's verdict on the first
reference of each of ParaDetox's test sentences, in order.
"""

import csv
import sys

from shares import fresh, row, share
from sklearn.metrics import roc_auc_score

import unbarb
from unbarb.corpora.paired import load_paired

rewriter = unbarb.Rewriter.load()
least = rewriter.options.min_sendable

reversals = [tuple(line.split("\t")[1:]) for line in fresh("reversals.tsv")]
row("Reversals refused", share(score < least for score in rewriter.criticise(reversals)))

graded = zip(load_paired("paradetox").test, fresh("references.txt"), strict=True)
good = [(e.source, e.references[0]) for e, verdict in graded if verdict == "s"]
row("Sendable references refused", share(score < least for score in rewriter.criticise(good)))

with open(sys.argv[1], encoding="utf-8", newline="") as file:  # noqa: PTH123
    rated = list(csv.DictReader(file))
scores = rewriter.criticise([(r["toxic_sentence"], r["neutral_sentence"]) for r in rated])
kept = [float(r["content_score"]) >= 0.5 for r in rated]
row("Against people's content ratings", f"AUC {roc_auc_score(kept, scores):.3f} on {len(kept):,}")
