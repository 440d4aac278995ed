"""The labels, rewrites and grades in `labels/`, joined to the texts that they are about.

labels/README.md describes the files. A number at the end of a file's name is its round.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from unbarb.corpora.sites import Comment, Part, comments_of
from unbarb.files.compression import open_bytes
from unbarb.results import Edit, apply_edits
from unbarb.rules import EDITED
from unbarb.stages import CATEGORIES

LABELS = Path(__file__).with_name("labels")
DROP, NO_CIVIL_FORM = "DROP", "NONE"
_CODES = dict(zip("pitacs", CATEGORIES, strict=True))


@dataclass(frozen=True)
class Label:
    certain: frozenset[str]
    doubtful: frozenset[str]

    @classmethod
    def parse(cls, codes: str) -> "Label":
        parts = codes.strip("-x").partition("?")[::2]
        return cls(*(frozenset(_CODES[code] for code in part) for part in parts))

    @property
    def toxic(self) -> bool | None:
        """Whether the default policy would edit it. None where moderators would split."""
        if self.certain.intersection(EDITED):
            return True
        return None if self.doubtful.intersection(EDITED) else False


@dataclass(frozen=True)
class LabelledSentence:
    """`rewrite` is empty for a bare insult, and None where there is none."""

    text: str
    label: Label
    rewrite: str | None
    round: int


@dataclass(frozen=True)
class GradedRewrite:
    source: str
    rewrite: str
    verdict: str
    round: int


def labelled_sentences() -> Iterator[LabelledSentence]:
    """Sentences of public comments, and then the written ones."""
    for number, (file, row, start, end, codes, *cells) in _rows("sentences-*.tsv"):
        text = sentence_at(file, int(row), int(start), int(end))
        yield LabelledSentence(text, Label.parse(codes), _rewrite(text, cells), number)
    for number, (codes, text, *cells) in _rows("contrasts/*.tsv"):
        rewrite = {DROP: "", NO_CIVIL_FORM: None}.get(cells[0], cells[0]) if cells else None
        yield LabelledSentence(text, Label.parse(codes), rewrite, number)


def written_sentences() -> list[str]:
    """Those that are in the package whole."""
    return [cells[1] for _, cells in _rows("contrasts/*.tsv")]


def graded_rewrites() -> Iterator[GradedRewrite]:
    for number, (file, row, start, end, verdict, *cells) in _rows("grades-*.tsv"):
        text = sentence_at(file, int(row), int(start), int(end))
        yield GradedRewrite(text, apply_edits(text, map(_edit, cells)), verdict, number)


def judged_comments(part: Part) -> Iterator[tuple[Comment, bool | None]]:
    """Whole English comments, and whether each is toxic."""
    for _, (file, row, codes) in _rows("comments.tsv"):
        if codes != "x" and (comment := comments_of(file)[int(row)]).part == part:
            yield comment, Label.parse(codes).toxic


def labelled_twice() -> Iterator[tuple[bool | None, bool | None]]:
    """Whether two independent readers found each sentence of a sample toxic."""
    first = {tuple(cells[:4]): cells[4] for _, cells in _rows("sentences-*.tsv")}
    for _, (*place, codes) in _rows("second-reader.tsv"):
        yield Label.parse(first[tuple(place)]).toxic, Label.parse(codes).toxic


def sentence_at(file: str, row: int, start: int, end: int) -> str:
    """The sentence as its labeller saw it, on one line."""
    if file.startswith("contrasts/"):
        return _lines(LABELS / file)[row].split("\t")[1]
    return " ".join(comments_of(file)[row].text(start, end).split())


def _rows(pattern: str) -> Iterator[tuple[int, list[str]]]:
    for path in sorted(LABELS.glob(f"{pattern}*")):
        number = int(match[0]) if (match := re.search(r"\d+(?=\.)", path.name)) else 1
        yield from ((number, line.split("\t")) for line in _lines(path) if line)


@cache
def _lines(path: Path) -> list[str]:
    with open_bytes(path) as file:
        return file.read().decode().replace("\r\n", "\n").split("\n")


def _rewrite(text: str, cells: list[str]) -> str | None:
    if cells in ([], [NO_CIVIL_FORM]):
        return None
    return "" if cells == [DROP] else apply_edits(text, map(_edit, cells))


def _edit(cell: str) -> Edit:
    start, end, text = cell.split(" ", 2)
    return Edit(int(start), int(end), text)
