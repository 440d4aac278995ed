"""Tell whether a sentence is clearly not English."""

from functools import cache
from typing import Any

import regex

from unbarb.text.lexicon import ENGLISH, LISTS, SUSPECT
from unbarb.text.sentences import Passage

# Widely written languages in the Latin script. Rarer ones mostly attract slang and names.
_LANGUAGES = """en af az ca cs cy da de es et eu fi fr ga hr hu id is it lt lv ms nl no pl pt ro sk
sl sq sv sw tl tr vi"""
_IN_NAMES = ("de", "la", "le", "van", "von", "der", "da", "di", "del", "bin", "al", "y")
_EVIDENCE = ENGLISH | (SUSPECT - set(LISTS["international"]))
_ENGLISH_SHARE = 0.2
_ENGLISH_PROBABILITY = 0.02


def is_foreign(sentence: Passage) -> bool:
    """Doubt counts as English, so that the sentence is checked."""
    words = [w for w in sentence.words if not w.protected and not regex.search(r"\d", w.reading)]
    if not words or sum(w.reading in _EVIDENCE for w in words) > _ENGLISH_SHARE * len(words):
        return False
    letters = "".join(word.reading for word in words)
    if 2 * len(regex.findall(r"\p{Latin}", letters)) < len(letters):
        return len(letters) > 1
    # Names, titles and signatures are capitalised, and are in no language.
    named = all(sentence.spelling(w).istitle() or w.reading in _IN_NAMES for w in words)
    if named or len({word.reading for word in words if len(word.reading) > 1}) < 3:
        return False
    text = " ".join(map(sentence.spelling, words))
    return bool(dict(identifier().rank(text))["en"] < _ENGLISH_PROBABILITY)


@cache
def identifier() -> Any:
    """Loading takes about a second, and most English never needs it."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    model.set_languages(_LANGUAGES.split())
    # A new one, since the old keeps the tables of every language.
    parts = model.nb_ptc, model.nb_pc, model.nb_classes, model.tk_nextmove, model.tk_output
    return LanguageIdentifier(*parts, norm_probs=True, tk_row=model.tk_row)
