"""Decide whether an output folder holds a run that can go on."""

import json
import logging
import shutil
from pathlib import Path
from typing import Any

from unbarb.errors import InputError, ModelError
from unbarb.files.atomic import beside, replacing
from unbarb.paths import GENERATOR
from unbarb.runtime.metadata import FILE_NAME, Metadata, read_json
from unbarb.training.identity import DATA_VERSION
from unbarb.training.recipe import MODEL_KEYS, Recipe

logger = logging.getLogger(__name__)

CHECKPOINTS = "checkpoints"
_RUN = "run.json"
_STATE = "trainer_state.json"  # The Trainer writes this last.
_FORMAT_VERSION = 1
_SHIPPED_BASE = "the base model's weights"
# `weights_hash` of each generator that an earlier release shipped.
_RELEASED_GENERATORS = ("1db6c76cb717",)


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


def first_data_version(output: Path) -> int:
    """The version of the project's data that the run in `output` began on, or will begin on."""
    if (output / FILE_NAME).exists():
        stored = Metadata.read(output).provenance
    elif (started := output / CHECKPOINTS / _RUN).exists():
        stored = read_json(started)
    else:
        return DATA_VERSION
    return int(stored.get("first_data_version", stored.get("data_version", 1)))


def begin(output: Path, identity: dict[str, Any]) -> None:
    """Record what the run is, and clear away any checkpoint that a kill cut short."""
    folder = output / CHECKPOINTS
    folder.mkdir(parents=True, exist_ok=True)
    started = folder / _RUN
    new_data = started.exists() and read_json(started).get("data_hash") != identity["data_hash"]
    for checkpoint in folder.glob("checkpoint-*"):
        try:
            state = read_json(checkpoint / _STATE)
        except ModelError:
            shutil.rmtree(checkpoint)
            continue
        if new_data:  # Losses on other validation texts cannot be compared with those to come.
            best = ("best_metric", "best_global_step", "best_model_checkpoint")
            _write(checkpoint / _STATE, state | dict.fromkeys(best))
    _write(started, {"format_version": _FORMAT_VERSION, **identity})


def last_checkpoint(output: Path) -> Path | None:
    checkpoints = (output / CHECKPOINTS).glob("checkpoint-*")
    return max(checkpoints, key=lambda path: int(path.name.split("-")[1]), default=None)


def differences(stored: dict[str, Any], identity: dict[str, Any]) -> list[str]:
    """What a stored run was made with that `identity` is not. Files count by their content."""
    before, now = stored.get("recipe", {}), identity["recipe"]
    ignored = {"device", "pairs", "corpus", "labelled", "unlabelled", "validation"}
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
    changed = differences(stored, identity)
    if _SHIPPED_BASE in changed and _began_from_shipped(stored, identity["recipe"]):
        changed.remove(_SHIPPED_BASE)
        logger.warning("%s holds a run from an earlier shipped generator, and keeps to it.", output)
    if changed == ["the data"] and _project_changed_data(stored, identity["recipe"]):
        logger.warning(
            "%s holds a run whose texts this version of unbarb prepares differently. "
            "What it has learnt is kept, and any steps that are left use the new texts.",
            output,
        )
    elif changed:
        raise InputError(
            f"{output} holds a run that differs in {', '.join(changed)}. "
            "Choose another --output, or delete that folder."
        )


def _project_changed_data(stored: dict[str, Any], recipe: dict[str, Any]) -> bool:
    """Whether the same recipe and files gave other texts when the stored run was made."""
    same_files = all(stored["recipe"].get(key) == recipe[key] for key in ("labelled", "validation"))
    split_anew = recipe["objective"] == "cae" and recipe["labelled"] is not None
    changed = split_anew or recipe["dataset"] in ("detector", "generator")
    return "data_version" not in stored and same_files and changed


def _began_from_shipped(stored: dict[str, Any], recipe: dict[str, Any]) -> bool:
    """A checkpoint holds all that a run took from the shipped generator, so it can go on."""
    now = recipe["base"] == GENERATOR.name
    return now and stored["base_hash"] in _RELEASED_GENERATORS


def _write(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content).encode())
