"""The lines of a document, which get their verdicts from the sentences that run through them."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

from unbarb.files.formats.documents import Document, Part, lines_of
from unbarb.jobs.column import Cell, TextColumn
from unbarb.jobs.job import Job, Verdict
from unbarb.results import Score, Sentence, SentenceScore, Status


class DocumentColumn(TextColumn):
    table: Document

    def __init__(self, table: Document, job: Job) -> None:
        super().__init__(table, job.rewriter.options)
        self._job = job
        self._parts, self._oversized = table.divide(self._options.max_characters)

    def __iter__(self) -> Iterator[Cell]:
        for line, text, fault in self.table.cells(0):
            if size := self._oversized.get(line):
                fault = fault or (
                    f"Its block has {size:,} characters, and the limit is "
                    f"{self._options.max_characters:,} (max_characters)"
                )
            yield Cell(line, text, fault)

    def verdicts(self, done: int) -> Iterator[Verdict]:
        """For each line after the first `done`."""
        for part in self._parts:
            if done < len(part.lines):
                yield from self._verdicts(part)[done:]
            done = max(done - len(part.lines), 0)

    def _verdicts(self, part: Part) -> list[Verdict]:
        rewriter = self._job.rewriter
        options: dict[str, Any] = {
            "markup": self.table.markup,
            "max_characters": len(part.text) + 1,  # Its blocks are within the limit.
        }
        if self._job.task == "score":
            score = rewriter.score(part.text, **options)
            return [self._scored(score, found) for found in _by_line(part, score.sentences)]
        result = rewriter.rewrite(part.text, **options)
        civil = self.table.edited(part, result.edits)
        lines = zip(part.lines, civil, _by_line(part, result.sentences), strict=True)
        return [(new if new != old else None, *_worst(found)) for old, new, found in lines]

    def _scored(self, part: Score, sentences: list[SentenceScore]) -> Verdict:
        toxicity = max((sentence.toxicity for sentence in sentences), default=0.0)
        toxic = part.toxic and toxicity >= min(self._options.threshold, part.toxicity)
        return None, Score("", toxicity, toxic, tuple(sentences)).status, toxicity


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
