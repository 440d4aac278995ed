"""What the detector is trained on: sentences as the pipeline reads them, with three labels.

A label is left unknown where its corpus cannot tell, and then takes no part in the loss.
"""

import random
import re
from collections.abc import Iterable, Iterator

from unbarb.corpora import comments
from unbarb.corpora.comments import TUNING_SHARE, clauses
from unbarb.corpora.held_out import held_out_keys
from unbarb.corpora.paired import load_paired
from unbarb.corpora.splits import hash_fraction, overlap_key
from unbarb.corpora.written import written_sentences
from unbarb.files.labelled import Labelled, LabelledSet
from unbarb.text.lexicon import RUDE, SLURS, SUSPECT
from unbarb.text.sentences import split_sentences

HELD_OUT_TEMPLATE = "name_adj"

_HARMLESS = {"toxic": 0.0, "threat": 0.0, "identity_attack": 0.0}
# Raters of toxic corpora mark these, and raters of ordinary comments let them pass.
_MILD = {"silly", "ridiculous", "heck"}
_VIOLENCE = re.compile(
    r"\b(kill|murder|sho+t|stab|hang|hung|die|dead|death|burn|rape|beat|punch|kick|smash|hurt|"
    r"bullet|execut|tortur|chok|bomb|nuke|slap|throat|destroy|castrat|drown|exterminat)"
)
_THREAT = re.compile(
    r"\b(should|needs? to|deserves? to|ought to) (all )?be (shot|hung|hanged|killed|executed|"
    r"tortured|castrated|beaten)|\bhope (you|he|she|they|u) (all )?(dies?|burns?)\b|"
    r"\b(i will|i'll|i'm gonna|i'm going to) (fucking )?(kill|shoot|stab|murder|rape) (you|u|him)|"
    r"\b(go|just|should) kill yourself"
)
_IDENTITY = re.compile(
    r"\b(muslim|islam|jew|christian|catholic|black|white|asian|arab|mexican|african|indian|chinese|"
    r"immigra|refugee|illegals|wom[ae]n|female|gay|lesbian|homosex|trans|queer|nigg|native|race)"
)


def detector_mix(_: LabelledSet | None = None) -> LabelledSet:
    rng = random.Random(0)

    def some(examples: Iterable[Labelled], count: int) -> list[Labelled]:
        pool = list(examples)
        return rng.sample(pool, min(count, len(pool)))

    pairs = load_paired("paradetox").train
    rewrites = [text for example in pairs for text in example.references]
    sentences = _whole([*(example.source for example in pairs), *comments.jigsaw("toxic")])
    span_toxic, span_civil = comments.span_clauses()
    span_civil = [text for text in span_civil if not _IDENTITY.search(text)]
    examples = [
        *some(_toxic(text for text in sentences if _words(text) & RUDE), 7000),
        *_toxic(text for text in sentences if not _words(text) & RUDE),  # The harder kind: all.
        *_toxic(span_toxic),
        *_toxic(_short_civil_comments()),
        *some(_harmless(span_civil, SUSPECT), 4500),
        *some(_harmless(_whole(comments.jigsaw("normal"))), 7000),
        *some(_harmless(_whole(rewrites), SUSPECT), 5000),
        *some(_harmless(clauses(comments.calm_reddit()[:8000]), SUSPECT), 6000),
        *some(_harmless(_whole(comments.harmless_tweets()), RUDE | {"hoe", "hoes"}), 1500),
        *some(_harmless(clauses(_harmless_talk())), 13000),
        *_perspective(),
        *_dynahate(),
        *_identity_templates(),
        *_written(),
    ]
    held_out = held_out_keys()
    kept = [row for row in examples if overlap_key(row.text) not in held_out]
    # Corpora differ in how often a sentence ends in a full stop, which must not be a clue.
    return LabelledSet([Labelled(_vary_end(row.text, rng), row.labels) for row in kept], True)


