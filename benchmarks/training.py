"""Time COUNT's training steps, optimiser included, with the shipped recipe.

python benchmarks/training.py [STEPS]
"""

import sys
import tempfile
import time
from pathlib import Path

from machine import describe_machine
from transformers import TrainerCallback

from unbarb.pretrained import quieten
from unbarb.training import load_recipe
from unbarb.training.cpu import keep_freed_memory
from unbarb.training.paired import PairedTask
from unbarb.training.trainer import TaskTrainer, run_arguments

WARM_UP = 3
STEPS = int(sys.argv[1]) if sys.argv[1:] else 30


class CountingTask(PairedTask):
    def losses(self, model, batch):
        pairs.append(len(batch["labels"]) - len(batch["input_ids"]))
        return super().losses(model, batch)


class Clock(TrainerCallback):
    def on_step_end(self, *_, **__):
        ends.append(time.perf_counter())


quieten()
keep_freed_memory()
print(describe_machine("torch", "transformers", "peft"))
variants = {"every reference": {}, "one reference a source": {"references": 1, "batch_size": 16}}
for name, changes in variants.items():
    pairs, ends = [], []
    settings = {"max_steps": WARM_UP + STEPS, "validation_share": 0, **changes}
    recipe = load_recipe(Path(__file__).parents[1] / "recipes/count-paradetox.toml", settings)
    with tempfile.TemporaryDirectory() as folder:
        trainer = TaskTrainer(CountingTask(recipe), recipe, run_arguments(recipe, Path(folder)))
        trainer.add_callback(Clock)
        trainer.train()
    print(f"{name}: {sum(pairs[WARM_UP:]) / (ends[-1] - ends[WARM_UP - 1]):.1f} pairs/s")
