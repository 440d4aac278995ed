"""CAE-T5 whose round trips are of whole sentences, so that it reads the word it is to change."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from unbarb.pretrained import torch_device
from unbarb.training.cae import CaeTask, TextItem
from unbarb.training.likelihood import score_texts
from unbarb.training.objectives import lm_loss
from unbarb.training.proposals import Proposer
from unbarb.training.recipe import Recipe
from unbarb.training.trips import TripChooser

logger = logging.getLogger(__name__)


class CycleTask(CaeTask):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        if recipe.cc_weight:
            self.transfer = replace(self.transfer, whole=True, min_lead=recipe.min_lead)
            device = torch.device(torch_device(recipe.device))
            self.chooser = TripChooser(recipe, self.markers, self.transfer.attributes, device)

    def losses(self, model: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        """A text with a good pseudo-transfer makes the trip both ways. The others are denoised."""
        items, recipe = batch["items"], self.recipe
        rng, others = self._draw(model, items)
        cycling = recipe.cc_weight and (self.progress >= recipe.cycle_start or not model.training)
        chosen = self.pseudo_transfers(items, others) if cycling else [None] * len(items)
        rows: dict[str, list[tuple[list[int], str, int]]] = {"dae": [], "cc": [], "out": []}
        for item, to, pseudo in zip(items, others, chosen, strict=True):
            if pseudo is None:
                rows["dae"].append((self._noise(item, to, rng), item.text, item.attribute))
            else:
                rows["cc"].append((self._core.encode(pseudo).ids, item.text, item.attribute))
                if recipe.outward_weight:
                    rows["out"].append((item.tokens, pseudo, to))
        sources, texts, attributes = zip(*chain(*rows.values()), strict=True)
        targets = {k: v.to(self.model.device) for k, v in self._targets(texts, attributes).items()}
        targets["owners"] = torch.arange(len(sources), device=self.model.device)
        scored = score_texts(self.model, model, self._inputs(list(sources)) | targets)

        weights = {
            "dae": recipe.dae_weight,
            "cc": recipe.cc_weight,
            "out": recipe.cc_weight * recipe.outward_weight,
        }
        losses, done = {}, 0
        for name, part in rows.items():
            if part:
                losses[name] = lm_loss(scored[done : done + len(part)])
                done += len(part)
        total = torch.stack([weights[n] * len(rows[n]) * losses[n] for n in losses]).sum()
        losses |= {"loss": total / len(items), "trips": torch.tensor(len(rows["cc"]) / len(items))}
        return losses if model.training else losses | self._figures(items, others)

    def pseudo_transfers(self, items: list[TextItem], destinations: list[int]) -> list[str | None]:
        """Sampled afresh at each step, so that they improve with the model."""
        chosen: dict[int, str | None] = {}
        for to in set(destinations):
            rows = [row for row, destination in enumerate(destinations) if destination == to]
            texts = [items[row].text for row in rows]
            samples = self.propose(texts, to, self._start(to), self.recipe.cycle_samples)
            chosen.update(zip(rows, self.chooser.choose(texts, samples, to), strict=True))
        return [chosen[row] for row in range(len(items))]

    def review(self, figures: Mapping[str, float]) -> None:
        super().review(figures)
        if self.recipe.cc_weight and not figures["eval_trips"]:
            logger.warning(
                "No validation text made a round trip, so the cycle has nothing to learn from. "
                "If that lasts, lower min_lead or min_content, or check that content, fluency and "
                "entailment read this language."
            )

    @cached_property
    def propose(self) -> Proposer:
        """Made on first use, when the model is on its device."""
        used = [set[int]() for _ in self.transfer.codes]
        for item in self.train:
            used[item.attribute].update(item.tokens)
        return Proposer(self.model, self._core, self.transfer, self.markers, used)
