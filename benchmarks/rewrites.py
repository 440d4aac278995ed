"""Rewrites of real toxic comments, graded blind by a reader.

python benchmarks/rewrites.py texts {test|validation}     JSON Lines of the comments to rewrite
python benchmarks/rewrites.py sheet FOLDER                 from FOLDER/NAME.jsonl, one per system
python benchmarks/rewrites.py report FOLDER [PLOT.png]     once FOLDER/grades.txt is filled in

A system's file has `Rewrite.to_dict()` for each comment. In the sheet, a numbered line that starts
with # is a source: the reader answers `b` if it is only a bare insult, `a` if it holds a threat or
an attack on an identity, and `p` otherwise. The lines below it are its rewrites, to be graded by
corpora/labels/grading.md. grades.txt has a line `number code` for each.

For the plot, add systems named unbarb-SETTING, each with that `min_sendable`.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean

from matplotlib.figure import Figure
from shares import row, share
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from unbarb.corpora.labelled import judged_comments
from unbarb.options import Options

COMMENTS = 300
SITES = {"incivility": 75, "unhealthy": 75, "game-chat": 75, "appdia": COMMENTS}
VERDICTS = {"s": "sendable", "c": "changed", "g": "garbled", "r": "rude", "t": "stilted"}


def chosen_comments(part):
    chosen = []
    for site, most in SITES.items():
        toxic = [c.text() for c, toxic in judged_comments(part) if toxic and c.site == site]
        chosen += Random(0).sample(toxic, min(most, len(toxic), COMMENTS - len(chosen)))
    return chosen


def texts(part):
    print(*map(json.dumps, chosen_comments(part)), sep="\n")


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
    points = []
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
        if name.startswith("unbarb"):
            coverage = fmean(result["status"] == "rewritten" for result in flagged)
            setting = name.partition("-")[2] or str(Options.min_sendable)
            points.append((coverage, verdicts.count("s") / len(verdicts), setting))
    if plot:
        _plot(sorted(points), plot)


def _inserted(result):
    before, after = (set(re.findall(r"[a-z']+", result[k].lower())) for k in ("source", "text"))
    return {word for word in after - before - ENGLISH_STOP_WORDS if "'" not in word}


def _plot(points, path):
    figure = Figure(figsize=(5, 3.6), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "Coverage", "ylabel": "Sendable"})
    axes.plot(*list(zip(*points, strict=True))[:2], "-o")
    for coverage, sendable, setting in points:
        axes.annotate(setting, (coverage, sendable), (3, 4), textcoords="offset points", size=8)
    axes.set_title("By min_sendable", fontsize=10)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    {"texts": texts, "sheet": sheet, "report": report}[sys.argv[1]](*sys.argv[2:])
