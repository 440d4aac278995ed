"""A writer that edits in one pass of an encoder, such as the shipped small one.

As in LaserTagger (Malmi et al. 2019), each word is kept or deleted, and a deleted run gives way to
a phrase from a learned list. A word's move depends on that of the word before it, so a rewrite has
a probability, and the next likeliest costs no further pass.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from heapq import nlargest
from pathlib import Path

import numpy as np

from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.stages import Proposal
from unbarb.write.articles import with_articles_mended
from unbarb.write.changes import Change, Words, changed, words_of
from unbarb.write.transfer import require_civil


class Move(IntEnum):
    """The model's first columns. One for each phrase follows, and then one for any other."""

    KEEP = 0
    DELETE = 1
    INSERT = 2
    # After a deleted word:
    KEEP_AGAIN = 3
    DELETE_MORE = 4


_LEAST = -5.0  # In nats. Less likely rewrites are mostly garbled.
_WIDTH = 6
# Fitted on graded validation rewrites: a tagger's doubt tells twice what a decoder's does.
_SLOPE, _OFFSET = 2.0, 1.0
_PHRASES_TRIED = 3

_Run = tuple[int, int]


class TaggerWriter:
    turns = (1, 2)  # Of its candidates, the later ones next to never pass.

    def __init__(self, model: str | Path, hardware: Hardware, folder: Path | None = None) -> None:
        self.encoder = Encoder(model, hardware, folder)

    def __call__(self, sentences: list[str]) -> list[Iterator[str]]:
        encodings = list(map(self.encoder.encoding, sentences))
        fitting = [e.ids if len(e) <= self.encoder.max_tokens else e.ids[:1] for e in encodings]
        return [
            self._candidates(sentence, encoding.offsets, logits if len(logits) > 1 else None)
            for sentence, encoding, logits in zip(
                sentences, encodings, self.encoder.token_logits(fitting), strict=True
            )
        ]

    def generate(self, texts: list[str], to: str | None = None) -> list[str]:
        """Each text's likeliest rewrite, or the text itself where none is likely."""
        require_civil(to)
        self.encoder.require_fit(list(map(self.encoder.tokenise, texts)))
        pairs = zip(texts, self(texts), strict=True)
        return [str(next(filter(None, candidates), text)) for text, candidates in pairs]

    def _candidates(
        self, sentence: str, offsets: Sequence[tuple[int, int]], logits: np.ndarray | None
    ) -> Iterator[str]:
        if logits is not None:
            words = words_of(sentence)
            found = likeliest(logits[token_places(words, offsets)], self.encoder.metadata.phrases)
            for total, changes in found:
                text = with_articles_mended(sentence, changed(sentence, words, changes))
                yield Proposal(text, min(_SLOPE * total + _OFFSET, 0.0))


def token_places(words: Words, offsets: Sequence[tuple[int, int]]) -> list[int]:
    """The token that speaks for each word, and then the closing one, for the sentence's end."""
    ends = [end for _, end in offsets[1:-1]]
    return [1 + bisect_right(ends, word.start()) for word in words] + [len(offsets) - 1]


def likeliest(logits: np.ndarray, phrases: Sequence[str]) -> list[tuple[float, list[Change]]]:
    """Rewrites with their log-probabilities, from a row for each word and one for the end."""

    @cache
    def choices(first: int, end: int) -> list[tuple[float, Change]]:
        scores = logits[first, len(Move) :] + logits[max(first, end - 1), len(Move) :]
        scores = _log_softmax(scores)[:-1]
        best = np.argpartition(scores, -min(_PHRASES_TRIED, len(scores)))[-_PHRASES_TRIED:]
        return [(float(scores[index]), Change(first, end, phrases[index])) for index in best]

    found = []
    for total, runs in _likeliest_runs(logits):
        partial: list[tuple[float, list[Change]]] = [(total, [])]
        for run in runs:
            longer = ((t + more, [*done, c]) for t, done in partial for more, c in choices(*run))
            partial = nlargest(_WIDTH, (way for way in longer if way[0] > _LEAST))
        found += partial if runs else []
    return nlargest(_WIDTH, found)


def _likeliest_runs(logits: np.ndarray) -> list[tuple[float, tuple[_Run, ...]]]:
    """A beam search over which words go. A way is its score, its runs, and where one is open."""
    parts = logits[:, : Move.KEEP_AGAIN], logits[:, Move.KEEP_AGAIN : len(Move)]
    moves = np.hstack([_log_softmax(part) for part in parts])
    moves[-1, [Move.DELETE, Move.DELETE_MORE]] = -np.inf
    ways: list[tuple[float, tuple[_Run, ...], int]] = [(0.0, (), -1)]
    for place, (keep, delete, insert, keep_again, delete_more) in enumerate(moves.tolist()):
        longer = []
        for total, runs, opened in ways:
            if opened < 0:
                longer.append((total + keep, runs, -1))
                if total + delete > _LEAST:
                    longer.append((total + delete, runs, place))
                if total + insert > _LEAST:
                    longer.append((total + insert, (*runs, (place, place)), -1))
            else:
                longer.append((total + keep_again, (*runs, (opened, place)), -1))
                longer.append((total + delete_more, runs, opened))
        ways = sorted([way for way in longer if way[0] > _LEAST], reverse=True)[:_WIDTH]
    return [(total, runs) for total, runs, _ in ways]


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))
