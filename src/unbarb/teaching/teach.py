"""One run of `unbarb teach`, from a table to a folder."""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from unbarb.detect import lesson
from unbarb.detect.classifier import ClassifierDetector
from unbarb.errors import InputError
from unbarb.files.atomic import beside
from unbarb.options import Options
from unbarb.runtime import hub
from unbarb.runtime.engine import Hardware
from unbarb.teaching.corrections import TOXIC, Correction, reconciled
from unbarb.teaching.course import FOLDS, Course, sentences_of

logger = logging.getLogger(__name__)

MOST_ROWS = 50_000
_FEWEST, _FEW = 10, 100
_LISTED = 50


def teach(
    corrections: list[Correction],
    output: Path,
    detector: str | Path,
    options: Options,
    hardware: Hardware,
) -> list[str]:
    """Write the folder, and return the lines of a report."""
    base, output = hub.locate(detector), output.resolve()
    _require_usable(base, output, options)
    if len(corrections) > MOST_ROWS:
        raise InputError(f"There are {len(corrections):,} rows, and the limit is {MOST_ROWS:,}.")
    agreed, disputes = reconciled(corrections)
    for lines in disputes[:_LISTED]:
        logger.warning("Contradictory: lines %s have one text.", ", ".join(map(str, lines)))
    if disputes:
        logger.warning(
            "Texts in dispute: %d. Each takes its commoner label, or is left out.", len(disputes)
        )
    read = [(row, found) for row in agreed if (found := _sentences(row, options))]
    if len(read) < len(agreed):
        logger.warning("Rows left out for having no English prose: %d.", len(agreed) - len(read))
    if len(read) < _FEWEST:
        raise InputError(f"Too few rows: {len(read)} are usable, and teaching needs {_FEWEST}.")
    rows, sentences = zip(*read, strict=True)
    policy = options.policy
    if len(classes := {bool(row.labels & {TOXIC, *policy.edited}) for row in rows}) < 2:
        kind = "toxic" if True in classes else "clean"
        allowed = sorted({label for row in rows for label in row.labels} - {TOXIC, *policy.edited})
        remedy = (
            f"Give a --policy that edits {allowed[0]}." if allowed else "Add rows of the other."
        )
        raise InputError(f"There is only one class: every row is {kind}. {remedy}")
    encoder = ClassifierDetector(base, hardware).encoder
    if not encoder.metadata.multi_label or "insult" not in encoder.metadata.labels:
        raise InputError(f"'{detector}' cannot be taught: it needs a score for each category.")

    course = Course(rows, sentences, encoder, options.policy)
    after = course.cross_validated()
    errors = [int((course.verdicts(p) != course.toxic).sum()) for p in (course.before, after)]
    _save(course.lesson(), base, output, {"rows": len(rows), "errors": errors})
    return list(_report(course, after, errors))


def _sentences(row: Correction, options: Options) -> list[str]:
    try:
        return sentences_of(options.admit(row.text), options.markup)
    except InputError as error:
        raise InputError(f"Line {row.line}: {error}") from error


def _require_usable(base: Path, output: Path, options: Options) -> None:
    if (base / lesson.FILE_NAME).exists():
        raise InputError(f"{base} is taught already. Teach again from all the corrections.")
    if not options.policy.edited:
        raise InputError("The policy edits no category, so no text is toxic by it.")
    if output.is_file() or (any(output.glob("*")) and not (output / lesson.FILE_NAME).exists()):
        raise InputError(f"{output} is neither an empty folder nor a taught one.")


def _save(taught: lesson.Lesson, base: Path, output: Path, notes: dict[str, object]) -> None:
    """With a copy of the detector, whose states the lesson is written in terms of."""
    partial = beside(output, "partial")
    partial.mkdir(parents=True, exist_ok=True)
    try:
        for path in [*base.glob("*.json"), *base.glob("*.safetensors")]:
            shutil.copyfile(path, partial / path.name)
        taught.write(partial, notes)
        output.mkdir(exist_ok=True)
        # The lesson's files come first. With them, a folder that was cut short is an error.
        for path in sorted(partial.iterdir(), key=lambda path: path.stem != "taught"):
            path.replace(output / path.name)
    finally:
        shutil.rmtree(partial)


def _report(course: Course, after: np.ndarray, errors: list[int]) -> Iterator[str]:
    toxic, total = course.toxic, len(course.toxic)

    def counted(flagged: np.ndarray) -> str:
        missed, alarms = int((toxic & ~flagged).sum()), int((flagged & ~toxic).sum())
        wrong = missed + alarms
        return f"{wrong} errors ({wrong / total:.1%}): {missed} missed, {alarms} false alarms"

    yield f"{total:,} rows, of which {toxic.sum():,} are toxic. By {FOLDS}-fold cross-validation:"
    yield f"  Before: {counted(course.verdicts(course.before))}"
    yield f"  After:  {counted(course.verdicts(after))}"
    scores, grid = after.max(axis=1), np.round(np.arange(0.05, 1, 0.05), 2)
    yield "Suggested thresholds:"
    for aim, cost in (("fewest errors", 1), ("few false alarms", 3), ("few misses", 1 / 3)):
        costs = [(toxic & (scores < t)).sum() + cost * (~toxic & (scores >= t)).sum() for t in grid]
        best = grid[np.argmin(costs + 1e-3 * abs(grid - 0.5))]
        yield f"  {best:.2f} for {aim}: {counted(scores >= best)}"
    if errors[1] > errors[0]:
        yield "Teaching made things worse. Keep to the untaught detector, and check the labels."
    if total < _FEW or min(toxic.sum(), (~toxic).sum()) < _FEWEST:
        yield f"These are too few rows to rely on. Aim for {2 * _FEW}, with {_FEW // 4} of each."
    if course.mistaken > 0.5:
        yield "Most rows are the detector's mistakes, so these figures flatter the lesson."
        yield "It learns more with rows that it got right as well."
