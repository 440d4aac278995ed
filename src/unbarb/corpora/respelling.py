"""The other ways in which people type a training sentence."""

import random
import re

_WORD = re.compile(r"[A-Za-z]{4,}")
_MARK = re.compile(r"(\.{2,}|[^\w\s'-])")
_SLIPS = [("[aeiou]", ""), ("i", "1"), ("e", "3"), ("o", "0"), ("ck", "k"), (r"(\w)", r"\1\1")]
_MASKS = [("[aeiou]", "*"), (r"\w\w", "**"), (r"\w(?=\w)", "#"), ("s", "$"), ("a", "@"), ("i", "!")]


def disguised(text: str, rewrite: str | None, rng: random.Random) -> str:
    """`text` with a word that `rewrite` takes out in disguise. With none, any word is mistyped."""
    kept = set(_WORD.findall((rewrite or "").lower()))
    words = [match for match in _WORD.finditer(text) if match[0].lower() not in kept]
    if not words or (rewrite is not None and len(words) > 2):
        return text
    match = rng.choice(words)
    word, swaps = match[0], _SLIPS if rewrite is None else _SLIPS + _MASKS
    forms = {word[0] + re.sub(*swap, word[1:], count=1) for swap in swaps} - {word}
    return text[: match.start()] + rng.choice(sorted(forms)) + text[match.end() :]


def run_together(text: str) -> str:
    return re.sub(r"[ ,']", "", text)


def tokenised(text: str) -> str:
    """As research corpora have it: "i don 't know , sorry ."."""
    return " ".join(re.sub(r"\b'\b", " '", _MARK.sub(r" \1 ", text.lower())).split())
