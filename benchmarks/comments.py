"""The pipeline on real comments that no model was trained on.

python benchmarks/comments.py {test|tuning} [detection] [rewriting]

"tuning" takes the validation counterpart of each test set: choose settings on that.
"detection" also needs alt-profanity-check.
"""

import re
import sys
from collections import Counter

import numpy as np
from sklearn.metrics import brier_score_loss, roc_auc_score

import unbarb
from unbarb.corpora import comments
from unbarb.corpora.comments import TUNING_SHARE
from unbarb.corpora.detector_mix import HELD_OUT_TEMPLATE
from unbarb.corpora.paired import load_paired
from unbarb.corpora.splits import hash_fraction

THRESHOLDS = (0.3, 0.5, 0.8)
# Written apart from the pipeline's own patterns, so that it can catch them out.
DETAILS = re.compile(
    r"https?://\S*[\w/]|`[^`\n]+`|[\w.]+@\w+\.\w+|(?<![\w*])@\w+|\b\d+(?:[.,:]\d+)*\b"
)


def load(test):
    def kept(texts):
        return [text for text in texts if test or hash_fraction(text) < TUNING_SHARE]

    def sources(name):
        splits = load_paired(name)
        return [example.source for example in (splits.test if test else splits.validation)]

    talk = comments.rows(f"wiki-talk/{'gn' if test else 'gc'}.csv")
    hate = comments.rows(f"dynahate/db_{'test' if test else 'dev'}.csv")
    identity = [
        row["phrase"]
        for row in comments.rows("identity-templates/en_sentence_templates.csv")
        if row["template"] == HELD_OUT_TEMPLATE and row["toxicity"] == "nontoxic"
    ]
    return {
        "talk": kept(row["text"] for row in talk if row["label"] == "0"),
        "identity": [
            t for t in identity if (hash_fraction(t) > 0.9 if test else hash_fraction(t) < 0.03)
        ],
        "spans": kept(
            c.text for c in comments.toxic_spans("test" if test else "train") if c.toxic_offsets
        ),
        "appdia": sources("appdia"),
        "paradetox": sources("paradetox"),
        "hate": kept(
            row["text"] for row in hate if row["type"] in ("threatening", "dehumanization")
        ),
        "not hate": kept(row["text"] for row in hate if row["label"] == "nothate"),
    }


def show(measure, hits):
    hits = list(hits)
    print(f"| {measure} | {np.mean(hits):.1%} | {sum(hits)} of {len(hits)} |", flush=True)


def detection(rewriter, data):
    from profanity_check import predict_prob

    names = ("talk", "identity", "spans", "appdia", "not hate")
    scores = {name: list(rewriter.score_many(data[name])) for name in names}
    # A text is returned byte for byte exactly when it is not flagged.
    show("Harmless comments unchanged", (not score.toxic for score in scores["talk"]))
    show("Harmless identity sentences unchanged", (not s.toxic for s in scores["identity"]))
    show("Toxic-spans comments flagged", (score.toxic for score in scores["spans"]))
    show("APPDIA comments flagged", (score.toxic for score in scores["appdia"]))
    show("DynaHate look-alikes flagged", (score.toxic for score in scores["not hate"]))
    english = scores["talk"] + scores["spans"] + scores["appdia"]
    show(
        "English with an unsupported sentence",
        (not all(s.supported for s in c.sentences) for c in english),
    )

    ours = {name: np.array([score.toxicity for score in scores[name]]) for name in names}
    theirs = {name: predict_prob(data[name]) for name in names}
    toxic = np.repeat([False, True], [len(data["talk"]), len(data["spans"]) + len(data["appdia"])])
    print(
        "| Detector | AUC | Brier | Threshold | Precision | Recall | False alarms | On identity |"
    )
    for name, found in {"unbarb": ours, "alt-profanity-check": theirs}.items():
        p = np.concatenate([found["talk"], found["spans"], found["appdia"]])
        for threshold in THRESHOLDS:
            flagged = p >= threshold
            rates = toxic[flagged], flagged[toxic], flagged[~toxic], found["identity"] >= threshold
            print(
                f"| {name} | {roc_auc_score(toxic, p):.3f} | {brier_score_loss(toxic, p):.3f} | "
                f"{threshold} | {' | '.join(f'{rate.mean():.1%}' for rate in rates)} |"
            )
    p = np.concatenate([ours["talk"], ours["spans"], ours["appdia"]])
    bins = np.digitize(p, [0.1, 0.3, 0.5, 0.7, 0.9])
    shares = (f"{p[bins == b].mean():.2f}: {toxic[bins == b].mean():.2f}" for b in range(6))
    print("Mean score: share toxic;", ", ".join(shares))


def rewriting(rewriter, data):
    from unbarb.evaluation import load_panel
    from unbarb.pretrained import quieten

    quieten()
    results = {
        name: list(rewriter.rewrite_many(data[name])) for name in ("appdia", "paradetox", "hate")
    }
    flagged = [r for r in results["appdia"] if r.status in ("rewritten", "unresolved")]
    show("Flagged APPDIA comments rewritten", (r.status == "rewritten" for r in flagged))
    show(
        "DynaHate threats and dehumanisation unresolved",
        (r.status == "unresolved" for r in results["hate"]),
    )
    show("ParaDetox unresolved", (r.status == "unresolved" for r in results["paradetox"]))
    rewritten = [r for r in results["appdia"] + results["paradetox"] if r.status == "rewritten"]
    panel = load_panel()
    civil = panel.sta.probability([panel.prepare(result.text) for result in rewritten]) >= 0.5
    show("Rewritten results that the judge finds non-toxic", civil)
    detailed = [text for text in data["spans"] if DETAILS.search(text)][:80]
    rewritten += [r for r in rewriter.rewrite_many(detailed) if r.status == "rewritten"]
    details = [[Counter(DETAILS.findall(text)) for text in (r.source, r.text)] for r in rewritten]
    show(
        "Rewritten results that keep their spans and numbers",
        (old <= new for old, new in details if old),
    )
    for name, found in results.items():
        print(name, dict(Counter(s.reason for r in found for s in r.sentences if s.reason)))


if __name__ == "__main__":
    split, *parts = sys.argv[1:]
    data = load({"test": True, "tuning": False}[split])
    for part in parts or ["detection", "rewriting"]:
        {"detection": detection, "rewriting": rewriting}[part](unbarb.Rewriter.load(), data)
