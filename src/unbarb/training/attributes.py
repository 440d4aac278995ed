"""The texts of each attribute that a recipe names."""

from collections import defaultdict

from unbarb.corpora.splits import Corpora, split_corpora
from unbarb.corpora.unpaired import load_unpaired
from unbarb.errors import InputError
from unbarb.files.labelled import Poles, read_attributes, read_corpora
from unbarb.read import read
from unbarb.training.recipe import Recipe


def load_attributes(recipe: Recipe) -> Corpora:
    texts: dict[str, list[str]] = defaultdict(list)
    if recipe.dataset:
        return load_unpaired(recipe.dataset, recipe.validation_share)
    if recipe.labelled:
        poles = Poles(recipe.low, recipe.high, recipe.low_name, recipe.high_name)
        table = read_attributes(recipe.labelled, recipe.text_column, recipe.label_column, poles)
        for name, text in table:
            texts[name] += [" ".join(text[s.start : s.end].split()) for s in read(text, "none")]
    else:
        for example in read_corpora(recipe.corpus).examples:
            texts[next(iter(example.labels))].append(example.text)
    if len(texts) < 2:
        raise InputError(
            f"'cae' needs texts of two or more attributes, and found only: {', '.join(texts)}."
        )
    corpora = split_corpora(texts, recipe.validation_share)
    if empty := [name for name, kept in corpora.train.items() if not kept]:
        raise InputError(f"No text of '{empty[0]}' is left to train on. Lower validation_share.")
    return corpora
