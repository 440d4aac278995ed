import json
import re
import shutil
from pathlib import Path
from unittest.mock import MagicMock

import huggingface_hub
import pytest
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError

import unbarb
from unbarb import ModelError
from unbarb.evaluation.baselines import MASKED_LM
from unbarb.evaluation.panels import PANELS
from unbarb.runtime import hub
from unbarb.runtime.cache import prepared
from unbarb.runtime.pins import COMMITS
from unbarb.training import Recipe, train
from unbarb.training.recipe import _BASES

BART = "facebook/bart-base"
UNPINNED = {"s-nlp/roberta_toxicity_classifier:0", "cointegrated/roberta-large-cola-krishna2020:0"}


@pytest.fixture
def asked(bases, tmp_path, monkeypatch):
    """The revisions asked of a stand-in for the hub, on which every model is the tiny BART."""
    revisions = set()

    def download(name, revision, **_):
        revisions.add(revision)
        return shutil.copytree(bases["bart"], tmp_path / (revision or "newest"), dirs_exist_ok=True)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return revisions


def test_every_hub_model_that_the_project_names_is_pinned(pairs_file):
    package, root = Path(unbarb.__file__).parent, Path(__file__).parents[2]
    names = {MASKED_LM, *(name for panel in PANELS.values() for name in panel.values())}
    defaults = Recipe(pairs=pairs_file)
    names |= {defaults.base, defaults.fluency, *_BASES.values()}
    for path in [*root.glob("recipes/*.toml"), *package.glob("weights/*/adapter_config.json")]:
        key = r'(?:base|base_model_name_or_path|fluency|entailment)"? ?[=:] "(\w[\w-]*/[\w.-]+)"'
        names.update(re.findall(key, path.read_text(encoding="utf-8")))
    hub_names = {name for name in names if not Path(name).is_absolute()}
    assert {name for name in hub_names if not name.startswith("runs/")} - set(COMMITS) == UNPINNED


def test_an_adapter_records_its_bases_commit_and_is_run_on_it(asked, pairs_file, tmp_path):
    def trained(base, name):
        recipe = Recipe(objective="lm", base=str(base), pairs=pairs_file, max_steps=1)
        path = train(recipe, tmp_path / name) / hub.ADAPTER_CONFIG
        return path, json.loads(path.read_text())

    path, config = trained(BART, "first")
    assert (config["base_model_name_or_path"], config["revision"]) == (BART, COMMITS[BART])
    pinned = hub.weights_hash(path.parent)
    path.write_text(json.dumps(config | {"revision": None}))  # As released adapters are.
    prepared(path.parent, int8=True)
    assert asked == {COMMITS[BART]} and hub.weights_hash(path.parent) == pinned

    asked.clear()
    path.write_text(json.dumps(config | {"revision": "older"}))
    prepared(path.parent, int8=True)
    assert trained(path.parent, "second")[1]["revision"] == "older"
    assert asked == {"older"} and hub.weights_hash(path.parent) != pinned


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (GatedRepoError, "is gated"),
        (RepositoryNotFoundError, "nor a model on the hub"),
        (RevisionNotFoundError, "no revision 'v2'"),
    ],
)
def test_the_hubs_refusals_are_told_apart(monkeypatch, error, message):
    download = MagicMock(side_effect=[FileNotFoundError(), error("No.", response=MagicMock())])
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(ModelError, match=message):
        hub.locate("some/model", "v2")
