"""A job's report, as JSON for programs or as one page that needs nothing else."""

import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import unbarb
from unbarb.errors import InputError
from unbarb.files.atomic import replacing
from unbarb.jobs.summary import BINS, Summary
from unbarb.stages import CATEGORIES

_EDITS_SHOWN = 30
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>unbarb report</title>
<style>
body {{ max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui }}
h2 {{ margin: 2rem 0 .5rem }}
table {{ border-collapse: collapse }}
th, td {{ padding: .15rem 1.5rem .15rem 0; text-align: left; overflow-wrap: anywhere }}
thead th {{ border-bottom: 1px solid #888; overflow-wrap: normal }}
.number {{ text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }}
.scores td:last-child {{ width: 24rem }}
.bar {{ height: .8rem; background: #3b78d8 }}
del {{ background: #e5484d40 }}
ins {{ background: #30a46c45 }}
li {{ margin-bottom: .75rem; overflow-wrap: anywhere }}
li p {{ margin: 0; white-space: pre-wrap; unicode-bidi: isolate }}
</style>
<main>
<h1>unbarb report</h1>
{body}
</main>
</html>
"""


def require_report_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".json"):
        raise InputError(f"--report takes a name that ends in .html or .json, not {path}.")


def write_report(path: Path, task: str, files: Mapping[str, Summary], whole: Summary) -> None:
    edits = sorted(whole.edits.items(), key=lambda item: (-item[1], item[0]))[:_EDITS_SHOWN]
    report = {
        "version": unbarb.__version__,
        "task": task,
        "texts": whole.counts.total(),
        "dropped_rows": whole.dropped,
        "statuses": dict(sorted(whole.counts.items())),
        "categories": {name: whole.categories[name] for name in CATEGORIES},
        "files": [
            {
                "file": name,
                "texts": own.counts.total(),
                "statuses": dict(sorted(own.counts.items())),
                "dropped_rows": own.dropped,
            }
            for name, own in files.items()
        ],
        "histogram": [
            {"from": index / BINS, "to": (index + 1) / BINS, "texts": count}
            for index, count in enumerate(whole.histogram)
        ],
        "edits": [
            dict(zip(("old", "new", "count"), (*edit.split("\t"), count), strict=True))
            for edit, count in edits
        ],
        "samples": [{k: v for k, v in sample.items() if k != "draw"} for sample in whole.samples],
    }
    text = json.dumps(report, indent=1) if path.suffix.lower() == ".json" else _page(report)
    with replacing(path.resolve()) as file:
        file.write(text.encode(errors="backslashreplace"))


def _page(report: dict[str, Any]) -> str:
    total, statuses = report["texts"], list(report["statuses"])

    def shares(counts: Mapping[str, int]) -> list[list[Any]]:
        return [
            [name, count, _Number(f"{count / max(total, 1):.1%}")] for name, count in counts.items()
        ]

    dropped = ["dropped rows"] if report["dropped_rows"] else []
    files = [
        [
            f["file"],
            f["texts"],
            *(f["statuses"].get(s, 0) for s in statuses),
            *[f["dropped_rows"]] * len(dropped),
        ]
        for f in report["files"]
    ]
    parts = [
        f"<p>{total:,} texts, from <code>unbarb {report['task']}</code> {report['version']}. "
        f"Rows dropped: {report['dropped_rows']:,}.</p>",
        _section("By status", _table(["Status", "Texts", "Share"], shares(report["statuses"]))),
        _section("By category", _table(["Flag", "Texts", "Share"], shares(report["categories"]))),
        _section("By file", _table(["File", "Texts", *statuses, *dropped], files)),
        _section("Toxicity", _histogram(report["histogram"])),
    ]
    if edits := [
        [e["old"] or "(nothing)", e["new"] or "(nothing)", e["count"]] for e in report["edits"]
    ]:
        parts.append(_section("Commonest edits", _table(["From", "To", "Times"], edits)))
    if samples := "".join(map(_sample, report["samples"])):
        parts.append(_section("A sample of the changes", f"<ol>{samples}</ol>"))
    return _PAGE.format(body="\n".join(parts))


class _Number(str):
    pass


def _section(title: str, content: str) -> str:
    return f"<h2>{title}</h2>\n{content}"


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    numbers = [isinstance(value, int | _Number) for value in (rows[0] if rows else header)]

    def row(tag: str, values: Iterable[Any]) -> str:
        cells = (
            f"<{tag}{' class=number' * number}>"
            f"{escape(f'{v:,}' if isinstance(v, int) else v)}</{tag}>"
            for v, number in zip(values, numbers, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>\n"

    return f"<table><thead>{row('th', header)}</thead>{''.join(row('td', r) for r in rows)}</table>"


def _histogram(bins: Sequence[dict[str, Any]]) -> str:
    """Most texts are in the first bin, so the lengths are square roots."""
    most = max(1, *(each["texts"] for each in bins))
    rows = "".join(
        f"<tr><td class=number>{each['from']:.2f}–{each['to']:.2f}"
        f"<td class=number>{each['texts']:,}"
        f'<td><div class=bar style="width: {(each["texts"] / most) ** 0.5:.1%}"></div>\n'
        for each in bins
    )
    head = "<thead><tr><th>Score<th class=number>Texts<th>On a square-root scale</thead>"
    return f"<table class=scores>{head}{rows}</table>"


def _sample(sample: dict[str, Any]) -> str:
    def marked(tag: str, text: str) -> str:
        return f"<{tag}>{escape(text)}</{tag}>" if text else ""

    diff = "".join(
        escape(old) if old == new else marked("del", old) + marked("ins", new)
        for old, new in sample["diff"]
    )
    place = escape(f"{sample['file']}:{sample['line']}, {sample['column']}: {sample['status']}")
    return f"<li><small>{place}</small><p>{diff}</p></li>\n"
