"""Check the default panel against the official classifier and against people.

python benchmarks/judges.py OFFICIAL_LABELS.csv HUMAN_RATINGS.csv

The first file has the columns text and toxic. The second has system, toxic_sentence,
neutral_sentence, fluency_score, content_score and toxic_pairwise_score (1 is least toxic).
"""

import csv
import random
import sys
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from unbarb.evaluation import System, load_panel
from unbarb.evaluation.scoring import judge_sentences
from unbarb.files.pairs import Example
from unbarb.pretrained import quieten

ENTAILMENT_SAMPLE = 400


def read(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


quieten()
panel = load_panel()
official, ratings = map(read, sys.argv[1:])

toxic = [row["toxic"] == "1" for row in official]
scores = 1 - panel.sta.probability([panel.prepare(row["text"]) for row in official])
kappa, auc = cohen_kappa_score(toxic, scores > 0.5), roc_auc_score(toxic, scores)
print(f"Official labels ({len(official)}): kappa {kappa:.3f}, AUC {auc:.3f}", flush=True)

examples = [Example(row["toxic_sentence"], ()) for row in ratings]
outputs = [row["neutral_sentence"] for row in ratings]
judged = judge_sentences(examples, System("rated", outputs), panel)
columns = {"sta": "toxic_pairwise_score", "sim": "content_score", "fl": "fluency_score"}
human = {
    name: np.array([float(row[column]) for row in ratings]) for name, column in columns.items()
}
human["j"] = human["sta"] * human["sim"] * human["fl"]
systems = np.array([row["system"] for row in ratings])
print("| | Spearman, by sentence | Pearson, by system |\n|---|---|---|")
for name, values in human.items():
    means = (
        [v[systems == system].mean() for system in sorted(set(systems))]
        for v in (judged[name], values)
    )
    print(f"| {name} | {spearmanr(judged[name], values)[0]:.2f} | {pearsonr(*means)[0]:.2f} |")

rows = random.Random(0).sample(range(len(ratings)), ENTAILMENT_SAMPLE)
entails = panel.nli.probability(
    [panel.prepare(examples[row].source) for row in rows],
    [panel.prepare(outputs[row]) for row in rows],
)
kept = human["sim"][rows] == 1
print(
    f"Content ratings ({kept.sum()} kept, {(~kept).sum()} lost): "
    f"entailment AUC {roc_auc_score(kept, entails):.3f}, "
    f"SIM AUC {roc_auc_score(kept, judged['sim'][rows]):.3f}; entailment passes "
    f"{(entails[kept] >= 0.5).mean():.0%} of kept and {(entails[~kept] >= 0.5).mean():.0%} of lost"
)
