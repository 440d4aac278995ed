import tiny

import unbarb
from unbarb.runtime.metadata import Metadata
from unbarb.training import load_recipe, train

RUDE = ["Who moved my damn chair?", "The damn bus is late.", "Fix the damn door.", "Lovely day."]


def test_a_tagger_learns_its_pairs_and_their_phrases(bases, pairs_file, tmp_path):
    settings = {"objective": "tagger", "pairs": pairs_file, "base": str(bases["bert"])}
    recipe = load_recipe(None, settings | {"max_steps": 250, "learning_rate": 3e-3, "patience": 0})
    sources, references = zip(*tiny.toy_pairs(1520)[1500:], strict=True)
    outputs = unbarb.Rewriter.load(train(recipe, tmp_path / "run")).generate(sources)
    assert sum(map(str.__eq__, outputs, references)) >= 18


def test_a_large_model_is_distilled_from_texts_alone(tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(RUDE))
    settings = {"objective": "tagger", "teacher": "large", "unlabelled": tmp_path / "texts.txt"}
    folder = train(
        load_recipe(None, settings | {"max_steps": 1, "validation_share": 0}), tmp_path / "run"
    )
    assert Metadata.read(folder).provenance["training_sources"] == 3
    assert unbarb.Rewriter.load(folder).rewrite("Fix the damn tap.").text == "Fix the tap."
