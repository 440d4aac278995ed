"""One training run, from a recipe to a model folder."""

import json
import logging
import os
import shutil
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from transformers import set_seed

from unbarb.errors import InputError
from unbarb.runtime.hub import base_name, base_of, is_folder, locate
from unbarb.runtime.stored_int8 import shrink
from unbarb.training import resume
from unbarb.training.cae import CaeTask
from unbarb.training.classifier import ClassifierTask, load_labelled, with_three_labels
from unbarb.training.cpu import keep_freed_memory
from unbarb.training.curves import draw_curves
from unbarb.training.cycle import CycleTask
from unbarb.training.identity import hash_data, identify
from unbarb.training.paired import PairedTask
from unbarb.training.recipe import Recipe
from unbarb.training.tagger import TaggerTask
from unbarb.training.task import Task
from unbarb.training.trainer import TaskTrainer, run_arguments

logger = logging.getLogger(__name__)


def train(recipe: Recipe, output: str | os.PathLike[str]) -> Path:
    """Train into the folder `output`. A run that was stopped there goes on where it left off."""
    output = Path(output)
    args = run_arguments(recipe, output / resume.CHECKPOINTS)
    keep_freed_memory()
    set_seed(recipe.seed)
    with args.main_process_first():
        first_version = resume.first_data_version(output)
        task = _first_version_task(recipe) if first_version == 1 else make_task(recipe)
        if not task.train:
            raise InputError("No examples are left to train on. Lower validation_share.")
        identity = identify(recipe, hash_data(task.data)) | {"first_data_version": first_version}
        finished = resume.is_finished(output, identity)
        if args.should_save and not finished:
            resume.begin(output, identity)
        if not finished:
            task.start(output / resume.CHECKPOINTS)
    if finished:
        logger.info("%s already holds this run, finished.", output)
        return output

    checkpoint = resume.last_checkpoint(output)
    if checkpoint:
        logger.info("Resuming from %s.", checkpoint)
    trainer = TaskTrainer(task, recipe, args)
    trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        _save(task, recipe, trainer, identity, output)
        shutil.rmtree(output / resume.CHECKPOINTS)
    trainer.accelerator.wait_for_everyone()
    return output


def make_task(recipe: Recipe) -> Task:
    cae = CycleTask if recipe.cycle == "whole" else CaeTask
    tasks = {"classifier": ClassifierTask, "cae": cae, "tagger": TaggerTask}
    return tasks.get(recipe.objective, PairedTask)(recipe)


def _first_version_task(recipe: Recipe) -> Task:
    """A task whose model fits the checkpoints of a run that began on data version 1."""
    if (recipe.objective, recipe.dataset) == ("classifier", "detector"):
        return ClassifierTask(recipe, with_three_labels(load_labelled(recipe)))
    return make_task(recipe)


def _save(
    task: Task, recipe: Recipe, trainer: TaskTrainer, identity: dict[str, Any], output: Path
) -> None:
    model, state = trainer.accelerator.unwrap_model(task.model, False), trainer.state
    if not all(weight.isfinite().all() for weight in model.parameters()):
        raise InputError("Training diverged. Lower learning_rate, and choose a new --output.")
    metadata = task.describe()
    if recipe.save_fp16:
        model.half()
    if recipe.lora_rank:
        folder, config = locate(recipe.base), model.peft_config["default"]
        base = base_name(folder) or recipe.base
        if is_folder(base):
            config.base_model_name_or_path = str(Path(base).expanduser().resolve())
        else:  # A download's folder is named after its commit.
            config.base_model_name_or_path, config.revision = base, base_of(folder).name
        model.save_pretrained(output, save_embedding_layers=False)
        (output / "README.md").unlink(missing_ok=True)  # PEFT's unfilled template
    else:
        model.save_pretrained(output)
        task.tokenizer.save_pretrained(output)
        if recipe.save_int8:
            shrink(output / "model.safetensors")
            task.tokenizer.backend_tokenizer.save(str(output / "tokenizer.json"), pretty=False)
    (output / "history.json").write_text(json.dumps(state.log_history, indent=1) + "\n")
    draw_curves(state.log_history, output / "curves.png")
    best = state.best_global_step if trainer.args.load_best_model_at_end else None
    provenance = {
        **identity,
        **metadata.provenance,
        "steps": state.global_step,
        "saved_step": best or state.global_step,
        "processes": trainer.args.world_size,
        "versions": {name: version(name) for name in ("unbarb", "torch", "transformers", "peft")},
    }
    replace(metadata, provenance=provenance).write(output)  # Last: it marks the run as finished.
