"""Whole comments from public sites, each with its place in the published file.

Every comment belongs to one part. Shipped models learn from `train`, settings are chosen on
`validation`, and figures are reported on `test`.
"""

import csv
import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from unbarb.corpora.comments import JIGSAW_TEST_ROWS
from unbarb.corpora.download import fetch
from unbarb.corpora.splits import hash_fraction

Part = Literal["train", "validation", "test"]
Row = dict[str, str]

# What the publishers put in place of names, links, numbers and line ends.
_PLACEHOLDERS = {
    "[NAME]": "Sam",
    "[RELIGION]": "Christian",
    "[USER]": "@sam",
    "[URL]": "https://example.org",
    "DIGIT": "2",
    " [SEPA] ": "\n",
}


@dataclass(frozen=True)
class Comment:
    """`row` counts from 0, after any header. `published` is the text's cell, unchanged."""

    file: str
    row: int
    published: str
    part: Part
    cells: Row

    @property
    def site(self) -> str:
        return self.file.partition("/")[0]

    def text(self, start: int = 0, end: int | None = None) -> str:
        """`published[start:end]` as its author might have typed it."""
        text = html.unescape(self.published[start:end])
        for placeholder, ordinary in _PLACEHOLDERS.items():
            text = text.replace(placeholder, ordinary)
        return text


@dataclass(frozen=True)
class Source:
    """How to read one file. It has a header unless `columns` names them."""

    column: str
    part: Part | Callable[[int, Row], Part]
    delimiter: str = ","
    columns: tuple[str, ...] | None = None
    quoted: bool = True


def _by_thread(_: int, row: Row) -> Part:
    draw = hash_fraction(f"thread {row['issue_id']}")
    return "test" if draw < 0.2 else "validation" if draw < 0.3 else "train"


def _halved(column: str, other: Part) -> Callable[[int, Row], Part]:
    return lambda _, row: "test" if hash_fraction(f"half {row[column]}") < 0.5 else other


def _edos_part(_: int, row: Row) -> Part:
    return "test" if row["split"] == "test" else "validation" if row["split"] == "dev" else "train"


def _jigsaw_part(number: int, _: Row) -> Part:
    return "test" if number < JIGSAW_TEST_ROWS else "train"


_POST = ("id", "sentiment", "text")
SOURCES = {
    "appdia/original-train.tsv": Source("offensive-text", "validation", "\t"),
    "appdia/original-dev.tsv": Source("offensive-text", "validation", "\t"),
    "appdia/original-test.tsv": Source("offensive-text", "test", "\t"),
    "civil-comments/test_toxic.csv": Source("comment_text", "train"),
    "counter-speech/DynaCounter.csv": Source("response", _halved("context_id", "validation")),
    "davidson/labeled_data.csv": Source("tweet", "train"),
    "dialect/sae_aave_samples.csv": Source("AAVE", _halved("AAVE", "validation")),
    "dynahate/db_dev.csv": Source("text", "train"),
    "dynahate/db_test.csv": Source("text", "test"),
    "edos/edos_labelled_aggregated.csv": Source("text", _edos_part),
    "game-chat/CONDA_train.csv": Source("utterance", "validation"),
    "game-chat/CONDA_valid.csv": Source("utterance", "test"),
    "goemotions/train.tsv": Source("text", "train", "\t", ("text", "emotions", "id")),
    "incivility/annotated_comment_level.csv": Source("comment_body", _by_thread),
    "jigsaw-sentences/test_10k_normal": Source("text", "train", "\t", ("text",), quoted=False),
    "jigsaw-sentences/test_10k_toxic": Source("text", _jigsaw_part, "\t", ("text",), quoted=False),
    "paradetox/paradetox.tsv": Source("toxic", "train", "\t"),
    "sarcasm/train.En.csv": Source("tweet", "train"),
    "sbic/SBIC.v2.agg.dev.csv": Source("post", "train"),
    "sbic/SBIC.v2.agg.tst.csv": Source("post", "train"),
    "stack-overflow/test1326itemPOLARITY.csv": Source("text", "train", ";", _POST),
    "stack-overflow/train3098itemPOLARITY.csv": Source("text", "train", ";", _POST),
    "toxic-spans/tsd_train.csv": Source("text", "train"),
    "toxic-spans/tsd_trial.csv": Source("text", "validation"),
    "toxic-spans/tsd_test.csv": Source("text", "test"),
    "unhealthy/val.csv": Source("comment", "validation"),
    "unhealthy/test.csv": Source("comment", "test"),
    "wiki-talk/gc.csv": Source("text", "train"),
    "wiki-talk/gn.csv": Source("text", "test"),
    "wiki-talk/perspective_sample.csv": Source("comment_text", _halved("id", "train")),
}


@cache
def comments_of(file: str) -> list[Comment]:
    source = SOURCES[file]
    with fetch(file).open(encoding="utf-8-sig", newline="") as lines:
        rows = csv.DictReader(
            lines,
            source.columns,
            delimiter=source.delimiter,
            quoting=csv.QUOTE_MINIMAL if source.quoted else csv.QUOTE_NONE,
        )
        return [
            Comment(
                file,
                number,
                row[source.column],
                source.part(number, row) if callable(source.part) else source.part,
                row,
            )
            for number, row in enumerate(rows)
        ]


def site_comments(part: Part, site: str = "") -> list[Comment]:
    """One part of the site whose folder is `site`, or of all sites."""
    files = [file for file in SOURCES if file.startswith(site)]
    return [comment for file in files for comment in comments_of(file) if comment.part == part]
