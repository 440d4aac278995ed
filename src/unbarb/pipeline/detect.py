"""Score sentences for toxicity, threats and attacks on an identity."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise

import numpy as np

from unbarb.options import Options
from unbarb.results import Reason
from unbarb.runtime.encoder import Encoder
from unbarb.text.jargon import read_jargon
from unbarb.text.language import is_foreign
from unbarb.text.lexicon import IDENTITIES, RUDE, SLURS, SUSPECT, VIOLENCE
from unbarb.text.phrases import Phrases
from unbarb.text.sentences import Passage, split_clauses, split_sentences
from unbarb.text.spans import Word
from unbarb.text.words import NAME_READING

# A flagged sentence is refused from this probability of a threat or an attack on an identity.
# Laundering one is worse than a needless refusal, so less is enough beside a telling word.
REFUSE_AT = 0.2
REFUSE_WITH_CUE_AT = 0.05
# What the models read in place of a word that the user allows.
_ALLOWED_READING = "blue"


@dataclass(frozen=True)
class Scores:
    toxic: float = 0.0
    threat: float = 0.0
    identity_attack: float = 0.0

    @property
    def toxicity(self) -> float:
        return max(self.toxic, self.threat, self.identity_attack)


@dataclass(frozen=True)
class Finding:
    """A sentence with its scores, and each of its clauses with its toxicity."""

    sentence: Passage
    scores: Scores
    clauses: tuple[tuple[Passage, float], ...]

    @property
    def supported(self) -> bool:
        return bool(self.clauses)

    @property
    def refusal(self) -> Reason | None:
        """Why a flagged sentence has no civil form that means the same, if it has none."""
        words = {word.reading for word in self.sentence.words}
        threat, attack = self.scores.threat, 1.0 if words & SLURS else self.scores.identity_attack
        threatens = threat >= (REFUSE_WITH_CUE_AT if words & VIOLENCE else REFUSE_AT)
        attacks = attack >= (REFUSE_WITH_CUE_AT if words & IDENTITIES else REFUSE_AT)
        if threatens and not (attacks and attack > threat):
            return "threat"
        return "identity_attack" if attacks else None


class Detector:
    """Remembers every score, so one is made for a batch of texts and then dropped."""

    def __init__(self, model: Encoder, options: Options) -> None:
        self._model, self._options = model, options
        self._allow, self._block = Phrases(options.allow), Phrases(options.block)
        self._known: dict[str, Scores] = {"": Scores()}

    def examine(self, texts: Sequence[str], *, any_language: bool = False) -> list[list[Finding]]:
        """Each text's sentences, scored."""
        split = [split_sentences(text) for text in texts]
        found = iter(self.examine_sentences(chain(*split), any_language=any_language))
        return [list(islice(found, len(sentences))) for sentences in split]

    def examine_sentences(
        self, sentences: Iterable[Passage], *, any_language: bool = False
    ) -> list[Finding]:
        parsed = [self._parse(sentence, any_language) for sentence in sentences]
        self._score(view for _, _, views in parsed for view in views)
        return [self._finding(*parts) for parts in parsed]

    def toxicity(self, texts: Sequence[str]) -> list[float]:
        """The toxicity of proposed rewrites, which no guess at their language may excuse."""
        return [worst(findings) for findings in self.examine(texts, any_language=True)]

    def blocked(self, passage: Passage) -> set[Word]:
        return self._block.find(passage)

    def suspects(self, clause: Passage) -> set[Word]:
        """The words that are rude on their face."""
        return {word for word in clause.words if word.reading in SUSPECT} | self.blocked(clause)

    def culprits(self, clause: Passage) -> set[Word]:
        """The suspects, and the words that the score depends on most once those are gone."""
        found = self.suspects(clause)
        words = [word for word in clause.words if word not in found]
        free = [word for word in words if not word.protected]
        views = [" ".join(w.reading for w in words if w is not gone) for gone in [None, *free]]
        self._score(views)
        whole, *without = (_logit(self._known[view].toxicity) for view in views)
        if free and whole > _logit(self._options.threshold / 2):
            drops = whole - np.array(without)
            found |= {w for w, drop in zip(free, drops, strict=True) if drop >= 0.6 * drops.max()}
        return found

    def _parse(
        self, sentence: Passage, any_language: bool
    ) -> tuple[Passage, list[Passage], list[str]]:
        """The sentence, its clauses (none if it is not English), and what the model is to read."""
        if self._options.allow:
            allowed = self._allow.find(sentence) - self.blocked(sentence)
            words = [
                replace(word, reading=_ALLOWED_READING, protected=True) if word in allowed else word
                for word in sentence.words
            ]
            sentence = replace(sentence, words=tuple(words))
        if not any_language and not self.blocked(sentence) and is_foreign(sentence):
            return sentence, [], []
        sentence = self._with_plain_subjects(read_jargon(sentence))
        clauses = split_clauses(sentence)
        views = ["" if all(w.protected for w in c.words) else c.plain() for c in clauses]
        # A threat or an attack may lie across a cut, so neighbours are also read together.
        return sentence, clauses, views + [f"{one} {other}" for one, other in pairwise(views)]

    def _with_plain_subjects(self, sentence: Passage) -> Passage:
        """Read a rare name as a common one. In pieces, it can look like a disguised insult."""
        words = list(sentence.words)
        for index, (word, following) in enumerate(pairwise(sentence.words)):
            named = sentence.spelling(word).istitle() and following.reading in ("is", "was", "has")
            if named and not word.protected and word.reading not in SUSPECT:
                rude = any(part in word.reading for part in RUDE if len(part) > 3)
                if not rude and self._model.tokenizer.token_to_id(word.reading) is None:
                    words[index] = replace(word, reading=NAME_READING, protected=True)
        return replace(sentence, words=tuple(words))

    def _finding(self, sentence: Passage, clauses: list[Passage], views: list[str]) -> Finding:
        scores = [self._known[view] for view in views]
        blocked = self.blocked(sentence)
        each = [
            (clause, 1.0 if blocked.intersection(clause.words) else score.toxicity)
            for clause, score in zip(clauses, scores, strict=False)
        ]
        overall = Scores(
            max((toxicity for _, toxicity in each), default=0.0),
            max((score.threat for score in scores), default=0.0),
            max((score.identity_attack for score in scores), default=0.0),
        )
        return Finding(sentence, overall, tuple(each))

    def _score(self, views: Iterable[str]) -> None:
        if not (new := [view for view in dict.fromkeys(views) if view not in self._known]):
            return
        metadata = self._model.metadata
        slope, intercept = np.array(metadata.calibration).T
        probabilities = 1 / (1 + np.exp(-(slope * self._model.encode(new) + intercept)))
        for view, row in zip(new, probabilities.round(4).tolist(), strict=True):
            self._known[view] = Scores(**dict(zip(metadata.labels, row, strict=True)))


def worst(findings: Iterable[Finding]) -> float:
    return max((finding.scores.toxicity for finding in findings), default=0.0)


def _logit(probability: float) -> float:
    return float(np.log((probability + 1e-4) / (1 - probability + 1e-4)))
