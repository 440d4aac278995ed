"""The lines of a document, which get their verdicts from the sentences that run through them."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

from unbarb.errors import InputError
from unbarb.files.formats.documents import Document, Part, lines_of
from unbarb.jobs.column import TextColumns
from unbarb.jobs.job import Job, Verdict
from unbarb.jobs.texts import Cell
from unbarb.results import Score, Sentence, SentenceScore, Status
from unbarb.stages import CATEGORIES


class DocumentLines(TextColumns):
    table: Document

    def __init__(self, table: Document, job: Job) -> None:
        if job.drop_rows:
            raise InputError(f"{table.path} is a document, which has no rows to drop.")
        super().__init__(table, job)
        self._options = job.rewriter.options
        self._parts, self._oversized = table.divide(self._options.max_characters)

    def __iter__(self) -> Iterator[list[Cell]]:
        for line, (text,), fault in self.table.rows():
            if size := self._oversized.get(line):
                fault = fault or (
                    f"Its block has {size:,} characters, and the limit is "
                    f"{self._options.max_characters:,} (max_characters)"
                )
            yield [Cell(line, "text", text, fault)]

    def verdicts(self, done: int) -> Iterator[Verdict]:
        """For each line after the first `done`."""
        for part in self._parts:
            if done < len(part.lines):
                yield from self._verdicts(part)[done:]
            done = max(done - len(part.lines), 0)

    def _verdicts(self, part: Part) -> list[Verdict]:
        rewriter = self.job.rewriter
        options: dict[str, Any] = {
            "markup": self.table.markup,
            "max_characters": len(part.text) + 1,  # Its blocks are within the limit.
        }
        if self.job.task == "score":
            score = rewriter.score(part.text, **options)
            return [self._scored(score, found) for found in _by_line(part, score.sentences)]
        result = rewriter.rewrite(part.text, **options)
        civil = self.table.edited(part, result.edits)
        lines = zip(part.lines, civil, _by_line(part, result.sentences), strict=True)
        return [
            Verdict(new if new != old else None, *_worst(found), _flags(found))
            for old, new, found in lines
        ]

    def _scored(self, part: Score, sentences: list[SentenceScore]) -> Verdict:
        toxicity, policy = max((s.toxicity for s in sentences), default=0.0), self._options.policy
        toxic = part.toxic and any(
            s.toxicity == 1 or (s.toxicity and {*s.flags} & {*policy.edited}) for s in sentences
        )
        status = Score("", toxicity, toxic, tuple(sentences)).status
        return Verdict(None, status, toxicity, _flags(sentences))


def _flags(sentences: Sequence[Sentence | SentenceScore]) -> list[str]:
    return [name for name in CATEGORIES if any(name in sentence.flags for sentence in sentences)]


def _by_line(part: Part, sentences: Sequence[Sentence | SentenceScore]) -> list[list[Any]]:
    found: list[list[Any]] = [[] for _ in part.lines]
    touched = lines_of(part, ((sentence.start, sentence.end) for sentence in sentences))
    for sentence, indexes in zip(sentences, touched, strict=True):
        for index in indexes:
            found[index].append(sentence)
    return found


def _worst(sentences: list[Sentence]) -> tuple[str, float]:
    status = min((s.status for s in sentences), key=get_args(Status).index, default="clean")
    return status, max((sentence.toxicity for sentence in sentences), default=0.0)
