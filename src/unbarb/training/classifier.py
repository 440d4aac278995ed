"""Train a text classifier: one class for each text, or several yes-or-no labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import AutoModelForSequenceClassification

from unbarb.corpora.critic_mix import critic_mix
from unbarb.corpora.detector_mix import detector_mix, detector_unlabelled
from unbarb.corpora.judge_mix import judge_mix
from unbarb.corpora.splits import hash_fraction, overlap_key
from unbarb.errors import InputError
from unbarb.files.labelled import Labelled, LabelledSet, read_corpora, read_labelled
from unbarb.files.text import read_lines
from unbarb.runtime.hub import locate
from unbarb.runtime.metadata import Metadata
from unbarb.training.models import prepare
from unbarb.training.recipe import Recipe
from unbarb.training.task import Item, Task, pad, within_limit
from unbarb.training.teachers import taught_labels

_MIXES = {"detector": detector_mix, "critic": critic_mix}
_MIN_TO_CALIBRATE = 20
_EASY = 0.02  # A teacher that gives a text less than this for every label has little to say of it.
_GRAVE = ("threat", "identity_attack")


@dataclass(frozen=True)
class LabelledItem(Item):
    values: list[float]  # NaN where unknown


def load_labelled(recipe: Recipe) -> LabelledSet:
    if recipe.corpus and (recipe.labelled or recipe.dataset):
        raise InputError("--corpus cannot be combined with --labelled or --dataset.")
    if recipe.corpus:
        return read_corpora(recipe.corpus)
    table = read_labelled(recipe.labelled) if recipe.labelled else None
    if table and not recipe.dataset:
        return table
    if recipe.dataset == "judge":
        return judge_mix(table)
    if recipe.dataset not in _MIXES:
        raise InputError(
            f"Unknown labelled data set '{recipe.dataset}'. "
            f"Choose from: {', '.join(_MIXES)}, judge."
        )
    if table:
        raise InputError(f"The '{recipe.dataset}' data set takes no --labelled.")
    return _MIXES[recipe.dataset](recipe.rounds)


def _unlabelled(recipe: Recipe) -> list[str]:
    if recipe.unlabelled:
        return [line.strip() for line in read_lines(recipe.unlabelled) if line.strip()]
    return detector_unlabelled() if recipe.dataset == "detector" else []


def with_three_labels(data: LabelledSet) -> LabelledSet:
    """The detector's categories as the labels of a head that began on data version 1."""
    examples = []
    for row in data.examples:
        labels = {name: row.labels[name] for name in _GRAVE if name in row.labels}
        toxic = max(row.labels.get(name, 0.0) for name in ("profanity", "insult", *_GRAVE))
        examples.append(Labelled(row.text, {"toxic": toxic, **labels}))
    return LabelledSet(examples, multi_label=True)


