"""Detoxify's model as a peer, in int8. It reads a comment whole, up to 512 tokens."""

import json

from scipy.special import expit

from unbarb.paths import cache_dir
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware

NAME = "unitary/toxic-bert"


def toxic_bert(texts):
    folder, stored = cache_dir("peers") / "toxic-bert", cache_dir("peers") / "toxic-bert.json"
    if not folder.exists():
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        for kind in (AutoModelForSequenceClassification, AutoTokenizer):
            kind.from_pretrained(NAME).save_pretrained(folder)
    known = json.loads(stored.read_bytes()) if stored.exists() else {}
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        scores = expit(Encoder(folder, Hardware()).encode(new)[:, 0])
        known |= zip(new, scores.tolist(), strict=True)
        stored.write_text(json.dumps(known), encoding="ascii")
    return [known[text] for text in texts]
