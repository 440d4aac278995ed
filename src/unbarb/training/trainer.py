"""The Transformers Trainer, set up from a recipe and driven by a task."""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from transformers import EarlyStoppingCallback, ProgressCallback, Trainer, TrainingArguments

from unbarb.pretrained import torch_device
from unbarb.training.cpu import has_bf16
from unbarb.training.recipe import Recipe
from unbarb.training.sampler import LikeSizeSampler
from unbarb.training.task import Item, Task


class RunArguments(TrainingArguments):
    @property
    def n_gpu(self) -> int:
        """One GPU a process: DataParallel would part a batch's targets from their sources."""
        return min(int(super().n_gpu), 1)


class _ProgressBar(ProgressCallback):
    """Shows losses on the bar; the stock callback prints them to standard output."""

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if self.training_bar is not None:
            latest = {k: v for entry in state.log_history for k, v in entry.items()}
            self.training_bar.set_postfix(
                {name: f"{latest[name]:.3f}" for name in ("loss", "eval_loss") if name in latest}
            )


def run_arguments(recipe: Recipe, checkpoints: Path) -> RunArguments:
    cuda = torch_device(recipe.device) == "cuda"
    return RunArguments(
        output_dir=str(checkpoints),
        use_cpu=not cuda,
        bf16=torch.cuda.is_bf16_supported(including_emulation=False)
        if cuda
        else recipe.bf16 and has_bf16(),
        seed=recipe.seed,
        per_device_train_batch_size=recipe.batch_size,
        per_device_eval_batch_size=recipe.batch_size,
        num_train_epochs=recipe.epochs,
        max_steps=recipe.max_steps or -1,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type=recipe.schedule.replace("constant", "constant_with_warmup"),
        warmup_steps=recipe.warmup,
        weight_decay=recipe.weight_decay,
        logging_steps=min(10, recipe.max_steps or 10),
        logging_first_step=True,
        logging_nan_inf_filter=False,
        eval_strategy="steps",
        eval_steps=recipe.eval_steps,
        save_steps=recipe.eval_steps,
        save_total_limit=2,
        load_best_model_at_end=recipe.patience > 0,
        restore_callback_states_from_checkpoint=True,
        prediction_loss_only=True,
        remove_unused_columns=False,
        label_names=["labels"],
        dataloader_pin_memory=cuda,
        ddp_find_unused_parameters=recipe.bottleneck,
        disable_tqdm=False,
        report_to="none",
    )


class TaskTrainer(Trainer):
    def __init__(self, task: Task, recipe: Recipe, args: RunArguments) -> None:
        validation = random.Random(0).sample(
            list(task.validation), min(recipe.eval_examples, len(task.validation))
        )
        if not validation:
            args.eval_strategy, args.load_best_model_at_end = "no", False
        if args.bf16 and args.use_cpu:  # The fused attention's bf16 products are slow there.
            task.model.set_attn_implementation("eager")
        early_stopping = [EarlyStoppingCallback(recipe.patience)]
        super().__init__(
            model=task.model,
            args=args,
            data_collator=task.collate,
            train_dataset=task.train,
            eval_dataset=sorted(validation, key=lambda item: (item.group, item.size)) or None,
            callbacks=early_stopping if args.load_best_model_at_end else [],
        )
        self.remove_callback(ProgressCallback)
        self.add_callback(_ProgressBar)
        # Each process's loss is already a mean, which the Trainer must not scale again.
        self.model_accepts_loss_kwargs = False
        self.task = task
        self._figures: dict[str, list[float]] = defaultdict(list)

    def get_train_dataloader(self) -> Any:
        size = self.args.per_device_train_batch_size
        loader: DataLoader[Item] = DataLoader(
            self.train_dataset,
            batch_size=size,
            sampler=LikeSizeSampler(self.task.train, size, self.args.seed),
            collate_fn=self.task.collate,
            pin_memory=self.args.dataloader_pin_memory,
        )
        return self.accelerator.prepare(loader)

    def compute_loss(
        self, model: nn.Module, inputs: dict[str, Tensor], return_outputs: bool = False, **_: Any
    ) -> Any:
        self.task.progress = self.state.global_step / self.state.max_steps
        with self.accelerator.autocast():
            figures = self.task.losses(model, inputs)
        loss = figures.pop("loss")
        for name, value in figures.items():
            self._figures[name if model.training else f"eval_{name}"].append(value.item())
        return (loss, {}) if return_outputs else loss

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        evaluating = "eval_loss" in logs
        for name in [n for n in self._figures if n.startswith("eval_") == evaluating]:
            logs[name] = fmean(self._figures.pop(name))
        if evaluating and self.args.should_log:
            self.task.review(logs)
        super().log(logs, start_time)
