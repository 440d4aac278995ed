"""More negatives for COUNT: a trained model's own rewrites that fail the pipeline's checks."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from unbarb.corpora.splits import lot
from unbarb.errors import InputError
from unbarb.files.atomic import replacing
from unbarb.files.pairs import Example
from unbarb.rewriter import Batch, Rewriter
from unbarb.runtime.metadata import read_json
from unbarb.text.changes import find_changes, is_detail
from unbarb.text.sentences import split_sentences
from unbarb.training.recipe import Recipe

logger = logging.getLogger(__name__)

_CHUNK = 1000


def with_own_failures(examples: Sequence[Example], recipe: Recipe, scratch: Path) -> list[Example]:
    """The examples that `base` fails, with its failures, and `easy_share` of the others."""
    stored = scratch / "negatives.json"
    if not stored.exists():
        with replacing(stored) as file:
            file.write(json.dumps(_find_failures(examples, recipe)).encode())
    failures = read_json(stored)
    logger.info("The base fails %d of %d sources.", len(failures), len(examples))
    kept = [
        replace(example, rejected=(*example.rejected, *failures.get(example.source, ())))
        for example in examples
        if example.source in failures or lot(f"easy {example.source}") < recipe.easy_share
    ]
    if not kept:
        raise InputError("The base fails no source. Raise easy_share, and choose a new --output.")
    return kept


def _find_failures(examples: Sequence[Example], recipe: Recipe) -> dict[str, tuple[str, ...]]:
    rewriter, found = Rewriter.load(recipe.base), {}
    for start in range(0, len(examples), _CHUNK):
        logger.info("Trying the base on source %d of %d.", start + 1, len(examples))
        chunk, batch = examples[start : start + _CHUNK], Batch(rewriter.models, rewriter.options)
        outputs = rewriter.generate(example.source for example in chunk)
        batch.detector.toxicity(outputs)  # Faster together, and remembered.
        for example, output in zip(chunk, outputs, strict=True):
            if failures := _failures(example, output, recipe.own_negatives, batch):
                found[example.source] = failures
    return found


def _failures(example: Example, greedy: str, most: int, batch: Batch) -> tuple[str, ...]:
    def fails(text: str) -> bool:
        return _fails(example.source, text, batch)

    # Where no reference passes either, the fault is likelier the checks' than the model's.
    if greedy in example.references or not fails(greedy) or all(map(fails, example.references)):
        return ()
    beams = batch.models.generator.candidates(example.source, 2 * most) if most > 1 else []
    others = (text for text in dict.fromkeys(beams) if text != greedy and fails(text))
    return (greedy, *islice(others, most - 1))


def _fails(source: str, output: str, batch: Batch) -> bool:
    sentences = split_sentences(source)
    if len(sentences) != 1:  # The other checks compare one sentence with its rewrite.
        return not batch.checker.is_civil(output)
    [sentence] = sentences
    # The pipeline would put a deleted name or number back, but the model should keep it.
    details = [word for index, word in enumerate(sentence.words) if is_detail(sentence, index)]
    if any(sentence.spelling(word).lower() not in output.lower() for word in details):
        return True
    return bool(batch.checker.fault(source, sentence, find_changes(sentence, output)))