class ClassifierTask(Task):
    train: list[LabelledItem]
    validation: list[LabelledItem]

    def __init__(self, recipe: Recipe, data: LabelledSet | None = None) -> None:
        data = data or load_labelled(recipe)
        self.recipe, self.multi_label = recipe, data.multi_label
        self.labels = sorted({name for example in data.examples for name in example.labels})
        if len(self.labels) < (1 if self.multi_label else 2):
            raise InputError("A classifier needs two or more classes, or a column of scores.")
        self.model, self.tokenizer = prepare(
            recipe,
            AutoModelForSequenceClassification,
            "SEQ_CLS",
            id2label=dict(enumerate(self.labels)),
            label2id={name: index for index, name in enumerate(self.labels)},
        )
        if recipe.validation:
            validation = read_labelled(recipe.validation).examples
            if unknown := {name for row in validation for name in row.labels} - {*self.labels}:
                raise InputError(f"{recipe.validation} has new labels: {', '.join(unknown)}.")
        else:
            # Salted: the corpora have already given up their lowest fractions to other splits.
            share = recipe.validation_share
            validation = [
                row for row in data.examples if hash_fraction(f"label {row.text}") < share
            ]
        held_out = {overlap_key(row.text) for row in validation}
        train = [row for row in data.examples if overlap_key(row.text) not in held_out]
        self.data = [[[row.text, row.labels] for row in rows] for rows in (train, validation)]
        self.train, self.validation = self._tokenise(train), self._tokenise(validation)
        if recipe.head_std and self.train:
            self._start_head(recipe.head_std)
        self._examples, self._unlabelled = train, []
        if recipe.teacher:
            if Metadata.read(locate(recipe.teacher)).labels != self.labels:
                raise InputError(f"The teacher must have the labels {', '.join(self.labels)}.")
            known = held_out | {overlap_key(row.text) for row in train}
            self._unlabelled = [t for t in _unlabelled(recipe) if overlap_key(t) not in known]
            self.data.append(self._unlabelled)

    def start(self, scratch: Path) -> None:
        """With a teacher, a label meets its answer halfway. Other texts take the answer whole."""
        if teacher := self.recipe.teacher:
            texts = [row.text for row in self._examples]
            examples = [
                Labelled(row.text, {n: (p + self._value(row, n, p)) / 2 for n, p in taught.items()})
                for row, taught in zip(self._examples, taught_labels(teacher, texts), strict=True)
            ]
            others = map(Labelled, self._unlabelled, taught_labels(teacher, self._unlabelled))
            self.train = self._tokenise([*examples, *filter(self._is_worth_learning, others)])

    def _value(self, row: Labelled, name: str, unknown: float) -> float:
        return row.labels.get(name, unknown if self.multi_label else 0.0)

    def _is_worth_learning(self, row: Labelled) -> bool:
        easy = self.multi_label and max(row.labels.values()) < _EASY
        return not easy or hash_fraction(f"easy {row.text}") < self.recipe.easy_share

    def _start_head(self, std: float) -> None:
        """Start at each label's base rate, with weights large enough to read a faint encoder."""
        *_, head = (
            layer
            for layer in self.model.modules()
            if isinstance(layer, nn.Linear)
            and layer.out_features == len(self.labels)
            and layer.weight.requires_grad
        )
        nn.init.normal_(head.weight, std=std)
        if head.bias is not None:
            rates = torch.tensor([item.values for item in self.train]).nanmean(0).nan_to_num(0.5)
            head.bias.data = rates.logit(eps=1e-3)

    def _tokenise(self, examples: Sequence[Labelled]) -> list[LabelledItem]:
        items = [
            LabelledItem(
                self.tokenizer(example.text).input_ids,
                [self._value(example, name, math.nan) for name in self.labels],
            )
            for example in examples
            if example.labels
        ]
        return within_limit(items, self.recipe.max_tokens)

    def collate(self, items: list[LabelledItem]) -> dict[str, Tensor]:
        return {
            "input_ids": pad([item.tokens for item in items], self.tokenizer.pad_token_id),
            "attention_mask": pad([[1] * len(item.tokens) for item in items], 0),
            "labels": torch.tensor([item.values for item in items]),
        }

    def losses(self, model: nn.Module, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        logits, labels = _logits(model, batch), batch["labels"]
        if self.multi_label:
            known = ~labels.isnan()
            loss = binary_cross_entropy_with_logits(logits[known], labels[known])
            right = (logits[known] > 0) == (labels[known] > 0.5)
        else:
            loss = cross_entropy(logits, labels)
            right = logits.argmax(1) == labels.argmax(1)
        return {"loss": loss, "accuracy": right.float().mean()}

    def describe(self) -> Metadata:
        return Metadata(
            labels=self.labels,
            multi_label=self.multi_label,
            calibration=self._calibrate() if self.multi_label and self.validation else [],
            provenance={"training_texts": len(self.train)},
        )

    def _calibrate(self) -> list[list[float]]:
        items = sorted(self.validation, key=lambda item: item.size)
        batches = [self.collate(items[start : start + 64]) for start in range(0, len(items), 64)]
        self.model.eval()
        with torch.no_grad():
            logits = torch.cat([_logits(self.model, batch).cpu() for batch in batches])
        labels = torch.cat([batch["labels"] for batch in batches])
        return [platt(*columns) for columns in zip(logits.T, labels.T, strict=True)]


def platt(logits: Tensor, labels: Tensor) -> list[float]:
    """The slope and intercept that make sigmoid(slope * logit + intercept) a probability."""
    logits, labels = logits[~labels.isnan()].double(), labels[~labels.isnan()].double()
    yes, no = labels.sum(), (1 - labels).sum()
    if min(yes, no) < _MIN_TO_CALIBRATE:
        return [1.0, 0.0]
    # Softened targets keep the slope finite when the classes are perfectly separated.
    targets = labels * (yes + 1) / (yes + 2) + (1 - labels) / (no + 2)
    line = torch.tensor([1.0, 0.0], dtype=torch.double, requires_grad=True)
    optimiser = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = binary_cross_entropy_with_logits(line[0] * logits + line[1], targets)
        value.backward()
        return value

    optimiser.step(loss)
    return [round(value, 4) for value in line.tolist()]


def _logits(model: nn.Module, batch: dict[str, Tensor]) -> Tensor:
    device = next(model.parameters()).device
    inputs = {name: batch[name].to(device) for name in ("input_ids", "attention_mask")}
    return model(**inputs).logits.float()
