"""Public corpora of comments that have labels but no rewrites.

`comment_rows/` fixes the texts of the data set `comments`, and holds none of them:

- clauses.tsv has a line for each clause of the toxic spans corpus: `t` (toxic) or `c` (civil), its
  row, its start and end in characters, and any edits as `start end replacement`. The edits apply
  to that slice in lower case, with single spaces.
- held_out.json has the lines of Jigsaw's sentences that are left out, as results are measured on
  them. Rows and lines count from 0.
"""

import csv
import json
from pathlib import Path

from unbarb.corpora.download import fetch
from unbarb.results import Edit, apply_edits

COMMENT_ROWS = Path(__file__).with_name("comment_rows")
JIGSAW_TEST_ROWS = 1000


def rows(name: str) -> list[dict[str, str]]:
    with fetch(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def jigsaw(kind: str) -> list[str]:
    """Lower-cased sentences; `kind` is "toxic" or "normal"."""
    text = fetch(f"jigsaw-sentences/test_10k_{kind}").read_text(encoding="utf-8")
    return text.strip().split("\n")


def jigsaw_test() -> list[str]:
    """The toxic sentences on which Dale et al. 2021 published outputs."""
    return jigsaw("toxic")[:JIGSAW_TEST_ROWS]


def comment_sentences() -> dict[str, list[str]]:
    """Toxic and civil sentences from the same sites, less any that results are measured on."""
    toxic, civil = _jigsaw_for_training("toxic"), _jigsaw_for_training("normal")
    comments = rows("toxic-spans/tsd_train.csv")
    for line in (COMMENT_ROWS / "clauses.tsv").read_text(encoding="utf-8").splitlines():
        kind, row, start, end, *cells = line.split("\t")
        clause = " ".join(comments[int(row)]["text"][int(start) : int(end)].lower().split())
        parts = (cell.split(" ", 2) for cell in cells)
        edits = [Edit(int(first), int(last), text) for first, last, text in parts]
        (toxic if kind == "t" else civil).append(apply_edits(clause, edits))
    return {"toxic": toxic, "civil": civil}


def _jigsaw_for_training(kind: str) -> list[str]:
    held_out = set(json.loads((COMMENT_ROWS / "held_out.json").read_bytes())[kind])
    return [with_digits(text) for n, text in enumerate(jigsaw(kind)) if n not in held_out]


def with_digits(text: str) -> str:
    return text.replace("DIGIT", "2")
