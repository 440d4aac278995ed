"""Tell which sentences are clearly not English."""

import regex

from unbarb.read.english import COMMON_WORDS


def are_english(sentences: list[str]) -> list[bool]:
    return [_is_english(sentence) for sentence in sentences]


def _is_english(sentence: str) -> bool:
    words = regex.findall(r"\p{L}+", sentence.lower())
    if len(words) < 3 or sum(word in COMMON_WORDS for word in words) > 0.2 * len(words):
        return True
    import py3langid

    return bool(py3langid.classify(sentence)[0] == "en")
