"""The examples that choose α, and those that test it."""

import logging
from dataclasses import replace

from unbarb.corpora.splits import Splits, hash_fraction
from unbarb.errors import InputError
from unbarb.files.pairs import Example
from unbarb.pretrained import load_tokenizer
from unbarb.runtime.hub import locate
from unbarb.training.recipe import Recipe

logger = logging.getLogger(__name__)


def held_out(splits: Splits, recipe: Recipe) -> tuple[list[Example], list[Example]]:
    """Validation and test examples. Users' own held-out pairs are halved to give both."""
    validation, test = _usable(splits.validation, recipe), splits.test
    if not test:
        ordered = sorted(validation, key=lambda example: hash_fraction(example.source))
        validation, test = ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]
        if recipe.patience:
            logger.warning("With patience, early stopping also sees the pairs that test the arms.")
    if not validation:
        raise InputError("A sweep needs held-out pairs. Raise validation_share.")
    return validation, test


def _usable(examples: list[Example], recipe: Recipe) -> list[Example]:
    """Those short enough to train on, without the attribute that only a CAE model takes."""
    tokenizer = load_tokenizer(locate(recipe.base))
    kept = [e for e in examples if len(tokenizer(e.source).input_ids) <= recipe.max_tokens]
    if lost := len(examples) - len(kept):
        logger.warning("%d held-out sources are over max_tokens, and are not scored.", lost)
    return [replace(example, to=None) for example in kept]
