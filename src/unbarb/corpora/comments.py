"""Public corpora of comments that have labels but no rewrites."""

import csv
import html
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from unbarb.corpora.download import fetch
from unbarb.corpora.splits import hash_fraction
from unbarb.text.lexicon import SUSPECT
from unbarb.text.sentences import split_clauses, split_sentences

# Whole comments whose hash is below this are never trained on: the pipeline's thresholds are set on them.
TUNING_SHARE = 0.15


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


def span_clauses(*, cased: bool = False) -> tuple[list[str], list[str]]:
    """Toxic and civil clauses from the same comments, so that the site is no clue."""
    toxic, civil = [], []
    for comment in toxic_spans("train"):
        if not comment.toxic_offsets or hash_fraction(comment.text) < TUNING_SHARE:
            continue
        for sentence in split_sentences(comment.text):
            for clause in split_clauses(sentence):
                text = clause.plain(cased=cased)
                if comment.toxic_offsets.isdisjoint(range(clause.start, clause.end)):
                    civil.append(text)
                # Where raters marked most of a long comment, no one clause need be toxic.
                elif len(comment.toxic_offsets) < 80 or _has_suspect(clause.plain()):
                    toxic.append(text)
    return toxic, civil


def clauses(texts: Iterable[str]) -> list[str]:
    """The texts' clauses, as the pipeline reads them."""
    return [c.plain() for text in texts for s in split_sentences(text) for c in split_clauses(s)]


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


def _has_suspect(text: str) -> bool:
    return not SUSPECT.isdisjoint(re.findall(r"\w+", text))


def _lines(name: str) -> list[str]:
    return fetch(name).read_text(encoding="utf-8").strip().split("\n")
