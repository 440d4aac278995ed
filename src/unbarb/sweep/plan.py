"""Read a recipe with lists as the methods that it compares."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from unbarb.errors import InputError
from unbarb.training.recipe import Recipe, overridden, parse_recipe, read_settings

_VARIED = ("objective", "normalise", "alpha")


@dataclass(frozen=True)
class Plan:
    """For each method, such as "count-mean", one recipe for each α, all with the first seed."""

    methods: dict[str, list[Recipe]]
    seeds: list[int]


def method_name(recipe: Recipe) -> str:
    return "lm" if recipe.objective == "lm" else f"{recipe.objective}-{recipe.normalise}"


def arm_name(recipe: Recipe) -> str:
    alpha = "" if recipe.objective == "lm" else f"-alpha{recipe.alpha:g}"
    return f"{method_name(recipe)}{alpha}-seed{recipe.seed}"


def load_plan(path: Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    # No early stopping by default, so that every arm takes the same steps.
    overrides = overrides or {}
    shared = overridden({"patience": 0, **read_settings(path)}, overrides)
    groups, seeds = shared.pop("arms", [{}]), _listed(shared.pop("seed", 0), "seed")
    if not isinstance(groups, list) or not groups or not all(isinstance(g, dict) for g in groups):
        raise InputError("Write each group of arms under [[arms]].")
    arms: dict[str, Recipe] = {}
    for group in groups:
        if others := set(group) - set(_VARIED):
            raise InputError(f"Arms differ only in {', '.join(_VARIED)}, not in '{min(others)}'.")
        settings = shared | {key: value for key, value in group.items() if key not in overrides}
        lists = {key: _listed(settings[key], key) for key in _VARIED if key in settings}
        for values in product(*lists.values()):
            chosen = settings | dict(zip(lists, values, strict=True))
            recipe, *_ = (parse_recipe(chosen | {"seed": seed}) for seed in seeds)
            if recipe.objective in ("cae", "classifier"):
                raise InputError("A sweep compares lm, ut and count.")
            arms.setdefault(arm_name(recipe), recipe)
    methods: dict[str, list[Recipe]] = {}
    for recipe in arms.values():
        methods.setdefault(method_name(recipe), []).append(recipe)
    return Plan(methods, list(dict.fromkeys(map(int, seeds))))


def _listed(value: Any, key: str) -> list[Any]:
    if value == []:
        raise InputError(f"The list '{key}' is empty.")
    return value if isinstance(value, list) else [value]
