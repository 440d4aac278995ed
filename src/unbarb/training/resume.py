"""Decide whether an output folder holds a run that can go on."""

import json
import shutil
from pathlib import Path
from typing import Any

from unbarb.errors import InputError, ModelError
from unbarb.runtime.metadata import FILE_NAME, Metadata, read_json

CHECKPOINTS = "checkpoints"
_RUN = "run.json"
_FORMAT_VERSION = 1


def is_finished(output: Path, identity: dict[str, Any]) -> bool:
    """Whether this very run has ended in `output`. Refuses a folder that holds anything else."""
    started = output / CHECKPOINTS / _RUN
    if (output / FILE_NAME).exists():
        _require_same(output, Metadata.read(output).provenance, identity)
        return True
    if started.exists():
        _require_same(output, read_json(started), identity)
    elif output.is_file() or any(path.name != CHECKPOINTS for path in output.glob("*")):
        raise InputError(f"{output} is not an empty folder. Choose another --output.")
    return False


def begin(output: Path, identity: dict[str, Any]) -> None:
    """Record what the run is, and clear away any checkpoint that a kill cut short."""
    folder = output / CHECKPOINTS
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{_RUN}.partial"
    partial.write_text(json.dumps({"format_version": _FORMAT_VERSION, **identity}))
    partial.replace(folder / _RUN)
    for checkpoint in folder.glob("checkpoint-*"):
        try:
            read_json(checkpoint / "trainer_state.json")  # The Trainer writes this last.
        except ModelError:
            shutil.rmtree(checkpoint)


def last_checkpoint(output: Path) -> Path | None:
    checkpoints = (output / CHECKPOINTS).glob("checkpoint-*")
    return max(checkpoints, key=lambda path: int(path.name.split("-")[1]), default=None)


def changed_settings(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    """Files count by their content, and a setting that `before` predates is no change."""
    ignored = ("device", "pairs", "corpus", "labelled", "validation")
    return [key for key in before if key not in ignored and before[key] != now.get(key)]


def _require_same(output: Path, stored: dict[str, Any], identity: dict[str, Any]) -> None:
    changed = changed_settings(stored.get("recipe", {}), identity["recipe"])
    if not changed and stored.get("data_hash") != identity["data_hash"]:
        changed = ["the data"]
    if changed:
        raise InputError(
            f"{output} holds a run that differs in {', '.join(changed)}. "
            "Choose another --output, or delete that folder."
        )
