"""Train and score every arm that has no file of scores yet."""

import logging
import os
from collections.abc import Mapping
from itertools import chain, product
from pathlib import Path
from typing import Any

from unbarb.errors import InputError
from unbarb.evaluation import Panel, evaluate, load_panel
from unbarb.evaluation.scoring import conditions, sign
from unbarb.evaluation.systems import from_model
from unbarb.runtime.cache import forget
from unbarb.runtime.convert import require_runnable
from unbarb.runtime.engine import Hardware
from unbarb.runtime.metadata import Metadata
from unbarb.sweep.arms import Arm, split_record
from unbarb.sweep.held_out import held_out
from unbarb.sweep.plan import arm_name, load_plan
from unbarb.sweep.summary import write_summary
from unbarb.training import Recipe, train
from unbarb.training.identity import hash_data, identify
from unbarb.training.paired import load_splits, texts_of
from unbarb.training.resume import differences

logger = logging.getLogger(__name__)


def run_sweep(
    recipe: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overrides: Mapping[str, Any] | None = None,
    panel: Panel | None = None,
    max_arms: int | None = None,
) -> bool:
    """Choose each method's α with the first seed, then run the other seeds at that α.

    Stops after `max_arms` new arms. Returns whether the sweep is complete.
    """
    plan, output = load_plan(Path(recipe), overrides), Path(output)
    first = next(iter(plan.methods.values()))[0]
    require_runnable(first.base)
    runner = _Runner(output, first, panel or load_panel(), max_arms)
    # Any stale file is named before hours are spent.
    for arm, seed in product(chain(*plan.methods.values()), plan.seeds):
        runner.stored(arm.model_copy(update={"seed": seed}))
    tried = {name: runner.arms(recipes) for name, recipes in plan.methods.items()}
    chosen = {}
    for name, recipes in plan.methods.items():
        if len(tried[name]) == len(recipes):
            best, _ = max(zip(recipes, tried[name], strict=True), key=lambda r: r[1].validation_j)
            chosen[name] = runner.arms([best.model_copy(update={"seed": s}) for s in plan.seeds])
    write_summary(tried, chosen, output, complete=runner.complete)
    return runner.complete


class _Runner:
    def __init__(self, output: Path, shared: Recipe, panel: Panel, budget: int | None) -> None:
        splits = load_splits(shared)
        self.output, self.panel, self.budget = output, panel, budget
        self.splits, self.data_hash = held_out(splits, shared), hash_data(texts_of(splits))
        self.complete = True
        if not (output / "models").exists():
            (output / "models").mkdir(parents=True)
            (output / "models/.gitignore").write_text("*\n")

    def arms(self, recipes: list[Recipe]) -> list[Arm]:
        """Those that are finished, or that the budget lets us finish."""
        found = []
        for recipe in recipes:
            path = self.output / f"{arm_name(recipe)}.json"
            if not path.exists() and self.budget != 0:
                self._run(recipe).write(path)
                self.budget = self.budget and self.budget - 1
            if arm := self.stored(recipe):
                found.append(arm)
            else:
                self.complete = False
        return found

    def _run(self, recipe: Recipe) -> Arm:
        logger.info("Training %s.", arm_name(recipe))
        folder = train(recipe, self.output / "models" / arm_name(recipe))
        records = []
        for examples in self.splits:
            system = from_model(str(folder), examples, Hardware())
            [result] = evaluate(examples, [system], self.panel, perplexity=False)
            records.append(split_record(result))
        forget(folder, int8=True)
        return Arm(Metadata.read(folder).provenance, *records)

    def stored(self, recipe: Recipe) -> Arm | None:
        if not (path := self.output / f"{arm_name(recipe)}.json").exists():
            return None
        arm = Arm.read(path)
        changed = differences(arm.provenance, identify(recipe, self.data_hash))
        for record, examples in zip((arm.validation, arm.test), self.splits, strict=True):
            before = conditions(record["signature"])
            now = conditions(sign(examples, self.panel, ["sta", "sim", "fl"]))
            changed += [name for name in now if before.get(name) != now[name]]
        if changed:
            raise InputError(
                f"{path} differs in {', '.join(dict.fromkeys(changed))}, so it cannot be "
                "compared. Delete it, or choose another --output."
            )
        return arm
