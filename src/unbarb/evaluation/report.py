"""One self-contained HTML page of results. Every text in it is escaped."""

import io
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape

import numpy as np
from matplotlib.figure import Figure

from unbarb.evaluation.scoring import Result
from unbarb.evaluation.tables import Table, make_tables

_WORST = 15
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>unbarb evaluation</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem;
  color: #1c1c1c; background: #fff }
h2 { margin: 2rem 0 .4rem; font-size: 1.15rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem .3rem 0; border-bottom: 1px solid #ddd; text-align: left }
small { color: #666; white-space: nowrap }
del { background: #ffdcdc } ins { background: #d5f5d5; text-decoration: none }
svg { max-width: 100%; height: auto } code { overflow-wrap: anywhere } summary { cursor: pointer }
</style>
"""


def render_report(results: Sequence[Result]) -> str:
    first, *rest = make_tables(results)
    return "\n".join(
        [
            _HEAD,
            "<h1>unbarb evaluation</h1>",
            f"<p>{len(results[0].examples)} sentences. Brackets hold 95% bootstrap intervals.</p>",
            _table(first),
            f"<h2>STA against SIM</h2>{_plot(results)}",
            *map(_table, rest),
            "<h2>Worst outputs</h2><p>Lowest J first. These hold offensive text.</p>",
            *map(_worst, results),
            f"<h2>Signature</h2><code>{escape(results[0].signature)}</code></html>",
        ]
    )


def _table(table: Table) -> str:
    def cell(text: str) -> str:
        return re.sub(r"\([-+–., \d]+\)$", r"<small>\g<0></small>", escape(text))

    rows = [[cell(text) for text in row] for row in table.rows]
    return f"<h2>{escape(table.title)}</h2>{_grid(table.header, rows)}"


def _grid(header: list[str], rows: list[list[str]]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f'<div class="scroll"><table><tr>{head}</tr>{body}</table></div>'


def _plot(results: Sequence[Result]) -> str:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    marks = []
    for result in results:
        x, y = result.scores["sim"], result.scores["sta"]
        across, up = ([[abs(s.value - s.low)], [abs(s.high - s.value)]] for s in (x, y))
        marks.append(axes.errorbar(x.value, y.value, up, across, fmt="o", capsize=2).lines[0])
    axes.set(xlabel="SIM (meaning kept)", ylabel="STA (not toxic)")
    axes.grid(alpha=0.3)
    names = [result.system.name.replace("$", r"\$") for result in results]
    figure.legend(marks, names, loc="outside right upper", frameon=False)
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _worst(result: Result) -> str:
    columns = result.sentences
    rows = [
        [
            _diff(result.examples[index].source, result.system.outputs[index]),
            *(f"{columns[name][index]:.2g}" for name in ("sta", "sim", "fl")),
        ]
        for index in np.lexsort((columns["sim"], columns["j"]))[:_WORST]
    ]
    table = _grid(["Source to output", "STA", "SIM", "FL"], rows)
    return f"<details><summary>{escape(result.system.name)}</summary>{table}</details>"


def _diff(source: str, output: str) -> str:
    old, new = (re.findall(r"\s*(?:\w+|\S)", text) for text in (source, output))
    before, after = ([token.strip().lower() for token in tokens] for tokens in (old, new))
    parts = []
    for tag, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        removed, added = escape("".join(old[i:j])), escape("".join(new[k:m]))
        parts.append(added if tag == "equal" else f"<del>{removed}</del><ins>{added}</ins>")
    return "".join(parts)
