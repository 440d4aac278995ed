"""What the detector is trained on: model-labelled sentences, some also in other spellings."""

import math
import random

from unbarb.corpora.labelled import Label, labelled_sentences
from unbarb.corpora.respelling import disguised, run_together
from unbarb.corpora.rounds import Rounds
from unbarb.corpora.unlabelled import unlabelled_sentences
from unbarb.detect.classifier import model_input
from unbarb.files.labelled import Labelled, LabelledSet
from unbarb.read import read
from unbarb.stages import CATEGORIES

_DISGUISED, _MISTYPED, _RUN_TOGETHER = 0.12, 0.05, 0.15
_FEW_WORDS = 4


def detector_mix(rounds: Rounds) -> LabelledSet:
    rng, examples = random.Random(rounds.last or 0), []
    for row in labelled_sentences():
        if not rounds.include(row.round, row.text):
            continue
        text = " ".join(passage.speech for passage in read(row.text))
        texts = [text]
        if rng.random() < (_MISTYPED if row.rewrite is None else _DISGUISED):
            texts = [disguised(text, row.rewrite, rng)]
        if len(text.split()) <= _FEW_WORDS and rng.random() < _RUN_TOGETHER:
            texts.append(run_together(text))
        examples += [Labelled(model_input(text), targets(row.label)) for text in texts if text]
    return LabelledSet(examples, multi_label=True)


def detector_unlabelled() -> list[str]:
    return [model_input(passage.speech) for passage in unlabelled_sentences()]


def targets(label: Label) -> dict[str, float]:
    """A doubtful category is a half. One that a graver category hides is unknown, and left out."""
    values = {name: (name in label.certain) + (name in label.doubtful) / 2 for name in CATEGORIES}
    if values["insult"] and not values["condescension"]:
        values["condescension"] = math.nan
    if (values["threat"] or values["identity_attack"]) and not values["insult"]:
        values["insult"] = values["condescension"] = math.nan
    return {name: value for name, value in values.items() if not math.isnan(value)}
