"""Decide whether an output folder holds a run that can go on."""

import json
import shutil
from pathlib import Path
from typing import Any

from unbarb.errors import InputError, ModelError
from unbarb.files.atomic import beside, replacing
from unbarb.runtime.metadata import FILE_NAME, Metadata, read_json
from unbarb.training.recipe import MODEL_KEYS, Recipe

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
        stored = read_json(started)
        if stored.get("format_version") != _FORMAT_VERSION:
            raise InputError(f"{output} holds a run that a later unbarb began. Upgrade unbarb.")
        _require_same(output, stored, identity)
    elif output.is_file() or {*output.rglob("*")} - {started.parent, beside(started, "partial")}:
        raise InputError(f"{output} is not an empty folder. Choose another --output.")
    return False


def begin(output: Path, identity: dict[str, Any]) -> None:
    """Record what the run is, and clear away any checkpoint that a kill cut short."""
    folder = output / CHECKPOINTS
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / _RUN) as file:
        file.write(json.dumps({"format_version": _FORMAT_VERSION, **identity}).encode())
    for checkpoint in folder.glob("checkpoint-*"):
        try:
            read_json(checkpoint / "trainer_state.json")  # The Trainer writes this last.
        except ModelError:
            shutil.rmtree(checkpoint)


def last_checkpoint(output: Path) -> Path | None:
    checkpoints = (output / CHECKPOINTS).glob("checkpoint-*")
    return max(checkpoints, key=lambda path: int(path.name.split("-")[1]), default=None)


def differences(stored: dict[str, Any], identity: dict[str, Any]) -> list[str]:
    """What a stored run was made with that `identity` is not. Files count by their content."""
    before, now = stored.get("recipe", {}), identity["recipe"]
    ignored = {"device", "pairs", "corpus", "labelled", "validation"}
    if now["objective"] not in ("ut", "count"):
        ignored |= {"alpha", "normalise"}
    # A run from before a setting existed had that setting's default.
    settings = [
        key
        for key, field in Recipe.model_fields.items()
        if key not in ignored and before.get(key, field.default) != now[key]
    ]
    contents = {"data_hash": "the data"}
    contents |= {f"{key}_hash": f"the {key} model's weights" for key in MODEL_KEYS}
    return settings or [contents[key] for key in contents if stored.get(key) != identity.get(key)]


def _require_same(output: Path, stored: dict[str, Any], identity: dict[str, Any]) -> None:
    if changed := differences(stored, identity):
        raise InputError(
            f"{output} holds a run that differs in {', '.join(changed)}. "
            "Choose another --output, or delete that folder."
        )
