"""CondBERT, from Dale et al., "Text Detoxification using Large Pre-trained Neural Models" (2021).

A bag-of-words regression finds the toxic words. BERT reads the sentence beside a masked copy, and
fills each gap with one or more tokens that are not toxic and are near the lost words in meaning.
"""

from collections.abc import Mapping, Sequence
from math import log
from statistics import harmonic_mean

import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn.functional import cosine_similarity
from transformers import AutoModelForMaskedLM

from unbarb.evaluation.listed_words import WORD
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime.hub import locate

BERT = "google-bert/bert-base-uncased"
_LEAST = 0.2  # The paper's t_min, of the most toxic word's weight.
# The paper states none of these.
_PENALTY, _SIMILARITY = 20.0, 10.0
_LONGEST, _BEAMS, _KEPT = 3, 2, 10
_CONTEXT = 120  # Characters on each side of a gap, which keeps two copies inside BERT's window.

Fill = tuple[list[int], list[float]]  # Tokens, and the probability of each.


def word_toxicity(toxic: Sequence[str], civil: Sequence[str]) -> dict[str, float]:
    """Each word's weight in a logistic regression, as a share of the largest, if above 0."""
    counter = CountVectorizer(analyzer=lambda text: WORD.findall(text.lower()))
    counts = counter.fit_transform([*toxic, *civil])
    model = LogisticRegression(max_iter=500).fit(counts, [1] * len(toxic) + [0] * len(civil))
    weights = zip(counter.get_feature_names_out(), model.coef_[0] / model.coef_.max(), strict=True)
    return {str(word): float(weight) for word, weight in weights if weight > 0}


class CondBert:
    def __init__(self, toxicity: Mapping[str, float], masked_lm: str = BERT) -> None:
        folder = locate(masked_lm)
        self._model = load_model(AutoModelForMaskedLM, folder).eval()
        self._tokenizer, self._toxicity = load_tokenizer(folder), toxicity
        self._bias = torch.full((self._model.config.vocab_size,), -torch.inf)
        for token, index in self._tokenizer.get_vocab().items():
            if token.removeprefix("##").isalpha():
                self._bias[index] = -_PENALTY * toxicity.get(token, 0)
        self._openers = self._bias.clone()
        pieces = [i for token, i in self._tokenizer.get_vocab().items() if token.startswith("##")]
        self._openers[pieces] = -torch.inf

    def __call__(self, text: str) -> str:
        """From the last gap to the first, so that offsets hold."""
        for start, end in reversed(self._gaps(text)):
            before, after = text[:start], text[end:]
            fill = self._best(before[-_CONTEXT:], text[start:end][:_CONTEXT], after[:_CONTEXT])
            text = before + fill + after
        return text

    def _gaps(self, text: str) -> list[tuple[int, int]]:
        scores = {w.span(): self._toxicity.get(w[0].lower(), 0) for w in WORD.finditer(text)}
        bar = max(_LEAST, max(scores.values(), default=0) / 2)
        gaps: list[tuple[int, int]] = []
        for start, end in (span for span, score in scores.items() if score > bar):
            joined = gaps and not text[gaps[-1][1] : start].strip()
            gaps.append((gaps.pop()[0] if joined else start, end))
        return gaps

    @torch.inference_mode()
    def _best(self, before: str, lost: str, after: str) -> str:
        left, old, right = self._tokenizer(
            [before, lost, after], add_special_tokens=False, split_special_tokens=True
        ).input_ids
        table = self._model.get_input_embeddings().weight

        def score(fill: Fill) -> float:
            near = cosine_similarity(table[fill[0]].mean(0), table[old].mean(0), dim=0).item()
            words = WORD.findall(self._tokenizer.decode(fill[0]))
            toxic = sum(self._toxicity.get(word, 0) for word in words)
            return log(harmonic_mean(fill[1]) + 1e-30) + _SIMILARITY * near - _PENALTY * toxic

        fills = [f for size in range(1, _LONGEST + 1) for f in self._fills(left, old, right, size)]
        return str(self._tokenizer.decode(max(fills, key=score)[0]))

    def _fills(self, left: list[int], old: list[int], right: list[int], size: int) -> list[Fill]:
        """Beam search over a gap of `size` masks, from left to right."""
        marks, fills = self._tokenizer, list[Fill]([([], [])])
        first = [marks.cls_token_id, *left, *old, *right, marks.sep_token_id]
        for place in range(size):
            fills, masks = fills[:_BEAMS], [marks.mask_token_id] * (size - place)
            rows = [[*first, *left, *done, *masks, *right, marks.sep_token_id] for done, _ in fills]
            logits = self._logits(torch.tensor(rows), len(first), len(first) + len(left) + place)
            top = (logits + (self._bias if place else self._openers)).softmax(1).topk(_KEPT)
            fills = [
                ([*done, token], [*chances, chance])
                for (done, chances), tokens, values in zip(fills, *top[::-1], strict=True)
                for token, chance in zip(tokens.tolist(), values.tolist(), strict=True)
            ]
            fills.sort(key=lambda fill: -harmonic_mean(fill[1]))
        return fills[:_KEPT]

    def _logits(self, tokens: Tensor, second: int, place: int) -> Tensor:
        segments = (torch.arange(tokens.shape[1]) >= second).long().expand_as(tokens)
        states = self._model.bert(tokens, token_type_ids=segments).last_hidden_state
        logits: Tensor = self._model.cls(states[:, place])
        return logits
