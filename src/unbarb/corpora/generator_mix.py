"""What the generator is trained on: written rewrites, typed in the many ways that people type.

A source and its rewrite are always restyled alike, so the model learns to copy its input's case,
spacing and punctuation, and whatever harmless text lies around the rude part.
"""

import random
import re
import string

from unbarb.corpora import comments
from unbarb.corpora.rewrites import written_rewrites
from unbarb.files.pairs import Example
from unbarb.text.lexicon import RUDE, SUSPECT

_HARMLESS = 400
_WORD = re.compile(r"\w+")
_MARK = re.compile(r"(\.{2,}|[^\w\s'-])")
_DISGUISES = [("[aeiou]", "*"), ("[aeiou]", ""), ("i", "1"), ("s", "$"), ("a", "@"), ("o", "0")]


def generator_mix() -> list[Example]:
    rng = random.Random(0)
    calm = [
        text.strip()
        for text in comments.calm_reddit()
        if len(text) < 90 and SUSPECT.isdisjoint(_WORD.findall(text.lower()))
    ]
    pairs = [_restyle(pair, calm, rng) for pair in written_rewrites().items()]
    pairs += [(text, text) for text in rng.sample(calm, _HARMLESS)]
    return [Example(source, (rewrite,)) for source, rewrite in pairs]


def _restyle(pair: tuple[str, ...], calm: list[str], rng: random.Random) -> tuple[str, ...]:
    def chance(share: float) -> bool:
        return rng.random() < share

    if chance(0.4):
        return tuple(map(_tokenised, pair))
    if chance(0.1):
        pair = (_disguised(pair[0], rng), pair[1])
    if chance(0.2):
        pair = tuple(text.rstrip(".,") for text in pair)
    elif chance(0.25):
        other = rng.choice(calm) if chance(0.85) else _link(rng)
        first = other[-1] in ".!?" and chance(0.7)
        pair = tuple(f"{other} {text}" if first else f"{text} {other}" for text in pair)
    if chance(0.12):
        pair = tuple(text.replace("'", "’") for text in pair)
    if chance(0.2):
        return tuple(text.lower() for text in pair)
    return tuple(text.upper() for text in pair) if chance(0.01) else pair


def _tokenised(text: str) -> str:
    """As research corpora have it: "i don 't know , sorry ."."""
    return " ".join(re.sub(r"\b'\b", " '", _MARK.sub(r" \1 ", text.lower())).split())


def _disguised(text: str, rng: random.Random) -> str:
    def disguise(word: re.Match[str]) -> str:
        if word[0].lower() not in RUDE:
            return word[0]
        forms = {word[0][0] + re.sub(*swap, word[0][1:], count=1) for swap in _DISGUISES}
        return rng.choice(sorted(forms | {word[0].upper()}))

    return _WORD.sub(disguise, text)


def _link(rng: random.Random) -> str:
    name = "".join(rng.choices(string.ascii_lowercase + string.digits, k=rng.randint(3, 7)))
    return rng.choice([f"https://example.com/{name}", f"@{name}", f"#{name}", f"r/{name}"])
