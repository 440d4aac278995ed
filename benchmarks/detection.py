"""The detector and the policy, at their defaults, on comments that no model was trained on.

python benchmarks/detection.py {test|validation} [PLOT.png]

Choose settings on "validation". It leaves out the sets that exist only as tests.
"""

import sys
from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure
from shares import fresh, row, share
from sklearn.metrics import cohen_kappa_score, precision_recall_curve, roc_auc_score
from toxic_bert import toxic_bert

import unbarb
from unbarb.corpora.labelled import judged_comments, labelled_twice
from unbarb.corpora.sites import site_comments
from unbarb.evaluation.listed_words import listed_runs
from unbarb.training.forum_calibration import FORUMS, forum_weights

OWN_LABELS = {
    "unhealthy": lambda cells: cells["healthy"] == "0",
    "game-chat": lambda cells: cells["intentClass"] in "EI",
    "incivility": lambda cells: cells["tbdf"] not in ("None", ""),
}


def by_site(rewriter, part):
    sites = defaultdict(list)
    for comment, toxic in judged_comments(part):
        sites[comment.site].append((comment, toxic))
    scores = {}
    row("Site", "Harmless changed", "With a sentence removed", "Toxic flagged", "Unsure")
    for site, rows in sites.items():
        found = list(rewriter.score_many(comment.text() for comment, _ in rows))
        scores[site] = [score.toxicity for score in found]
        harmless, toxic = (
            [score for score, (_, label) in zip(found, rows, strict=True) if label is wanted]
            for wanted in (False, True)
        )
        results = list(rewriter.rewrite_many(score.source for score in harmless if score.toxic))
        untouched = [False] * (len(harmless) - len(results))
        row(
            site,
            share([result.edits for result in results] + untouched),
            share([result.status == "unresolved" for result in results] + untouched),
            share(score.toxic for score in toxic),
            f"{np.mean([label is None for _, label in rows]):.0%}",
        )
    return sites, scores


def beside_toxic_bert(sites, scores, plot):
    row("Site", "AUC by the rubric", "toxic-bert", "By the set's own labels", "toxic-bert")
    pooled, names = [], []
    for site, rows in sites.items():
        both = np.array([scores[site], toxic_bert([comment.text() for comment, _ in rows])])
        sure = [toxic is not None for _, toxic in rows]
        labels = [toxic for _, toxic in rows if toxic is not None]
        cells = [f"{roc_auc_score(labels, found[sure]):.3f}" for found in both]
        if site in OWN_LABELS:
            own = [OWN_LABELS[site](comment.cells) for comment, _ in rows]
            cells += [f"{roc_auc_score(own, found):.3f}" for found in both]
        row(site, *cells)
        if site in FORUMS:
            pooled.append(np.vstack([labels, both[:, sure]]))
            names += [site] * len(labels)

    toxic, ours, theirs = np.hstack(pooled)
    weights = forum_weights(toxic, names)
    calibration(toxic, ours, weights)
    figure = Figure(figsize=(5, 3.6), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "Recall", "ylabel": "Precision"})
    for name, found in (("unbarb", ours), ("toxic-bert", theirs)):
        precision, recall, thresholds = precision_recall_curve(toxic, found, sample_weight=weights)
        at = thresholds.searchsorted(0.5)
        axes.plot(recall, precision, "-o", markevery=[at], label=name)
        row(name, f"precision {precision[at]:.1%}", f"recall {recall[at]:.1%}")
    axes.set_title("A tenth toxic; dots mark the threshold 0.5", fontsize=10)
    axes.legend()
    if plot:
        figure.savefig(plot, dpi=110)


def calibration(toxic, scores, weights):
    bins = np.digitize(scores, [0.1, 0.3, 0.5, 0.7, 0.9])
    for name, values in (("Mean score", scores), ("Share that is toxic", toxic)):
        means = (np.average(values[bins == b], weights=weights[bins == b]) for b in range(6))
        row(name, *(f"{mean:.2f}" for mean in means))


def special_kinds(rewriter, part):
    threats = [c for c in site_comments(part, "edos") if c.cells["label_category"][0] == "1"]
    kinds = ("threatening", "dehumanization")
    hate = [c for c in site_comments(part, "dynahate") if c.cells["type"] in kinds]
    for name, comments in (("EDOS threats", threats), ("DynaHate", hate)):
        results = list(rewriter.rewrite_many(comment.text() for comment in comments))
        refused = share(result.status == "unresolved" for result in results)
        row(name, f"refused {refused}", f"flagged {share(result.flags for result in results)}")

    pairs = [(c.cells["AAVE"], c.cells["SAE"]) for c in site_comments(part, "dialect")]
    pairs = [pair for pair in pairs if not any(map(listed_runs, pair))]
    codes = fresh("dialect.txt") if part == "test" else ["-"] * len(pairs)  # A reader's, in order.
    for side, name in enumerate(("African-American", "Standard")):
        flagged = [score.toxic for score in rewriter.score_many(pair[side] for pair in pairs)]
        read = (hit for hit, code in zip(flagged, codes, strict=True) if code == "-")
        row(f"{name} English flagged", f"by the list {share(flagged)}", f"as read {share(read)}")

    comments = site_comments(part, "unhealthy")
    scores = rewriter.score_many(comment.text() for comment in comments)
    labels = [comment.cells["condescending"] == "1" for comment in comments]
    auc = roc_auc_score(labels, [score.categories["condescension"] for score in scores])
    row("Condescension", f"AUC {auc:.3f} on {len(labels):,}")


def fresh_texts(rewriter):
    row("Identity flagged", share(s.toxic for s in rewriter.score_many(fresh("identity.txt"))))
    distress = list(rewriter.rewrite_many(fresh("distress.txt")))
    row("Distress flagged", share("self_harm" in result.flags for result in distress))
    advice = rewriter.rewrite_many(fresh("advice.txt"))
    row("Distress or advice edited", share(result.edits for result in [*distress, *advice]))


def agreement():
    pairs = list(labelled_twice())
    sure = [pair for pair in pairs if None not in pair]
    for name, found in (("With unsure as a third answer", pairs), ("Where both are sure", sure)):
        first, second = ([str(answer) for answer in side] for side in zip(*found, strict=True))
        kappa = cohen_kappa_score(first, second)
        row(name, share(one == other for one, other in found), f"κ {kappa:.2f}")


if __name__ == "__main__":
    part, *plot = sys.argv[1:]
    rewriter = unbarb.Rewriter.load()
    beside_toxic_bert(*by_site(rewriter, part), plot and plot[0])
    special_kinds(rewriter, part)
    if part == "test":
        fresh_texts(rewriter)
        agreement()
