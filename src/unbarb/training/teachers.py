"""What a larger model makes of texts, for a smaller one to learn from.

It takes longer than the training, so it is kept in the cache for every run with that teacher.
"""

import json
import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from unbarb.check.checks import Candidate, check
from unbarb.detect.findings import Finding
from unbarb.files.atomic import replacing
from unbarb.files.pairs import Example
from unbarb.paths import cache_dir
from unbarb.rewriter import Rewriter
from unbarb.runtime import hub
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.training.identity import hash_data
from unbarb.training.recipe import Recipe
from unbarb.write.seq2seq import Seq2SeqWriter

logger = logging.getLogger(__name__)

_BLOCK = 2000


def taught_labels(teacher: str, texts: Sequence[str]) -> list[dict[str, float]]:
    """A classifier's probabilities as it was trained to give them, before any calibration."""
    encoder = Encoder(teacher, Hardware())

    def label(block: Sequence[str]) -> list[list[float]]:
        return list(np.round(encoder.probabilities(block, calibrated=False), 4).tolist())

    rows = _in_blocks(label, hub.identity(teacher), texts)
    return [dict(zip(encoder.metadata.labels, row, strict=True)) for row in rows]


def taught_rewrites(recipe: Recipe, texts: Sequence[str]) -> list[Example]:
    """The teacher's likeliest rewrite of each toxic sentence, where it passes the checks."""
    rewriter = Rewriter.load(recipe.teacher, detector=recipe.detector, critic=recipe.critic)
    models, options = rewriter.models, rewriter.options
    writer = Seq2SeqWriter(str(recipe.teacher), models.hardware)

    def rewrite(block: Sequence[str]) -> list[list[str]]:
        sentences = [sentence for text in block for sentence in rewriter.read(text, options)]
        toxic = list(filter(_is_rewritten, rewriter.detect(sentences, options)))
        outputs = writer.likeliest([finding.passage.text for finding in toxic])
        found = [Candidate(f, f.passage.text, text) for f, text in zip(toxic, outputs, strict=True)]
        check(found, models.detector, models.critic, options)
        return [[c.original, c.text] for c in found if c.text and not c.fault]

    pairs = _in_blocks(rewrite, models.describe(), texts)
    return [Example(source, (text,)) for source, text in pairs]


def _is_rewritten(finding: Finding) -> bool:
    return finding.decision.toxic and not finding.decision.refusal


def _in_blocks(
    work: Callable[[Sequence[str]], list[Any]], models: Any, texts: Sequence[str]
) -> list[Any]:
    results = []
    cache_dir("taught").mkdir(parents=True, exist_ok=True)
    for start in tqdm(range(0, len(texts), _BLOCK), "Asking the teacher"):
        block = texts[start : start + _BLOCK]
        path = cache_dir("taught") / f"{hash_data([models, block])}.json"
        if not path.exists():
            with replacing(path) as file:
                file.write(json.dumps(work(block)).encode())
        results += json.loads(path.read_bytes())
    return results
