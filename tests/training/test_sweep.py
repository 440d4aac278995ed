import json
from pathlib import Path

import pytest
import tiny

from unbarb import InputError
from unbarb.corpora.splits import Splits
from unbarb.files.pairs import Example
from unbarb.sweep.held_out import held_out
from unbarb.sweep.plan import arm_name, load_plan
from unbarb.training.recipe import parse_recipe

RECIPES = Path(__file__).parents[2] / "recipes"


def arms(name):
    plan = load_plan(RECIPES / name)
    return [arm_name(recipe) for recipes in plan.methods.values() for recipe in recipes]


def test_lists_multiply_and_lm_has_no_alpha():
    assert arms("sweep-paradetox.toml") == [
        "lm-seed0",
        "ut-mean-alpha5-seed0",
        "count-mean-alpha0.5-seed0",
        "count-sum-alpha0.5-seed0",
    ]
    assert (len(arms("sweep-appdia.toml")), len(arms("sweep-paper.toml"))) == (11, 15)


def test_overrides_replace_the_data_and_win_over_arms():
    plan = load_plan(RECIPES / "sweep-paradetox.toml", {"alpha": 2, "pairs": "mine.csv"})
    recipes = [recipe for recipes in plan.methods.values() for recipe in recipes]
    assert {(r.alpha, r.dataset, r.pairs) for r in recipes} == {(2, None, Path("mine.csv"))}


def test_arms_may_not_differ_in_their_budget(tmp_path):
    (tmp_path / "sweep.toml").write_text('dataset = "appdia"\n[[arms]]\nepochs = 3')
    with pytest.raises(InputError, match="not in 'epochs'"):
        load_plan(tmp_path / "sweep.toml")


def test_own_pairs_are_halved_without_what_an_arm_could_not_score(bases):
    short = [Example(f"darn {word}", (word,), to="sam") for word in ("cat", "dog", "fish", "red")]
    splits = Splits([], [*short, Example("darn cat " * 100, ("cat",))], [])
    recipe = parse_recipe({"base": str(bases["bart"]), "pairs": "mine.csv"})
    validation, test = held_out(splits, recipe)
    assert len(validation) == len(test) == 2
    assert {(e.source, e.to) for e in validation + test} == {(e.source, None) for e in short}


def test_a_sweep_goes_on_from_its_score_files_and_picks_alpha_on_validation(
    run, bases, judges, tmp_path
):
    tiny.write_pairs(tmp_path / "pairs.csv", tiny.toy_pairs(120))
    (tmp_path / "sweep.toml").write_text(
        f'base = "{bases["bart"]}"\npairs = "pairs.csv"\nmax_steps = 2\n'
        'objective = ["lm", "count"]\nalpha = [0.5, 2]\nseed = [0, 1]'
    )
    output = tmp_path / "out"
    command = ["sweep", tmp_path / "sweep.toml", "--output", output]
    command += [f"--judge={role}={name}" for role, name in judges.items()]
    assert "have not been run yet" in run(*command, "--max-arms", 3).out

    # Make α = 2 the best on validation and the worst on the test set.
    path = output / "count-mean-alpha2-seed0.json"
    arm = json.loads(path.read_text())
    arm["validation"]["j"] = [2] * len(arm["validation"]["j"])
    arm["test"]["j"] = [-1] * len(arm["test"]["j"])
    path.write_text(json.dumps(arm))
    done = run(*command)
    assert done.err.count("Training ") == 2 and "count-mean − lm" in done.out
    assert sorted(path.name for path in output.glob("*seed1.json")) == [
        "count-mean-alpha2-seed1.json",
        "lm-seed1.json",
    ]
    assert (output / "alpha.png").exists() and "cat" not in path.read_text()
    assert "differs in max_steps" in run(*command, "--set", "max_steps=3").err
    with (tmp_path / "pairs.csv").open("a") as file:
        file.write("darn blue blue blue cat,blue blue blue cat\n")
    assert "differs in the data" in run(*command).err
