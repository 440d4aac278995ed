"""Decide whether a candidate may be returned."""

from collections.abc import Sequence

import numpy as np

from unbarb.options import Options
from unbarb.pipeline.detect import Detector
from unbarb.pipeline.models import Models
from unbarb.text.changes import Change
from unbarb.text.edits import to_edits
from unbarb.text.faults import content, find_fault
from unbarb.text.lexicon import RUDE
from unbarb.text.sentences import Passage, split_sentences
from unbarb.text.spans import apply_edits

# A rewrite must score under this share of the threshold: one that only just passes is what a
# search over many candidates finds first, and is often still rude.
TOXICITY_MARGIN = 0.9
MIN_SIMILARITY = 0.6
_ENDINGS = (
    *("'s", "n't", "'re", "'m", "'ll", "'ve", "'d", "s", "es", "ed", "d", "ing"),
    *("ly", "ness", "ful", "less", "lessly", "lessness", "able", "ably"),
)


class Checker:
    def __init__(self, models: Models, detector: Detector, options: Options) -> None:
        self._models, self._detector = models, detector
        self._limit = TOXICITY_MARGIN * options.threshold

    def fault(self, source: str, clause: Passage, changes: Sequence[Change]) -> str | None:
        """Why `changes` will not do, or None. The cheapest checks come first."""
        if fault := self.flaw(clause, changes):
            return fault
        removed = [word for change in changes for word in change.removed(clause)]
        added = [word for change in changes for word in change.added]
        text = apply_edits(source, to_edits(clause, changes), clause.start, clause.end)
        if not self.is_civil(text):
            return "still toxic"
        # Deleting rude words cannot change the rest, and a bare insult has no topic to compare.
        reworded = content([word.reading for word in removed]) or added
        topic = content([word.reading for word in clause.words])
        has_topic = len(topic) > 1 or (topic and 3 < len(removed) == len(clause.words))
        if reworded and has_topic and self._similarity(clause, text) < MIN_SIMILARITY:
            return "the meaning is changed"
        return None

    def flaw(self, clause: Passage, changes: Sequence[Change]) -> str | None:
        """The faults that need no model to be run."""
        removed = {word for change in changes for word in change.removed(clause)}
        words = [word.reading for word in clause.words if word not in removed]
        rude = RUDE.intersection(words + [word for change in changes for word in change.added])
        return find_fault(clause, changes, self._is_word) or ("still toxic" if rude else None)

    def is_civil(self, text: str) -> bool:
        return self._detector.toxicity([text])[0] < self._limit

    def _similarity(self, clause: Passage, text: str) -> float:
        """To the clause, or to the clause less its rude words, whichever is nearer."""
        polite = " ".join(word.reading for word in clause.words if word.reading not in RUDE)
        candidate = " ".join(sentence.plain() for sentence in split_sentences(text))
        vectors = self._models.meaning.encode([candidate, clause.plain(), polite])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return float((vectors[1:] @ vectors[0]).max())

    def _is_word(self, word: str) -> bool:
        """Whether a model's vocabulary of common words has it, give or take an affix."""
        if len(word) > 4 and self._models.generator.tokenizer.token_to_id(f"Ġ{word}") is not None:
            return True
        stems = {word, *(word.removesuffix(ending) for ending in _ENDINGS)}
        stems |= {f"{stem}e" for stem in stems if word.endswith("ing")}
        stems |= {
            stem.removeprefix(prefix)
            for stem in stems
            for prefix in ("un", "in", "im", "dis", "mis")
        }
        known = self._models.detector.tokenizer.token_to_id
        return any(known(stem) is not None for stem in stems if len(stem) > 2 or stem == word)
