"""What a larger model makes of texts, for a smaller one to learn from.

It takes longer than the training, so it is kept in the cache for every run with that teacher.
"""

import json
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
from unbarb.write.writers import shipped_as

_BLOCK = 2000


def taught_labels(teacher: str, texts: Sequence[str]) -> list[dict[str, float]]:
    """A classifier's probabilities as it was trained to give them, before any calibration."""
    encoder = Encoder(teacher, Hardware())

    def label(block: Sequence[str]) -> list[list[float]]:
        return list(np.round(encoder.probabilities(block, calibrated=False), 4).tolist())

    rows = _cached(label, hub.identity(teacher), texts)
    return [dict(zip(encoder.metadata.labels, row, strict=True)) for row in rows]


def taught_rewrites(recipe: Recipe, texts: Sequence[str]) -> list[Example]:
    """The teacher's likeliest rewrite of each toxic sentence, where it passes the checks."""
    *_, teacher = shipped_as(recipe.teacher) or [str(recipe.teacher)]
    rewriter = Rewriter.load(
        teacher, detector=recipe.detector, critic=recipe.critic, policy="default"
    )
    models, options = rewriter.models, rewriter.options
    writer = Seq2SeqWriter(teacher, models.hardware)

    def rewrite(block: Sequence[str]) -> list[list[list[str]]]:
        sentences = [sentence for text in block for sentence in rewriter.read(text, options)]
        toxic = list(filter(_is_rewritten, rewriter.detect(sentences, options)))
        outputs = writer.likeliest([finding.passage.text for finding in toxic])
        found = [Candidate(f, f.passage.text, text) for f, text in zip(toxic, outputs, strict=True)]
        check(found, models.detector, models.critic, options)
        pairs: dict[str, list[list[str]]] = {text: [] for text in block}
        for candidate in found:
            if candidate.text and not candidate.fault:
                pairs[candidate.finding.source].append([candidate.original, candidate.text])
        return [pairs[text] for text in block]

    answers = _cached(rewrite, models.describe(), texts)
    return [Example(source, (text,)) for pairs in answers for source, text in pairs]


def _is_rewritten(finding: Finding) -> bool:
    return finding.decision.toxic and not finding.decision.refusal


def _cached(
    work: Callable[[Sequence[str]], list[Any]], models: Any, texts: Sequence[str]
) -> list[Any]:
    """An answer for each text."""
    folder = cache_dir("taught") / hash_data(models)
    folder.mkdir(parents=True, exist_ok=True)
    known: dict[str, Any] = {}
    for path in folder.glob("*.json"):
        known |= json.loads(path.read_bytes())
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    for start in tqdm(range(0, len(missing), _BLOCK), "Asking the teacher"):
        block = missing[start : start + _BLOCK]
        known |= (answers := dict(zip(block, work(block), strict=True)))
        with replacing(folder / f"{hash_data(block)}.json") as file:
            file.write(json.dumps(answers).encode())
    return [known[text] for text in texts]
