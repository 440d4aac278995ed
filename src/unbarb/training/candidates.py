"""Learn from a trained model's own rewrites: the worse as negatives, and the best as targets."""

import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from math import inf
from pathlib import Path

from unbarb.corpora.splits import hash_fraction
from unbarb.errors import InputError
from unbarb.files.atomic import replacing
from unbarb.files.pairs import Example
from unbarb.runtime.cores import usable_cores
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.runtime.metadata import read_json
from unbarb.runtime.workers import spread
from unbarb.training.recipe import Recipe
from unbarb.training.selector import Selector
from unbarb.write.generators import load_generator

logger = logging.getLogger(__name__)

_CHUNK = 250
_MARGIN = 0.15  # Nearer scores than this are noise.
_RANK_COST = 0.05  # A less likely candidate is more often wrong in ways that no score shows.
_MOST_NEGATIVES = 2

Ranked = list[tuple[str, float | None]]


def with_own_candidates(
    examples: Sequence[Example], recipe: Recipe, scratch: Path
) -> list[Example]:
    """The examples where the base's greedy output is beaten, and `easy_share` of the others."""
    stored = scratch / "candidates.json"
    scored = read_json(stored) if stored.exists() else {}
    if missing := [example for example in examples if example.source not in scored]:
        for chunk in _scored_candidates(missing, recipe):
            scored |= chunk
            with replacing(stored) as file:
                file.write(json.dumps(scored).encode())
    kept, beaten = [], 0
    for example in examples:
        own, given = scored[example.source]
        chosen = choose(example, own, given, self_train=recipe.self_train)
        hard = bool(own) and own[0][0] in chosen.rejected
        beaten += hard
        if hard or hash_fraction(f"easy {example.source}") < recipe.easy_share:
            kept.append(chosen)
    logger.info("The base's first choice is beaten for %d of %d sources.", beaten, len(examples))
    if not kept:
        raise InputError("No source is left. Raise easy_share, and choose a new --output.")
    return kept


def choose(example: Example, own: Ranked, given: Ranked, *, self_train: bool) -> Example:
    """`own` has the model's candidates, likeliest first. One that fails a check has no score."""
    mine = {t: s - _RANK_COST * rank for rank, (t, s) in enumerate(own) if s is not None}
    scores = {text: score for text, score in given if score is not None}
    if not (targets := mine | scores if self_train else scores):
        return example  # Where nothing passes, the fault is likelier the checks' than the model's.
    best = max(targets, key=targets.__getitem__)
    if self_train and own and mine.get(own[0][0], -inf) >= targets[best] - _MARGIN:
        best = own[0][0]
    references = (best,) if self_train else example.references
    worse = [
        text
        for text, score in own
        if text not in references and (score is None or score < targets[best] - _MARGIN)
    ]
    rejected = (*example.rejected, *worse[:_MOST_NEGATIVES])
    return replace(example, references=references, rejected=rejected)


def _scored_candidates(
    examples: Sequence[Example], recipe: Recipe
) -> Iterator[dict[str, list[Ranked]]]:
    # One sentence at a time waits on memory, so a core each beats all cores on one.
    generator = load_generator(recipe.base, Hardware(threads=1))
    selector = Selector(recipe.fluency, recipe.entailment)

    def write(example: Example) -> list[str]:
        variants = islice(generator.variants(example.source), recipe.own_candidates)
        return list(dict.fromkeys(text for text, _ in variants))

    for start in range(0, len(examples), _CHUNK):
        logger.info("Writing candidates: %d sources to go.", len(examples) - start)
        chunk, found = examples[start : start + _CHUNK], {}
        if recipe.only_unentailed:
            found = _entailed_outputs([example.source for example in chunk], generator, selector)
            chunk = [example for example in chunk if example.source not in found]
        written = spread(write, chunk, usable_cores())
        for example, own, scores in zip(
            chunk, written, selector.scores(chunk, written), strict=True
        ):
            parts = own, example.references
            found[example.source] = [[(t, scores.get(t)) for t in part] for part in parts]
        yield found


def _entailed_outputs(
    sources: list[str], generator: Generator, selector: Selector
) -> dict[str, list[Ranked]]:
    """Each greedy output that is civil and entailed, as a lone candidate, which therefore wins."""
    workers = usable_cores()
    parts = [sources[worker::workers] for worker in range(workers)]
    outputs = spread(generator.generate, parts, workers)
    pairs = list(zip(chain(*parts), chain(*outputs), strict=True))
    passing = selector.entailed(list(selector.civil(pairs)))
    return {source: [[(text, 0.0)], []] for source, text in passing}
