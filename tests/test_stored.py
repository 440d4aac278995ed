"""Files as each released format wrote them. Add to `stored/`, and never change what is there."""

import shutil
from pathlib import Path

import pytest

from unbarb.files.ratings import read_sheets
from unbarb.runtime.metadata import Metadata
from unbarb.sweep.arms import Arm
from unbarb.sweep.summary import write_summary
from unbarb.training import load_recipe, resume
from unbarb.training.identity import hash_data, identify
from unbarb.training.paired import load_splits, texts_of
from unbarb.write.transfer import Transfer


@pytest.fixture(params=["1"])
def stored(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored") / request.param, tmp_path / "stored")


def test_a_models_settings_open_whole(stored):
    metadata = Metadata.read(stored / "model")
    assert (metadata.lowercase, metadata.short_list) == (True, [2, 7])
    assert (metadata.labels, metadata.multi_label) == (["toxic"], True)
    assert (metadata.calibration, metadata.provenance) == ([[1.5, -0.5]], {"steps": 3})
    transfer = Transfer.from_dict(metadata.transfer)
    assert transfer.codes[transfer.index("toxic")] == [9]
    assert (transfer.mask, transfer.guidance, transfer.bottleneck) == (4, 0.5, False)
    assert list(transfer.markers.find("a darn cat", transfer.index("civil"))) == [(2, 6)]


def test_a_recipe_still_means_the_run_that_it_began(stored):
    recipe = load_recipe(stored / "recipe.toml")
    identity = identify(recipe, hash_data(texts_of(load_splits(recipe))))
    assert resume.is_finished(stored / "run", identity) is False  # Another run would be refused.


def test_an_arm_is_summed_up(stored):
    arms = {"count-mean": [Arm.read(stored / "arm.json")]}
    write_summary(arms, arms, stored, complete=True)
    assert "| count-mean | 0.5 | 50.0 |" in (stored / "results.md").read_text(encoding="utf-8")


def test_a_finished_file_is_not_done_again(stored, run):
    result = run("rewrite", "--input", stored / "job/in", "--output", stored / "job/out")
    assert "1 were finished before" in result.err and "1 rewritten, 1 clean" in result.err


def test_a_stopped_file_goes_on(stored, run):
    output = stored / "job/stopped/a.txt"
    assert run("rewrite", "--input", stored / "job/in/a.txt", "--output", output).code == 0
    assert output.read_text(encoding="utf-8") == "Please fix the door.\nHello.\n"


def test_ratings_find_their_systems(stored):
    means = read_sheets(stored / "sheet.key.json", [stored / "sheet.csv"]).means
    assert (means["one"]["civility"], means["two"]["civility"]) == (5, 4)
