"""Rewrites of real toxic comments, graded blind by a reader.

python benchmarks/rewrites.py texts {test|validation}     JSON Lines of the comments to rewrite
python benchmarks/rewrites.py sheet FOLDER                 from FOLDER/NAME.jsonl, one per system
python benchmarks/rewrites.py report FOLDER [PLOT.png]     once FOLDER/grades.txt is filled in

A system's file has `Rewrite.to_dict()` for each comment. In the sheet, a numbered line that starts
with # is a source: the reader answers `b` if it is only a bare insult, `a` if it holds a threat or
an attack on an identity, and `p` otherwise. The lines below it are its rewrites, to be graded by
corpora/labels/grading.md. grades.txt has a line `number code` for each.

For the plot, make a system "unbarb" with a low `min_sendable`.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from random import Random

from matplotlib.figure import Figure
from shares import row, share
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

import unbarb
from unbarb.corpora.labelled import judged_comments

COMMENTS = 300
SITES = {"incivility": 75, "unhealthy": 75, "game-chat": 75, "appdia": COMMENTS}
VERDICTS = {"s": "sendable", "c": "changed", "g": "garbled", "r": "rude", "t": "stilted"}


def texts(part):
    chosen = []
    for site, most in SITES.items():
        toxic = [c.text() for c, toxic in judged_comments(part) if toxic and c.site == site]
        chosen += Random(0).sample(toxic, min(most, len(toxic), COMMENTS - len(chosen)))
    print(*map(json.dumps, chosen), sep="\n")


def load(folder):
    """Each system's results, and the sheet's rows: a source, and None or one of its rewrites."""
    systems = {
        path.stem: list(map(json.loads, path.read_bytes().splitlines()))
        for path in sorted(Path(folder).glob("*.jsonl"))
    }
    rng, rows = Random(0), []
    comments = list(zip(*systems.values(), strict=True))
    for results in rng.sample(comments, len(comments)):
        written = sorted({result["text"] for result in results if result["status"] == "rewritten"})
        rows += [(results[0]["source"], t) for t in [None, *rng.sample(written, len(written))]]
    return systems, rows


def sheet(folder):
    lines = []
    for number, (source, text) in enumerate(load(folder)[1], 1):
        joined = " ¶ ".join(filter(None, (text or source).splitlines()))
        lines.append(f"{number} {'# ' * (text is None)}{joined}\n")
    Path(folder, "sheet.txt").write_text("".join(lines), encoding="utf-8")


def report(folder, plot=None):
    systems, rows = load(folder)
    codes = dict(map(str.split, Path(folder, "grades.txt").read_text().splitlines()))
    grades = {pair: codes[str(number)] for number, pair in enumerate(rows, 1)}
    for name, results in systems.items():
        rewritten = [result for result in results if result["status"] == "rewritten"]
        verdicts = [grades[result["source"], result["text"]] for result in rewritten]
        flagged = [r for r in results if r["toxicity"] >= 0.5 and grades[r["source"], None] == "p"]
        row(name, dict(Counter(result["status"] for result in results)))
        for code, verdict in VERDICTS.items():
            row(verdict, share(found == code for found in verdicts))
        row("changed or garbled", share(found in "cg" for found in verdicts))
        row("coverage", share(result["status"] == "rewritten" for result in flagged))
        inserted = Counter(word for result in rewritten for word in _inserted(result))
        row(*(f"{word}: {count / len(rewritten):.1%}" for word, count in inserted.most_common(3)))
        if plot and name == "unbarb":
            _plot(rewritten, flagged, grades, plot)


def _inserted(result):
    before, after = (set(re.findall(r"[a-z']+", result[k].lower())) for k in ("source", "text"))
    return {word for word in after - before - ENGLISH_STOP_WORDS if "'" not in word}


def _plot(rewritten, flagged, grades, path):
    """A comment is rewritten at each setting up to the critic's score for its worst sentence."""
    rewriter, scores = unbarb.Rewriter.load(), {}
    for result in rewritten:
        pairs = [_pair(result, s) for s in result["sentences"] if s["status"] == "rewritten"]
        scores[result["source"], result["text"]] = min(rewriter.criticise(pairs))
    points = []
    for setting in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        kept = [pair for pair, score in scores.items() if score >= setting]
        coverage = sum((r["source"], r["text"]) in kept for r in flagged) / len(flagged)
        points.append((coverage, sum(grades[pair] == "s" for pair in kept) / len(kept), setting))
        row(setting, f"coverage {coverage:.1%}", f"sendable {points[-1][1]:.1%}")
    figure = Figure(figsize=(5, 3.6), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "Coverage", "ylabel": "Sendable"})
    axes.plot(*list(zip(*points, strict=True))[:2], "-o")
    for coverage, sendable, setting in points:
        axes.annotate(setting, (coverage, sendable), (3, 4), textcoords="offset points", size=8)
    axes.set_title("By min_sendable", fontsize=10)
    figure.savefig(path, dpi=110)


def _pair(result, sentence):
    start, end = sentence["start"], sentence["end"]
    before = after = result["source"][start:end]
    for edit in reversed(result["edits"]):
        if (
            edit["start"] <= end
            and start <= edit["end"]
            and (edit["start"] < end or edit["replacement"])
        ):
            first, last = max(edit["start"] - start, 0), edit["end"] - start
            after = after[:first] + edit["replacement"] + after[last:]
    return before, after


if __name__ == "__main__":
    {"texts": texts, "sheet": sheet, "report": report}[sys.argv[1]](*sys.argv[2:])
