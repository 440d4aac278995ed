"""Train a generator on pairs, with the `lm`, `ut` or `count` objective."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSeq2SeqLM
from transformers.modeling_outputs import BaseModelOutput

from unbarb.corpora.paired import load_paired
from unbarb.corpora.splits import Splits, make_splits
from unbarb.files.pairs import Example, read_pairs
from unbarb.runtime.metadata import Metadata
from unbarb.training.models import prepare
from unbarb.training.objectives import Scored, pair_loss
from unbarb.training.recipe import Recipe
from unbarb.training.task import Item, pad, within_limit

PADDING = -100


@dataclass(frozen=True)
class PairItem(Item):
    """A source with all its targets, so that it is encoded once and its copy scored once."""

    copy: list[int]
    targets: list[list[int]]

    @property
    def size(self) -> int:
        return max(len(self.tokens), *map(len, self.targets))


def load_splits(recipe: Recipe) -> Splits:
    """The recipe's named corpus or file of pairs."""
    share = recipe.validation_share
    validation = read_pairs(recipe.validation) if recipe.validation else None
    if recipe.pairs:
        return make_splits(read_pairs(recipe.pairs), share=share, validation=validation)
    splits = load_paired(str(recipe.dataset), share)
    if validation is None:
        return splits
    return make_splits(splits.train, share=share, validation=validation, test=splits.test)


class PairedTask:
    def __init__(self, recipe: Recipe) -> None:
        splits = load_splits(recipe)
        self.recipe = recipe
        self.model, self.tokenizer = prepare(recipe, AutoModelForSeq2SeqLM, "SEQ_2_SEQ_LM")
        self.train = self._tokenise(splits.train)
        self.validation = self._tokenise(splits.validation)
        cased = sum(example.source != example.source.lower() for example in splits.train)
        self._lowercase = cased < 0.05 * len(splits.train)

    def _tokenise(self, examples: Sequence[Example]) -> list[PairItem]:
        items = []
        # Not the run's seed: runs that are compared must see the same references.
        chooser = random.Random(0)
        for example in examples:
            references = list(example.references)
            if self.recipe.references and len(references) > self.recipe.references:
                references = chooser.sample(references, self.recipe.references)
            copy, *targets = self.tokenizer(text_target=[example.source, *references]).input_ids
            items.append(PairItem(self.tokenizer(example.source).input_ids, copy, targets))
        return within_limit(items, self.recipe.max_tokens)

    def collate(self, items: list[PairItem]) -> dict[str, Tensor]:
        """`labels` holds every target, then each source's copy; `owners` gives their sources."""
        texts = [target for item in items for target in item.targets]
        owners = [row for row, item in enumerate(items) for _ in item.targets]
        if self.recipe.objective != "lm":
            texts += [item.copy for item in items]
            owners += range(len(items))
        return {
            "input_ids": pad([item.tokens for item in items], self.tokenizer.pad_token_id),
            "attention_mask": pad([[1] * len(item.tokens) for item in items], 0),
            "labels": pad(texts, PADDING),
            "owners": torch.tensor(owners),
        }

    def losses(self, model: nn.Module, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        target, copy = self._score(model, batch), None
        if self.recipe.objective != "lm":
            pairs = len(batch["labels"]) - len(batch["input_ids"])
            target, copy = target[:pairs], target[pairs:][batch["owners"][:pairs]]
        return pair_loss(
            target,
            copy,
            objective=self.recipe.objective,
            alpha=self.recipe.alpha,
            normalise=self.recipe.normalise,
        )

    def _score(self, model: nn.Module, batch: dict[str, Tensor]) -> Scored:
        """Score every row of `labels`, with one encoder pass and one decoder pass."""
        labels, owners, mask = batch["labels"], batch["owners"], batch["attention_mask"]
        real = labels != PADDING
        encoded = self.model.get_encoder()(input_ids=batch["input_ids"], attention_mask=mask)

        # The output layer is the largest by far, so padding is taken out before it.
        def real_positions(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
            return inputs[0][real]

        with self.model.get_output_embeddings().register_forward_pre_hook(real_positions):
            logits = model(
                encoder_outputs=BaseModelOutput(encoded.last_hidden_state[owners]),
                attention_mask=mask[owners],
                decoder_input_ids=self._shift_right(labels),
                use_cache=False,
            ).logits
        tokens = -cross_entropy(logits.float(), labels[real], reduction="none")
        padded = tokens.new_zeros(labels.shape).masked_scatter(real, tokens)
        return Scored(padded.sum(1), real.sum(1))

    def _shift_right(self, labels: Tensor) -> Any:
        if hasattr(self.model, "prepare_decoder_input_ids_from_labels"):
            return self.model.prepare_decoder_input_ids_from_labels(labels=labels)
        shifted = labels.masked_fill(labels == PADDING, self.tokenizer.pad_token_id).roll(1, 1)
        shifted[:, 0] = self.model.generation_config.decoder_start_token_id
        return shifted

    def describe(self) -> Metadata:
        pairs = sum(len(item.targets) for item in self.train)
        return Metadata(lowercase=self._lowercase, provenance={"training_pairs": pairs})
