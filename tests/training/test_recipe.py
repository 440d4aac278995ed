from pathlib import Path

import pytest

from unbarb import InputError
from unbarb.paths import CRITIC, DETECTOR, GENERATOR, JUDGE, TAGGER
from unbarb.runtime.metadata import Metadata
from unbarb.training import load_recipe
from unbarb.training.recipe import MODEL_KEYS

RECIPES = Path(__file__).parents[2] / "recipes"


def write(tmp_path, text):
    (tmp_path / "recipe.toml").write_text(text, encoding="utf-8")
    return tmp_path / "recipe.toml"


def test_overrides_win_and_files_are_relative_to_the_recipe(tmp_path):
    path = write(tmp_path, '\ufeffpairs = "my.csv"\r\nalpha = 2\r\nseed = 4')
    recipe = load_recipe(path, {"alpha": 3})
    assert (recipe.pairs, recipe.alpha, recipe.seed) == (tmp_path / "my.csv", 3, 4)


def test_the_shipped_generator_is_trained_further_at_its_own_rank(tmp_path):
    (tmp_path / "default").mkdir()  # Such a folder is named as ./default.
    recipe = load_recipe(str(write(tmp_path, 'pairs = "my.csv"\nbase = "default"')))
    assert (recipe.base, recipe.lora_rank) == (str(GENERATOR), 32)


def test_other_data_replaces_the_recipes(tmp_path):
    recipe = load_recipe(write(tmp_path, 'dataset = "paradetox"'), {"pairs": "my.csv"})
    assert (recipe.dataset, recipe.pairs) == (None, Path("my.csv"))
    assert load_recipe(RECIPES / "cae-paper.toml", {"labelled": "my.csv"}).dataset is None
    assert load_recipe(RECIPES / "judge.toml", {"labelled": "my.csv"}).dataset == "judge"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('dataset = "appdia"\nalhpa = 1', r"unknown key 'alhpa' \(did you mean 'alpha'"),
        ('dataset = "appdia"\nalpha = -1', "'alpha'"),
        ('dataset = "appdia"\nobjective = "dpo"', "'objective'"),
        ("alpha = 1", "one of --dataset and --pairs"),
        ("alpha = ", "not valid TOML"),
    ],
)
def test_a_bad_recipe_names_its_fault(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_recipe(write(tmp_path, text))


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("writer-4", GENERATOR),
        ("tagger-4", TAGGER),
        ("detector-5", DETECTOR),
        ("critic-4", CRITIC),
        ("judge", JUDGE),
    ],
)
def test_each_shipped_model_was_made_by_its_recipe(name, folder):
    recipe = load_recipe(RECIPES / f"{name}.toml").model_dump()
    recipe |= {key: recipe[key].split("runs/")[-1] for key in MODEL_KEYS if recipe[key]}
    used = Metadata.read(folder).provenance["recipe"]
    assert {key for key in used if used[key] != recipe[key]} <= {"labelled"}
