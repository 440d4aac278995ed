"""Train a tagger, on pairs and on what a larger writer makes of other texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from unbarb.corpora.labelled import labelled_sentences
from unbarb.corpora.splits import Splits, make_splits, overlap_key
from unbarb.corpora.unlabelled import unlabelled_sentences
from unbarb.errors import InputError
from unbarb.files.pairs import Example
from unbarb.files.text import read_lines
from unbarb.runtime.hub import locate
from unbarb.runtime.metadata import Metadata
from unbarb.training.models import prepare
from unbarb.training.paired import load_splits, texts_of
from unbarb.training.recipe import Recipe
from unbarb.training.task import Item, Task, pad, within_limit
from unbarb.training.teachers import taught_rewrites
from unbarb.write.changes import changes_between, words_of
from unbarb.write.tagger import Move, token_places

_NOT_FOR_WRITERS = ("dynahate",)  # No licence is stated for it.


class Tags(NamedTuple):
    """One rewrite. A move is a token and its `Move`; a run, two tokens and a phrase."""

    moves: list[tuple[int, int]]
    runs: list[tuple[int, int, int]]
    wanted: bool


@dataclass(frozen=True)
class TaggedItem(Item):
    rewrites: list[Tags]


class TaggerTask(Task):
    train: list[TaggedItem]
    validation: list[TaggedItem]

    def __init__(self, recipe: Recipe) -> None:
        splits, self.recipe = _splits(recipe), recipe
        self.data = texts_of(splits)
        inherited = Metadata.read(locate(recipe.base)).phrases
        counts = _phrase_counts(splits.train)
        # The data's own phrases come first, and those that the base knows fill what room is left.
        ranked = dict.fromkeys(["", *(phrase for phrase, _ in counts.most_common()), *inherited])
        self.phrases = list(ranked)[: recipe.phrases]
        self._columns = {phrase: column for column, phrase in enumerate(self.phrases)}
        columns = len(Move) + len(inherited or self.phrases) + 1
        self.model, self.tokenizer = prepare(
            recipe, AutoModelForTokenClassification, "TOKEN_CLS", num_labels=columns
        )
        if self.model.config.model_type != "bert":
            raise InputError(f"'tagger' needs a BERT encoder; '{recipe.base}' is not.")
        self._start_head(counts, inherited)
        self.train, self.validation = self._tag(splits.train), self._tag(splits.validation)

    @torch.no_grad()
    def _start_head(self, counts: Counter[str], inherited: list[str]) -> None:
        """A new phrase starts at its base rate. A run's logits are the sum of two words'."""
        rates = [counts[phrase] for phrase in self.phrases]
        rates.append(counts.total() - sum(rates))
        old = self.model.classifier
        new = self.model.classifier = nn.Linear(old.in_features, len(Move) + len(rates))
        self.model.num_labels = self.model.config.num_labels = new.out_features
        nn.init.normal_(new.weight, std=self.model.config.initializer_range)
        new.bias.copy_(torch.tensor([0] * len(Move) + rates).log1p() / 2)
        if inherited:
            rows = {phrase: row for row, phrase in enumerate([*Move, *inherited, None])}
            for row, phrase in enumerate([*Move, *self.phrases, None]):
                if phrase in rows:
                    new.weight[row], new.bias[row] = (
                        old.weight[rows[phrase]],
                        old.bias[rows[phrase]],
                    )

    def _tag(self, examples: Sequence[Example]) -> list[TaggedItem]:
        items = []
        for example in examples:
            encoded = self.tokenizer(example.source, return_offsets_mapping=True)
            places = token_places(words_of(example.source), encoded.offset_mapping)
            rewrites = [self._tags(example.source, t, places, True) for t in example.references]
            for text in example.rejected:
                tags = self._tags(example.source, text, places, False)
                if all(phrase < len(self.phrases) for _, _, phrase in tags.runs):
                    rewrites.append(tags)
            items.append(TaggedItem(encoded.input_ids, rewrites))
        return within_limit(items, self.recipe.max_tokens)

    def _tags(self, source: str, rewrite: str, places: list[int], wanted: bool) -> Tags:
        moves, runs = [Move.KEEP] * len(places), []
        for first, end, phrase in changes_between(source, rewrite):
            deleted = [Move.DELETE, *[Move.DELETE_MORE] * (end - first - 1), Move.KEEP_AGAIN]
            moves[first : end + 1] = deleted if first < end else [Move.INSERT]
            column = self._columns.get(phrase, len(self.phrases))
            runs.append((places[first], places[max(first, end - 1)], column))
        return Tags(list(zip(places, moves, strict=True)), runs, wanted)

    def collate(self, items: list[TaggedItem]) -> dict[str, Tensor]:
        """A move or a run starts with its rewrite and its source. `labels` weighs each rewrite."""
        rewrites = [(row, tags) for row, item in enumerate(items) for tags in item.rewrites]
        shares = [1 / sum(tags.wanted for tags in item.rewrites) for item in items]
        moves = [(i, row, *move) for i, (row, tags) in enumerate(rewrites) for move in tags.moves]
        runs = [(i, row, *run) for i, (row, tags) in enumerate(rewrites) for run in tags.runs]
        return {
            "input_ids": pad([item.tokens for item in items], self.tokenizer.pad_token_id),
            "attention_mask": pad([[1] * len(item.tokens) for item in items], 0),
            "moves": torch.tensor(moves),
            "runs": torch.tensor(runs, dtype=torch.long).reshape(-1, 5),
            "labels": torch.tensor([shares[row] * tags.wanted for row, tags in rewrites]),
        }

    def losses(self, model: nn.Module, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """The references' likelihood, and `alpha` times the rejected rewrites' unlikelihood."""
        logits = model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).logits
        *parts, phrases = logits.split([3, 2, len(self.phrases) + 1], -1)
        moves = torch.cat([part.float().log_softmax(-1) for part in parts], -1)
        weights = batch["labels"]
        rewrite, row, token, move = batch["moves"].T
        totals = torch.zeros_like(weights).index_add(0, rewrite, moves[row, token, move])
        rewrite, row, first, last, phrase = batch["runs"].T
        chosen = phrases[row[:, None], torch.stack([first, last], 1)].float().sum(1).log_softmax(-1)
        totals = totals.index_add(0, rewrite, chosen.gather(1, phrase[:, None])[:, 0])
        likelihood = -(weights * totals).sum() / len(logits)
        rejected = totals[weights == 0].clamp(max=-1e-3)
        unlikelihood = -(-rejected.expm1()).log().sum() / len(logits)
        return {"loss": likelihood + self.recipe.alpha * unlikelihood, "lm": likelihood}

    def describe(self) -> Metadata:
        return Metadata(phrases=self.phrases, provenance={"training_sources": len(self.train)})


def _splits(recipe: Recipe) -> Splits:
    """Validation is on the pairs, where there are any."""
    taught = taught_rewrites(recipe, _unlabelled(recipe)) if recipe.teacher else []
    if not (recipe.dataset or recipe.pairs):
        return make_splits(taught, share=recipe.validation_share)
    splits = load_splits(recipe)
    known = {overlap_key(e.source) for e in (*splits.train, *splits.validation, *splits.test)}
    splits.train.extend(example for example in taught if overlap_key(example.source) not in known)
    return splits


def _unlabelled(recipe: Recipe) -> list[str]:
    if recipe.unlabelled:
        return [line for line in read_lines(recipe.unlabelled) if line.strip()]
    labelled = {overlap_key(row.text) for row in labelled_sentences()}
    texts = (passage.text for passage in unlabelled_sentences(_NOT_FOR_WRITERS))
    return [text for text in texts if overlap_key(text) not in labelled]


def _phrase_counts(examples: Sequence[Example]) -> Counter[str]:
    return Counter(
        change.phrase
        for example in examples
        for reference in example.references
        for change in changes_between(example.source, reference)
    )
