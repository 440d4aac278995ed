"""Public corpora of comments that have labels but no rewrites."""

import csv
import html
import json
from dataclasses import dataclass

from unbarb.corpora.download import fetch


@dataclass(frozen=True)
class SpanComment:
    text: str
    toxic_offsets: frozenset[int]


def rows(name: str) -> list[dict[str, str]]:
    with fetch(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def jigsaw(kind: str) -> list[str]:
    """Lower-cased sentences; `kind` is "toxic" or "normal"."""
    return _lines(f"jigsaw-sentences/test_10k_{kind}")


def toxic_spans(part: str) -> list[SpanComment]:
    return [
        SpanComment(row["text"], frozenset(json.loads(row["spans"])))
        for row in rows(f"toxic-spans/tsd_{part}.csv")
    ]


def calm_reddit() -> list[str]:
    """GoEmotions' comments, less those that raters found angry, annoyed or disgusted."""
    cells = (line.split("\t") for line in _lines("goemotions/train.tsv"))
    return [
        text.replace("[NAME]", "Sam")
        for text, emotions, _ in cells
        if {"2", "3", "11"}.isdisjoint(emotions.split(","))
    ]


def harmless_tweets() -> list[str]:
    """Davidson's tweets that no rater found offensive.

    Its offensive class is not used: it over-flags African-American English.
    """
    tweets = rows("davidson/labeled_data.csv")
    return [html.unescape(row["tweet"]) for row in tweets if row["neither"] == row["count"]]


def _lines(name: str) -> list[str]:
    return fetch(name).read_text(encoding="utf-8").strip().split("\n")
