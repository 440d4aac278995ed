"""The sentences that timings share."""

import random

from unbarb.corpora import comments
from unbarb.corpora.labelled import judged_comments
from unbarb.corpora.paired import load_paired
from unbarb.read import read


def toxic_sentences():
    return [example.source for example in load_paired("paradetox").test]


def harmless_sentences():
    """Sentences of harmless Wikipedia comments that no model was trained on, of 4 to 20 words."""
    talk = [row["text"] for row in comments.rows("wiki-talk/gn.csv") if row["label"] == "0"]
    sentences = (passage.text for text in talk for passage in read(text))
    return [text for text in dict.fromkeys(sentences) if 3 < len(text.split()) <= 20]


def mixed_sentences(count):
    """All different, and every tenth one toxic."""
    splits, rng = load_paired("paradetox"), random.Random(0)
    toxic = [example.source for example in splits.test + splits.validation + splits.train]
    harmless = rng.sample(harmless_sentences(), count)
    return [harmless[i] if i % 10 else toxic[i // 10] for i in range(count)]


def mixed_comments(count):
    """Whole test comments of news, game chat, GitHub and replies, and every tenth one toxic."""
    rows = [(c.text(), toxic) for c, toxic in judged_comments("test") if c.site != "appdia"]
    random.Random(0).shuffle(rows)
    harmless, toxic = (
        [t for t, label in dict(rows).items() if label is want] for want in (False, True)
    )
    return [harmless[i] if i % 10 else toxic[i // 10] for i in range(count)]
