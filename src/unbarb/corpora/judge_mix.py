"""What the evaluation's toxicity judge is trained on."""

import random

from unbarb.canonical import canonical
from unbarb.corpora import comments
from unbarb.corpora.paired import load_paired
from unbarb.corpora.splits import overlap_key
from unbarb.errors import InputError
from unbarb.files.labelled import Labelled, LabelledSet

_JIGSAW = {"toxic": (5000, 1.0), "normal": (2000, 0.0)}
_PAPER_VALIDATION_SHARE = 0.2


def judge_mix(official: LabelledSet | None) -> LabelledSet:
    """Rewrites labelled by the official classifier, and Jigsaw sentences.

    No text of ParaDetox's validation or test split is kept, since the judge scores those.
    """
    if official is None or any(set(row.labels) != {"toxic"} for row in official.examples):
        raise InputError(
            "The 'judge' data set also needs --labelled FILE, with the columns 'text' and "
            "'toxic': rewrites labelled by s-nlp/roberta_toxicity_classifier."
        )
    examples = list(official.examples)
    for kind, (count, value) in _JIGSAW.items():
        texts = random.Random(0).sample(comments.jigsaw(kind), count)
        examples += [Labelled(text, {"toxic": value}) for text in texts]
    splits = load_paired("paradetox", _PAPER_VALIDATION_SHARE)
    held_out = {
        overlap_key(text)
        for example in splits.validation + splits.test
        for text in (example.source, *example.references)
    }
    kept = [row for row in examples if overlap_key(row.text) not in held_out]
    return LabelledSet([Labelled(canonical(row.text), row.labels) for row in kept], True)
