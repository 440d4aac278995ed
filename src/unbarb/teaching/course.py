"""From corrections to a lesson, and to its errors on rows that it was not taught."""

from collections.abc import Iterator, Sequence

import numpy as np

from unbarb.corpora.labelled import written_sentences
from unbarb.corpora.splits import hash_fraction
from unbarb.detect.classifier import model_input
from unbarb.detect.lesson import Lesson
from unbarb.read import Markup, read
from unbarb.rules import GRAVE, Policy
from unbarb.runtime.encoder import Encoder, sigmoid
from unbarb.teaching.corrections import TOXIC, Correction, key_of
from unbarb.teaching.fitting import Claim, Fitter, Sentences

FOLDS = 5
_ANCHORS = 1200
_MOST_SENTENCES = 50
_TAUGHT_IF_NAMED = ("condescension", "self_harm")
_PLAUSIBLE = -2  # A logit.


def sentences_of(text: str, markup: Markup) -> list[str]:
    found = [model_input(p.speech) for p in read(text, markup) if p.english and p.speech]
    return found[:_MOST_SENTENCES]


class Course:
    """Beside the site's rows are anchors: sentences that keep what the detector makes of them.

    They hold threats and attacks in place, and all else as far as the rows are only its mistakes.
    """

    def __init__(
        self,
        corrections: Sequence[Correction],
        sentences: Sequence[Sequence[str]],
        encoder: Encoder,
        policy: Policy,
    ) -> None:
        self._corrections, self._labels, self._policy = corrections, encoder.metadata.labels, policy
        written = written_sentences()
        anchors = written[:: len(written) // _ANCHORS]
        self._sentences = Sentences.of([*sentences, *([model_input(a)] for a in anchors)], encoder)
        self._fitter = Fitter(self._sentences, encoder.tokenizer.get_vocab_size())
        self._own = self._sentences.worst()
        self._named = {label for correction in corrections for label in correction.labels}
        self.toxic = np.array([bool(c.labels & {TOXIC, *policy.edited}) for c in corrections])
        self.before = self.probabilities(self._own[: len(corrections)])
        self.mistaken = float(np.mean(self.verdicts(self.before) != self.toxic))

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """Of the categories that the policy edits."""
        return sigmoid(logits[:, self._columns(self._policy.edited)])

    def verdicts(self, probabilities: np.ndarray) -> np.ndarray:
        thresholds = [self._policy.thresholds[n] for n in self._policy.edited if n in self._labels]
        return np.asarray((probabilities >= thresholds).any(axis=1))

    def lesson(self, rows: Sequence[int] | None = None) -> Lesson:
        rows = range(len(self._corrections)) if rows is None else rows
        # A sample of a site's posts has few mistakes. A list of nothing else says little of it.
        doubt = float(np.clip((self.mistaken - 0.3) / 0.5, 0, 1))
        claims = [c._replace(weight=1 - 0.75 * doubt) for row in rows for c in self._claims(row)]
        claims = [claim for claim in [*claims, *self._anchors(doubt)] if claim.columns]
        return self._fitter.fit(claims, 1 - doubt)

    def cross_validated(self) -> np.ndarray:
        """As `before`, each row's from a lesson without it. Rows of one text share a fold."""
        keys = [key_of(correction.text) for correction in self._corrections]
        order = sorted(
            dict(zip(keys, self.toxic, strict=True)).items(),
            key=lambda k: (k[1], hash_fraction(k[0])),
        )
        fold_of = {key: place % FOLDS for place, (key, _) in enumerate(order)}
        folds, after = np.array([fold_of[key] for key in keys]), np.empty_like(self.before)
        for fold in np.unique(folds):
            logits = self._sentences.worst(self.lesson(np.flatnonzero(folds != fold).tolist()))
            after[folds == fold] = self.probabilities(logits[: len(keys)])[folds == fold]
        return after

    def _claims(self, row: int) -> Iterator[Claim]:
        labels, own = self._corrections[row].labels, self._own[row]
        if TOXIC in labels:  # The mildest kind, unless the detector sees signs of another.
            edited = self._columns(self._policy.edited)
            grave = self._columns(GRAVE)
            likely = [c for c in edited if own[c] > (0 if c in grave else _PLAUSIBLE)]
            yield Claim(row, sorted({*likely, *self._columns(["insult"])}), True)
            return
        yield from (Claim(row, self._columns([label]), True) for label in labels)
        denied = {*self._policy.edited, *(self._named & {*_TAUGHT_IF_NAMED})} - labels
        if labels:  # A graver category hides a milder one, and a moderator may name just one.
            denied -= {"condescension", *(["insult", "profanity"] if labels & {*GRAVE} else [])}
        # A threat's score is lowered only where the detector was near to seeing one.
        sound = [c for c in self._columns(GRAVE) if own[c] < _PLAUSIBLE]
        yield Claim(row, [c for c in self._columns(sorted(denied)) if c not in sound], False)

    def _anchors(self, doubt: float) -> Iterator[Claim]:
        grave = self._columns((*GRAVE, "self_harm"))
        for text in range(len(self._corrections), len(self._own)):
            for column in range(len(self._labels)) if doubt else grave:
                yield Claim(text, [column], None, 1 if column in grave else doubt)

    def _columns(self, names: Sequence[str]) -> list[int]:
        return [self._labels.index(name) for name in names if name in self._labels]
