"""What `rewrite` and `score` do with --check."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

import typer

from unbarb.cli.display import visible

if TYPE_CHECKING:
    from unbarb.jobs.checking import Checked
    from unbarb.rewriter import Rewriter

logger = logging.getLogger(__name__)

_NAMED = 20


def check_texts(rewriter: "Rewriter", batches: Iterable[list[str]]) -> NoReturn:
    from unbarb.jobs.checking import Checked
    from unbarb.jobs.job import Job, Worker

    worker = Worker(Job(rewriter, "score"))
    verdicts = (verdict for batch in batches for verdict in worker.verdicts(batch))
    conclude(Checked(f"text {n}", "", verdict) for n, verdict in enumerate(verdicts, 1))


def conclude(results: Iterable["Checked"]) -> NoReturn:
    """Name each toxic text's place, never its words, and exit. What was not read does not pass."""
    toxic, skipped = False, 0
    for place, column, (_, status, toxicity, flags), fault in results:
        if fault:
            if (skipped := skipped + 1) <= _NAMED:
                logger.warning("%s: skipped: %s.", place, visible(fault))
        elif status == "toxic":
            toxic, where = True, f" in {visible(' '.join(column.splitlines()))}" if column else ""
            why = ", ".join(flags) or "a listed word"
            print(f"{place}: toxic ({toxicity:.2f}){where}: {why}", flush=True)
        elif status == "unsupported":
            logger.warning("%s: not English, so left unchecked.", place)
        elif flags:
            logger.warning("%s: flagged, which fails no check: %s.", place, ", ".join(flags))
    if skipped:
        logger.error("Skipped, and so not checked: %s.", f"{skipped:,}")
    raise typer.Exit(1 if toxic else 2 if skipped else 0)
