"""Ways to put a text in another attribute, sampled from the model that is being trained."""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import normalize

from unbarb.training.sampling import encoder_inputs, evaluating, sample
from unbarb.write.changes import Change, changed, words_of
from unbarb.write.markers import Markers
from unbarb.write.transfer import Transfer

Spans = list[tuple[int, int]]
_NEARNESS = 8.0  # What a cosine of 1 with a hidden token adds to a logit.
_URGE, _TELLING = 1.5, 2.0  # What is added to a logit, and the evidence that earns it.
_ROOM = 3


class Proposer:
    """`used` holds the tokens of each attribute's corpus."""

    def __init__(
        self,
        model: Any,
        tokenizer: Tokenizer,
        transfer: Transfer,
        markers: Markers,
        used: Sequence[set[int]],
    ) -> None:
        self._model, self._tokenizer, self._used = model, tokenizer, used
        self._transfer, self._markers = transfer, markers
        self._evidence = [
            torch.tensor(markers.token_evidence(tokenizer.get_vocab(), to), device=model.device)
            for to in range(len(used))
        ]

    def __call__(
        self, texts: Sequence[str], to: int, start: list[int], count: int
    ) -> list[list[str]]:
        """One sample from each whole text.

        One with a strong marker gets the rest of `count` with its markers masked, and deletions.
        """
        proposals: list[list[str]] = [[] for _ in texts]
        owners, rows, hidden = [], [], []
        for own, text in zip(proposals, texts, strict=True):
            encoding, found = self._tokenizer.encode(text), self._markers.find(text, to)
            gaps: list[Spans] = [[]]
            if max(found.values(), default=0) >= self._markers.strong:
                gaps += [list(found)] * (count - 1)
                own += _deletions(text, list(found))
            for spans in gaps:
                owners.append(own)
                rows.append(self._transfer.hide(text, encoding, spans))
                hidden.append(sorted({*encoding.ids} - {*rows[-1]}))
        for own, written in zip(owners, self._sample(rows, hidden, to, start), strict=True):
            own.append(written.strip())
        return proposals

    def _sample(
        self, rows: list[list[int]], hidden: list[list[int]], to: int, start: list[int]
    ) -> list[str]:
        device, evidence = self._model.device, self._evidence[to]
        allowed = torch.tensor(sorted(self._used[to].union(*rows)), device=device)
        allowed = allowed[evidence[allowed] > -self._markers.strong]
        inputs = encoder_inputs(rows, self._model.config.pad_token_id, device)
        with evaluating(self._model):
            # No guidance: a model that learns from its guided samples drifts into repeating itself.
            bias = self._nearness(hidden, allowed)
            # A whole text is mostly copied, unless the destination's own markers are favoured.
            bias[[not tokens for tokens in hidden]] += _URGE * (evidence[allowed] >= _TELLING)
            limit = max(map(len, rows)) + _ROOM
            written = sample(self._model, inputs, start, allowed=allowed, bias=bias, limit=limit)
        return list(self._tokenizer.decode_batch(written))

    def _nearness(self, hidden: list[list[int]], allowed: Tensor) -> Tensor:
        """A gap is likelier filled with a token like those that it hides, but not with them."""
        table = self._model.get_input_embeddings().weight
        vectors = table[allowed]
        centre = vectors.mean(0)
        lost = torch.stack([(table[tokens] - centre).sum(0) for tokens in hidden])
        bias = _NEARNESS * (normalize(lost) @ normalize(vectors - centre).T).float()
        for row, tokens in zip(bias, hidden, strict=True):
            row[torch.isin(allowed, allowed.new_tensor(tokens))] = 0
        return bias


def _deletions(text: str, spans: Spans) -> list[str]:
    """Without the markers, and also without the word before each, as in "the hell"."""
    words = words_of(text)
    places = {i for i, word in enumerate(words) if any(a <= word.start() < b for a, b in spans)}
    gone = (places, places | {place - 1 for place in places if place})
    return [changed(text, words, [Change(i, i + 1, "") for i in sorted(some)]) for some in gone]