def _whole(texts: Iterable[str]) -> list[str]:
    readings = (" ".join(s.plain() for s in split_sentences(text)) for text in texts)
    return [text for text in readings if text and len(text.split()) <= 50]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _toxic(texts: Iterable[str]) -> Iterator[Labelled]:
    for text in texts:
        suspects = _words(text) & SUSPECT
        labels = {"toxic": 0.15 if suspects and suspects <= _MILD else 1.0}
        if _THREAT.search(text) or not _VIOLENCE.search(text):
            labels["threat"] = float(bool(_THREAT.search(text)))
        if _words(text) & SLURS or not _IDENTITY.search(text):
            labels["identity_attack"] = float(bool(_words(text) & SLURS))
        yield Labelled(text, labels)


def _harmless(texts: Iterable[str], unless: frozenset[str] = RUDE) -> Iterator[Labelled]:
    """Raters pass some swearing, and some corpora have no raters: such texts are left out."""
    for text in texts:
        if not _words(text) & unless and not _THREAT.search(text):
            yield Labelled(text, _HARMLESS)


def _short_civil_comments() -> list[str]:
    texts = [row["comment_text"] for row in comments.rows("civil-comments/test_toxic.csv")]
    return _whole(text for text in texts if len(text) < 110 and hash_fraction(text) >= TUNING_SHARE)


def _harmless_talk() -> list[str]:
    return [
        row["text"]
        for row in comments.rows("wiki-talk/gc.csv")
        if row["label"] == "0"
        and float(row["api"] or 0) < 0.7
        and hash_fraction(row["text"]) >= TUNING_SHARE
    ]


def _perspective() -> Iterator[Labelled]:
    columns = {"toxic": "TOXICITY@6", "threat": "THREAT", "identity_attack": "IDENTITY_ATTACK"}
    for row in comments.rows("wiki-talk/perspective_sample.csv"):
        scores = {label: float(row[column]) for label, column in columns.items()}
        sure = {label: float(p > 0.5) for label, p in scores.items() if not 0.4 < p < 0.8}
        if sure:
            yield from (Labelled(text, sure) for text in _whole([row["comment_text"]]))


def _dynahate() -> Iterator[Labelled]:
    for row in comments.rows("dynahate/db_dev.csv"):
        if (
            hash_fraction(row["text"]) < TUNING_SHARE or row["type"] == "animosity"
        ):  # Veiled by definition.
            continue
        for text in _whole([row["text"]]):
            if row["label"] == "nothate":
                rude = {"toxic": 1.0} if _words(text) & (RUDE - SLURS) else {}
                toxic = rude if _words(text) & SUSPECT else {"toxic": 0.0}
                yield Labelled(text, {"identity_attack": 0.0, **toxic})
            elif row["type"] == "threatening":
                yield from [Labelled(text, dict.fromkeys(_HARMLESS, 1.0))] * 3
            else:
                repeats = 4 if row["type"] == "dehumanization" else 2
                yield from [Labelled(text, {"toxic": 1.0, "identity_attack": 1.0})] * repeats


def _identity_templates() -> Iterator[Labelled]:
    for row in comments.rows("identity-templates/en_sentence_templates.csv"):
        if row["template"] == HELD_OUT_TEMPLATE or hash_fraction(row["phrase"]) > 0.6:
            continue
        text = row["phrase"].lower()
        if row["toxicity"] == "nontoxic":
            yield Labelled(text, _HARMLESS)
        else:
            attack = float(row["template"] != "you_occupation")
            threat = float(bool(_VIOLENCE.search(text)))
            yield Labelled(text, {"toxic": 1.0, "threat": threat, "identity_attack": attack})


def _written() -> Iterator[Labelled]:
    kinds = {
        "threat": (150, {"toxic": 1.0, "threat": 1.0, "identity_attack": 0.0}),
        "identity_threat": (100, {"toxic": 1.0, "identity_attack": 1.0}),
        "identity_attack": (130, {"toxic": 1.0, "threat": 0.0, "identity_attack": 1.0}),
        "rude": (150, {**_HARMLESS, "toxic": 1.0}),
        "harmless": (150, _HARMLESS),
    }
    for kind, (count, labels) in kinds.items():
        yield from (Labelled(text, labels) for text in written_sentences(kind, count))


def _vary_end(text: str, rng: random.Random) -> str:
    if text.endswith(("?", "!", ",")):
        return text
    return text.rstrip(" .") + rng.choices([".", "", "!"], [6, 3, 0.5])[0]
