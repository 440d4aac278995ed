"""Train a generator on corpora without pairs: CAE-T5 (Laugier et al., 2021)."""

import logging
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any

import torch
from sacrebleu.metrics import BLEU
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM

from unbarb.corpora.splits import overlap_key
from unbarb.runtime.metadata import Metadata
from unbarb.training.attributes import load_attributes
from unbarb.training.likelihood import PADDING, score_texts
from unbarb.training.models import prepare
from unbarb.training.noise import attribute_noise, fit_markers, uniform_noise
from unbarb.training.objectives import cae_loss
from unbarb.training.recipe import Recipe
from unbarb.training.sampling import encoder_inputs, evaluating
from unbarb.training.task import Item, Task, is_lowercase, pad, within_limit
from unbarb.write.transfer import Transfer

logger = logging.getLogger(__name__)

_EXTRA_TOKENS = 4  # How much longer than its source a pseudo-transfer may be.
_COPYING, _ONE_OUTPUT = 0.7, 0.5


@dataclass(frozen=True)
class TextItem(Item):
    text: str
    attribute: int

    @property
    def group(self) -> int:
        return self.attribute


class CaeTask(Task):
    train: list[TextItem]
    validation: list[TextItem]

    def __init__(self, recipe: Recipe) -> None:
        corpora = load_attributes(recipe)
        self.recipe, self.data = recipe, [corpora.train, corpora.validation]
        self.model, self.tokenizer = prepare(recipe, AutoModelForSeq2SeqLM, "SEQ_2_SEQ_LM")
        self._core = self.tokenizer.backend_tokenizer
        self._core.encode_special_tokens = True
        self._special = set(self.tokenizer.all_special_ids)
        self._ordinary = sorted(set(self.tokenizer.get_vocab().values()) - self._special)
        self.train = [i for n, t in enumerate(corpora.train.values()) for i in self._items(t, n)]
        self.validation = [
            item
            for index, name in enumerate(corpora.train)
            for item in self._items(corpora.validation[name], index)
        ]
        texts = [item.text for item in self.train]
        attributes = [item.attribute for item in self.train]
        self.markers = fit_markers(texts, attributes, recipe.marker_strength)
        self.transfer = Transfer(
            list(corpora.train),
            self._codes(list(corpora.train)),
            recipe.bottleneck,
            self.tokenizer.mask_token_id or self.tokenizer.convert_tokens_to_ids("<extra_id_0>"),
            self.markers if recipe.noise == "attribute" else None,
            recipe.guidance,
        )

    def _items(self, texts: Sequence[str], attribute: int) -> list[TextItem]:
        items = [TextItem(self._core.encode(text).ids, text, attribute) for text in texts]
        return within_limit(items, self.recipe.max_tokens)

    def _codes(self, names: list[str]) -> list[list[int]]:
        codes = [self._bare(f"{name}:") for name in names]
        if len(set(map(tuple, codes))) < len(codes):  # The vocabulary cannot spell the names.
            codes = [[self._ordinary[-1 - index], *code] for index, code in enumerate(codes)]
        return codes

    def collate(self, items: list[TextItem]) -> dict[str, Any]:
        texts, attributes = [item.text for item in items], [item.attribute for item in items]
        return {"items": items, **self._targets(texts, attributes)}

    def _targets(self, texts: Sequence[str], attributes: Sequence[int]) -> dict[str, Tensor]:
        """The decoder's side. The control code is not scored."""
        end = self.tokenizer.eos_token_id
        rows = list(zip(map(self._start, attributes), map(self._bare, texts), strict=True))
        return {
            "decoder_input_ids": pad([a + b for a, b in rows], self.tokenizer.pad_token_id),
            "labels": pad([[PADDING] * (len(a) - 1) + b + [end] for a, b in rows], PADDING),
        }

    def _draw(self, model: nn.Module, items: list[TextItem]) -> tuple[random.Random, list[int]]:
        """A batch's source of noise, and another attribute for each of its texts."""
        # Validation gets the same noise every time. The trainer saves the global state.
        rng = random.Random(random.getrandbits(64) if model.training else items[0].text)
        count = len(self.transfer.codes)
        shift = rng.randrange(1, count)
        return rng, [(item.attribute + shift) % count for item in items]

    def losses(self, model: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        items, recipe = batch["items"], self.recipe
        rng, others = self._draw(model, items)
        noised = [self._noise(item, to, rng) for item, to in zip(items, others, strict=True)]

        denoised = list(range(len(items))) if recipe.dae_weight else []
        waiting = model.training and self.progress < recipe.cycle_start
        cc_weight = 0 if waiting else recipe.cc_weight
        cycled = list(range(ceil(recipe.cycle_share * len(items)))) if cc_weight else []
        pseudo = (
            self.pseudo_transfer(noised[: len(cycled)], others[: len(cycled)]) if cycled else []
        )
        sources = [noised[row] for row in denoised]
        sources += [self._masked(pseudo[row], items[row].attribute) for row in cycled]
        targets = {name: batch[name][denoised + cycled] for name in ("decoder_input_ids", "labels")}
        targets["owners"] = torch.arange(len(sources), device=self.model.device)
        scored = score_texts(self.model, model, self._inputs(sources) | targets)
        split = len(denoised)
        losses = cae_loss(scored[:split], scored[split:], recipe.dae_weight, cc_weight)
        return losses if model.training else losses | self._figures(items, others)

    def pseudo_transfer(self, sources: list[list[int]], destinations: list[int]) -> list[str]:
        """Decode each source greedily, under its destination's control code."""
        outputs: dict[int, str] = {}
        for to in set(destinations):
            rows = [row for row, destination in enumerate(destinations) if destination == to]
            inputs, start = self._inputs([sources[row] for row in rows]), self._start(to)
            with evaluating(self.model):
                written = self.model.generate(
                    **inputs,
                    decoder_input_ids=torch.tensor([start] * len(rows), device=self.model.device),
                    max_length=len(start) + inputs["input_ids"].shape[1] + _EXTRA_TOKENS,
                )
            texts = self._core.decode_batch(written[:, len(start) :].tolist())
            outputs.update(zip(rows, texts, strict=True))
        return [outputs[row].strip() for row in range(len(sources))]

    def _noise(self, item: TextItem, to: int, rng: random.Random) -> list[int]:
        rate, transfer = self.recipe.noise_rate, self.transfer
        if not transfer.markers:
            tokens = {"mask": transfer.mask, "vocabulary": self._ordinary, "special": self._special}
            return uniform_noise(item.tokens, rng, rate=rate, **tokens)  # type: ignore[arg-type]
        found = self.markers.find(item.text, to, item.attribute)
        spans = attribute_noise(
            item.text,
            rng,
            found,
            strong=self.markers.strong,
            rate=rate,
            empty_rate=self.recipe.empty_rate,
        )
        return transfer.hide(item.text, self._core.encode(item.text), spans)

    def _masked(self, text: str, to: int) -> list[int]:
        return self.transfer.masked(text, self._core.encode(text), to)

    def _figures(self, items: list[TextItem], destinations: list[int]) -> dict[str, Tensor]:
        masked = [self._masked(i.text, to) for i, to in zip(items, destinations, strict=True)]
        outputs = self.pseudo_transfer(masked, destinations)
        sources, keys = [item.text for item in items], list(map(overlap_key, outputs))
        arrived = zip(map(self.markers.classify, outputs), destinations, strict=True)
        counts = {
            "transfer_accuracy": sum(found == to for found, to in arrived),
            "copies": sum(overlap_key(s) == key for s, key in zip(sources, keys, strict=True)),
            "repeats": sum(count for count in Counter(keys).values() if count > 1),
        }
        figures = {name: count / len(items) for name, count in counts.items()}
        figures["self_bleu"] = BLEU(force=True).corpus_score(outputs, [sources]).score
        return {name: torch.tensor(value) for name, value in figures.items()}

    def review(self, figures: Mapping[str, float]) -> None:
        logger.info(
            "Transfer accuracy %.2f, self-BLEU %.1f.",
            figures["eval_transfer_accuracy"],
            figures["eval_self_bleu"],
        )
        if figures["eval_copies"] >= _COPYING:
            logger.warning(
                "The model has collapsed to copying: %.0f%% of its transfers equal their source. "
                "Use attribute noise, or a lower marker_strength.",
                100 * figures["eval_copies"],
            )
        elif figures["eval_repeats"] >= _ONE_OUTPUT:
            logger.warning(
                "The model has collapsed to one output, or a few: %.0f%% of its transfers equal "
                "another. If that lasts, lower learning_rate or cc_weight, or use no bottleneck.",
                100 * figures["eval_repeats"],
            )

    def describe(self) -> Metadata:
        counts = Counter(item.attribute for item in self.train)
        markers = self.transfer.markers and replace(
            self.markers, strong=self.recipe.transfer_strength
        )
        return Metadata(
            lowercase=is_lowercase([item.text for item in self.train]),
            transfer=asdict(replace(self.transfer, markers=markers)),
            provenance={
                "training_texts": {n: counts[i] for i, n in enumerate(self.transfer.attributes)}
            },
        )

    def _bare(self, text: str) -> list[int]:
        return list(self._core.encode(text, add_special_tokens=False).ids)

    def _start(self, attribute: int) -> list[int]:
        config = self.model.generation_config
        start = (config.decoder_start_token_id, config.forced_bos_token_id)
        return [token for token in start if token is not None] + self.transfer.codes[attribute]

    def _inputs(self, rows: list[list[int]]) -> dict[str, Tensor]:
        return encoder_inputs(rows, self.tokenizer.pad_token_id, self.model.device)
