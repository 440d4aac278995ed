"""Choose the pseudo-transfers that are worth a round trip, by models that judge no result."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from rapidfuzz.distance import Indel, Levenshtein
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoModelForSequenceClassification

from unbarb.check.exact import numbers
from unbarb.errors import InputError, ModelError
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime.hub import locate
from unbarb.training.fluency import Fluency
from unbarb.training.recipe import Recipe
from unbarb.write.markers import WORD, Markers
from unbarb.write.transfer import DEFAULT_DESTINATION

_GAIN = 0.6  # Of a strong marker's evidence: how far a proposal must move toward its destination.
_MARKER = 0.5  # And of the same: from how much a lost word counts as one.
# Fluency is a mean log-probability. A proposal may have this much less of it than its source,
# or if it is short, this much in all.
_STUMBLE, _STUMBLE_IN_ALL = 0.5, 3.5
# Beside fluency. The measures are kind to deleting and to padding, so those count as two edits.
_COSINE, _EDIT = 2.0, 0.12
_LEAD, _SURE = 0.1, 3.0  # Log-odds beyond `min_lead` earn this much each, up to that many.
_RELATED, _TRIES = 0.7, 2


class _Encoder:
    def __init__(self, auto_class: Any, name: str, device: torch.device) -> None:
        folder = locate(name)
        self.model = load_model(auto_class, folder).to(device).eval()
        self._tokenizer = load_tokenizer(folder)

    @torch.inference_mode()
    def __call__(self, *columns: list[str]) -> tuple[Any, Tensor]:
        inputs = self._tokenizer(*columns, padding=True, truncation=True, return_tensors="pt")
        return self.model(**inputs.to(self.model.device)), inputs.attention_mask


class TripChooser:
    def __init__(
        self, recipe: Recipe, markers: Markers, attributes: list[str], device: torch.device
    ) -> None:
        self._recipe, self._markers, self._attributes = recipe, markers, attributes
        one_way = recipe.entailment and recipe.relation == "entailment"
        if one_way and DEFAULT_DESTINATION not in attributes:
            raise InputError(
                "The entailment check needs an attribute named 'civil'. Give the milder corpus "
                "that name, or go without the check: --set entailment="
            )
        self._content = _Encoder(AutoModel, recipe.content, device)
        self._fluency = Fluency(recipe.fluency)
        self._fluency.model.to(device)
        if recipe.entailment:
            self._inference = _Encoder(
                AutoModelForSequenceClassification, recipe.entailment, device
            )
            labels = {name.lower(): i for i, name in self._inference.model.config.id2label.items()}
            if recipe.relation not in labels:
                raise ModelError(f"'{recipe.entailment}' has no label named '{recipe.relation}'.")
            self._relation = labels[recipe.relation]

    def choose(
        self, texts: Sequence[str], proposals: Sequence[Sequence[str]], to: int
    ) -> list[str | None]:
        """For each text, the best proposal that arrives at `to` and keeps its content, if any."""
        arrived = {
            text: kept
            for text, own in zip(texts, proposals, strict=True)
            if (kept := [one for one in sorted(set(own)) if self._arrives(text, one, to)])
        }
        ranked = self._ranked(arrived, to) if arrived else {}
        chosen: dict[str, str] = {}
        for turn in range(_TRIES):
            pairs = [(t, own[turn]) for t, own in ranked.items() if t not in chosen and own[turn:]]
            chosen.update(self._related(pairs, to))
        return list(map(chosen.get, texts))

    def _arrives(self, text: str, proposal: str, to: int) -> bool:
        markers = self._markers
        if not WORD.search(proposal) or numbers(proposal) != numbers(text):
            return False
        if _repeats(proposal) > _repeats(text) or self._strays(text, proposal, to):
            return False
        least = max(self._recipe.min_lead, markers.lead(text, to) + _GAIN * markers.strong)
        return markers.lead(proposal, to) >= least and not markers.strong_words(proposal, to)

    def _strays(self, text: str, proposal: str, to: int) -> bool:
        """Whether it loses over one word that is no marker, or is over one word longer.

        The trip back would teach the model to invent, and its next samples would stray further.
        """
        old, new = WORD.findall(text), WORD.findall(proposal)
        lost = [old[edit.src_pos] for edit in Indel.editops(old, new) if edit.tag == "delete"]
        plain = self._markers.lead("", to) - _MARKER * self._markers.strong
        kept = sum(self._markers.lead(word, to) > plain for word in lost) <= 1
        return not kept or len(new) > len(old) + 1

    def _ranked(self, proposals: dict[str, list[str]], to: int) -> dict[str, list[str]]:
        every = list(dict.fromkeys(one for text, own in proposals.items() for one in (text, *own)))
        output, real = self._content(every)
        pooled = normalize((output.last_hidden_state.float() * real[..., None]).sum(1))
        vectors = dict(zip(every, pooled.cpu().numpy(), strict=True))
        fluency = self._fluency(list(map(_closed, every)))

        def ranked(text: str, own: list[str]) -> list[str]:
            scores, old = {}, WORD.findall(text)
            stumble = max(_STUMBLE, _STUMBLE_IN_ALL / (len(old) + 1))
            for one in own:
                cosine, new = float(vectors[text] @ vectors[one]), WORD.findall(one)
                gain = fluency[_closed(one)] - fluency[_closed(text)]
                if cosine >= self._recipe.min_content and gain >= -stumble:
                    edits = Levenshtein.distance(old, new) + abs(len(old) - len(new))
                    sure = min(self._markers.lead(one, to) - self._recipe.min_lead, _SURE)
                    scores[one] = gain + _COSINE * cosine - _EDIT * edits + _LEAD * sure
            return sorted(scores, key=scores.__getitem__, reverse=True)

        return {text: ranked(text, own) for text, own in proposals.items()}

    def _related(self, pairs: list[tuple[str, str]], to: int) -> list[tuple[str, str]]:
        """Under entailment, the civil side may say less than the other, but nothing else."""
        if not (self._recipe.entailment and pairs):
            return pairs
        sides = [list(side) for side in zip(*pairs, strict=True)]
        if self._recipe.relation == "entailment" and self._attributes[to] != DEFAULT_DESTINATION:
            sides.reverse()
        output, _ = self._inference(*sides)
        chances = output.logits.float().softmax(1)[:, self._relation].tolist()
        return [pair for pair, chance in zip(pairs, chances, strict=True) if chance >= _RELATED]


def _repeats(text: str) -> int:
    return sum(one == other for one, other in pairwise(text.split()))


def _closed(text: str) -> str:
    """With a full stop, so that a sentence that breaks off is unlikely."""
    return f"{text}." if text[-1:].isalnum() else text
