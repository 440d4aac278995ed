"""Train a generator on pairs, with the `lm`, `ut` or `count` objective."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM

from unbarb.corpora.generator_mix import generator_mix
from unbarb.corpora.paired import load_paired
from unbarb.corpora.splits import Splits, hash_fraction, make_splits
from unbarb.corpora.tagger_mix import tagger_mix
from unbarb.files.pairs import Example, read_pairs
from unbarb.runtime.hub import locate
from unbarb.runtime.metadata import Metadata
from unbarb.training.candidates import with_own_candidates
from unbarb.training.entailment import Entailment
from unbarb.training.likelihood import PACKABLE, PADDING, score_distinct, score_texts
from unbarb.training.models import prepare
from unbarb.training.objectives import Scored, pair_loss
from unbarb.training.recipe import Recipe
from unbarb.training.task import Item, Task, is_lowercase, pad, within_limit


@dataclass(frozen=True)
class PairItem(Item):
    """A source with all its targets, so that it is encoded once and its copy scored once."""

    copy: list[int]
    targets: list[list[int]]
    rejected: list[list[int]]

    @property
    def size(self) -> int:
        return max(len(self.tokens), *map(len, self.targets + self.rejected))


def load_splits(recipe: Recipe) -> Splits:
    """The recipe's named corpus or file of pairs."""
    share = recipe.validation_share
    validation = read_pairs(recipe.validation) if recipe.validation else None
    if recipe.pairs:
        return make_splits(read_pairs(recipe.pairs), share=share, validation=validation)
    if mix := {"generator": generator_mix, "tagger": tagger_mix}.get(str(recipe.dataset)):
        return make_splits(mix(recipe.rounds), share=share, validation=validation)
    splits = load_paired(str(recipe.dataset), share)
    if validation is None:
        return splits
    return make_splits(splits.train, share=share, validation=validation, test=splits.test)


def texts_of(splits: Splits) -> list[list[Any]]:
    parts = splits.train, splits.validation
    return [[[e.source, e.references, e.rejected] for e in examples] for examples in parts]


class PairedTask(Task):
    train: list[PairItem]
    validation: list[PairItem]

    def __init__(self, recipe: Recipe) -> None:
        splits = load_splits(recipe)
        self.recipe = recipe
        # A wrong model is found before the output folder records it.
        if recipe.own_candidates:
            locate(recipe.fluency)
        if recipe.entailment:
            Entailment(recipe.entailment)
        self.model, self.tokenizer = prepare(recipe, AutoModelForSeq2SeqLM, "SEQ_2_SEQ_LM")
        self.data, self._examples = texts_of(splits), splits.train
        if recipe.max_sources:
            shuffled = sorted(
                splits.train, key=lambda example: hash_fraction(f"some {example.source}")
            )
            self._examples = shuffled[: recipe.max_sources]
        self.train = self._tokenise(self._examples)
        self.validation = self._tokenise(splits.validation)
        self._lowercase = is_lowercase([example.source for example in splits.train])

    def start(self, scratch: Path) -> None:
        if self.recipe.own_candidates:
            fitting = [example for example in self._examples if self._fits(example.source)]
            self.train = self._tokenise(with_own_candidates(fitting, self.recipe, scratch))

    def _fits(self, text: str) -> bool:
        return len(self.tokenizer(text).input_ids) <= self.recipe.max_tokens

    def _tokenise(self, examples: Sequence[Example]) -> list[PairItem]:
        items = []
        # Not the run's seed: runs that are compared must see the same references.
        chooser = random.Random(0)
        for example in examples:
            references = list(example.references)
            if self.recipe.references and len(references) > self.recipe.references:
                references = chooser.sample(references, self.recipe.references)
            rejected = example.rejected if self.recipe.objective == "count" else ()
            texts = [example.source, *references]
            texts += [text for text in rejected if text not in references and self._fits(text)]
            copy, *others = self.tokenizer(text_target=texts).input_ids
            tokens, split = self.tokenizer(example.source).input_ids, len(references)
            items.append(PairItem(tokens, copy, others[:split], others[split:]))
        return within_limit(items, self.recipe.max_tokens)

    def collate(self, items: list[PairItem]) -> dict[str, Tensor]:
        """`labels` holds every target, then the negatives: each source's copy and rejected texts.

        `owners` gives each row's source, and `negatives` each target's rows, padded with -1.
        """
        texts = [target for item in items for target in item.targets]
        owners = [row for row, item in enumerate(items) for _ in item.targets]
        negatives = []
        for row, item in enumerate(items):
            own = [] if self.recipe.objective == "lm" else [item.copy, *item.rejected]
            negatives += [list(range(len(texts), len(texts) + len(own)))] * len(item.targets)
            texts, owners = texts + own, owners + [row] * len(own)
        labels = pad(texts, PADDING)
        batch = {
            "input_ids": pad([item.tokens for item in items], self.tokenizer.pad_token_id),
            "attention_mask": pad([[1] * len(item.tokens) for item in items], 0),
            "labels": labels,
            "decoder_input_ids": self._shift_right(labels),
            "owners": torch.tensor(owners),
            "negatives": pad(negatives, -1).long(),
        }
        if self.recipe.short_softmax:
            own = [token for item in items for token in item.copy] + labels[labels >= 0].tolist()
            batch["vocabulary"] = torch.tensor(sorted({*self._short_list, *own}))
        return batch

    def losses(self, model: nn.Module, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        rows = batch["negatives"]
        # A GPU waits on the number of operations, not on their size.
        lean = rows.is_cpu and not self.recipe.dropout and self.model.config.model_type in PACKABLE
        scored = (score_distinct if lean else score_texts)(self.model, model, batch)
        negatives = Scored(scored.total[rows].masked_fill(rows < 0, -1e9), scored.length[rows])
        return pair_loss(
            scored[: len(rows)],
            negatives,
            objective=self.recipe.objective,
            alpha=self.recipe.alpha,
            normalise=self.recipe.normalise,
        )

    def _shift_right(self, labels: Tensor) -> Any:
        if hasattr(self.model, "prepare_decoder_input_ids_from_labels"):
            return self.model.prepare_decoder_input_ids_from_labels(labels=labels)
        shifted = labels.masked_fill(labels == PADDING, self.tokenizer.pad_token_id).roll(1, 1)
        shifted[:, 0] = self.model.generation_config.decoder_start_token_id
        return shifted

    def describe(self) -> Metadata:
        pairs = sum(len(item.targets) for item in self.train)
        return Metadata(
            lowercase=self._lowercase,
            short_list=self._short_list if self.recipe.short_list else [],
            provenance={"training_pairs": pairs},
        )

    @cached_property
    def _short_list(self) -> list[int]:
        """The tokens that some target has and its source lacks, the base's, and the end token."""
        new = (set(target) - set(item.copy) for item in self.train for target in item.targets)
        before = Metadata.read(locate(self.recipe.base)).short_list
        return sorted({self.tokenizer.eos_token_id}.union(before, *new))
