"""Run a job on a folder or a glob, here or on Ray, and sum it up."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from unbarb.jobs.folder import Outcome, forget, plan, run_one
from unbarb.jobs.job import Job, Worker
from unbarb.jobs.progress import Progress
from unbarb.jobs.selected import for_files
from unbarb.jobs.summary import Summary

logger = logging.getLogger(__name__)


def run_many(
    job: Job, source: Path, output: Path, dropped: Path | None, ray: str | None, workers: int | None
) -> tuple[dict[str, Summary], Summary]:
    """Each file's counts by its name, and a summary of them all."""
    tasks = plan(source, output, dropped)
    if job.restart:
        forget(tasks)
    job = for_files(replace(job, restart=False), (task.source for task in tasks))
    outcomes: Iterable[tuple[int, Outcome]]
    if ray:
        from unbarb.jobs.cluster import run_on_ray

        outcomes = run_on_ray(job, tasks, ray, workers)
    else:
        worker = Worker(job)
        outcomes = enumerate(run_one(worker, task) for task in tasks)
    files, whole, skipped, lacking = {}, Summary(), 0, 0
    with Progress("In all", "files", len(tasks)) as progress:
        for task, outcome in zip(tasks, _in_order(outcomes, progress), strict=True):
            name, summary = task.output.relative_to(output.resolve()).as_posix(), outcome.summary
            whole.merge(summary, name)
            files[name] = Summary(counts=summary.counts, dropped=summary.dropped)
            skipped, lacking = skipped + outcome.skipped, lacking + outcome.lacking
    logger.info("%d files, of which %d were finished before.", len(tasks), skipped)
    if lacking:
        logger.warning(
            "%d files were finished without --report, so it lacks their edits. For those, add "
            "--restart.",
            lacking,
        )
    return files, whole


def _in_order(outcomes: Iterable[tuple[int, Outcome]], progress: Progress) -> Iterator[Outcome]:
    """So that the summary is the same whichever file ends first."""
    early, given = {}, 0
    for index, outcome in outcomes:
        early[index] = outcome
        progress.advance(1)
        while given in early:
            yield early.pop(given)
            given += 1
