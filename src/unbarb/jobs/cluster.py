"""Spread a folder's files over Ray Data's actors. Needs the `ray` extra.

An actor does a whole file as a single process would. So if it dies, the one that Ray starts in
its place resumes from the file's journal, and no row can come out twice.
"""

import json
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from unbarb import telemetry
from unbarb.errors import InputError, UnbarbError, require_extra
from unbarb.jobs.folder import Outcome, Task, run_one
from unbarb.jobs.job import Job, Worker
from unbarb.jobs.summary import Summary
from unbarb.rewriter import Rewriter
from unbarb.runtime.cores import usable_cores

logger = logging.getLogger(__name__)

LOCAL = "local"


class _Actor:
    def __init__(self, job: Job) -> None:
        self._worker = Worker(job)

    def __call__(self, row: dict[str, Any]) -> dict[str, str]:
        index, *paths = json.loads(row["task"])
        try:
            outcome = run_one(self._worker, Task(*(path and Path(path) for path in paths)))
        except (UnbarbError, OSError) as error:
            return {"result": json.dumps({"error": str(error)})}
        return {"result": json.dumps({"index": index, "outcome": outcome}, default=vars)}


def run_on_ray(
    job: Job, files: Sequence[Task], address: str, workers: int | None
) -> Iterator[tuple[int, Outcome]]:
    """Each file's index and outcome, as it ends. A file that fails does not stop the others."""
    require_extra("ray", "--ray")
    ray = connect(address)
    try:
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        nodes = [int(n["Resources"].get("CPU", 0)) for n in ray.nodes() if n["Alive"]]
        hardware = job.rewriter.models.hardware
        workers, threads = divide(nodes, len(files), workers, hardware.threads)
        logger.info("Workers: %d. Threads for each: %d.", workers, threads)
        models = job.rewriter.models.on(replace(hardware, threads=threads))
        largest_first = sorted(enumerate(files), key=lambda pair: -pair[1].source.stat().st_size)
        items = [{"task": json.dumps([i, *task], default=str)} for i, task in largest_first]
        results = ray.data.from_items(items, override_num_blocks=len(items)).map(
            _Actor,
            fn_constructor_args=[replace(job, rewriter=Rewriter(models, job.rewriter.options))],
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
            num_cpus=min(threads, (sum(nodes) or workers * threads) / workers),
            num_gpus=int(hardware.device == "cuda"),
        )
        errors = []
        for batch in results.iter_batches(batch_size=None, prefetch_batches=0):
            for result in map(json.loads, batch["result"]):
                if "error" in result:
                    errors.append(result["error"])
                    logger.error("%s", result["error"])
                else:
                    summary, *rest = result["outcome"]
                    yield result["index"], Outcome(Summary.of(summary), *rest)
        if errors:
            raise InputError(f"{len(errors)} of {len(files)} files failed. The others are done.")
    finally:
        ray.shutdown()


def connect(address: str) -> Any:
    """The `ray` module, connected to a cluster or to a new local one."""
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # It logs errors on a healthy run.
    if address == LOCAL:  # Despite its name, this keeps Ray on the loopback address everywhere.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray
    import ray.data
    from ray._private.node import Node

    settings: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}
    # A cluster's workers do not inherit this process's environment.
    settings["runtime_env"] = {"env_vars": telemetry.SWITCHES}
    if address == LOCAL:
        settings |= {"num_cpus": usable_cores(), "object_store_memory": 100 << 20}
    # Ray's API server is not needed. It asks the cloud providers' metadata addresses where it is
    # running, even with the dashboard and usage statistics off, and no setting stops it.
    try:
        with patch.object(Node, "start_api_server"):
            ray.init(address, **settings)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"Cannot reach Ray at '{address}': {error}") from error
    return ray


def divide(
    nodes: Sequence[int], files: int, workers: int | None, threads: int | None
) -> tuple[int, int]:
    """Workers and the threads of each, for nodes of so many cores. One thread each is fastest."""
    cores = [count for count in nodes if count] or [1]
    workers = min(files, workers or max(sum(count // (threads or 1) for count in cores), 1))
    fitting = [n for n in range(1, max(cores) + 1) if sum(c // n for c in cores) >= workers]
    return workers, threads or max(fitting, default=1)
