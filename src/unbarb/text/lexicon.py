"""The word lists of lexicon.toml."""

import tomllib
from pathlib import Path

with Path(__file__).with_suffix(".toml").open("rb") as _file:
    LISTS: dict[str, list[str]] = {k: words.split() for k, words in tomllib.load(_file).items()}


def plural(noun: str) -> str:
    if noun.endswith("y"):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "ch")) else "s")


def _both_numbers(name: str) -> list[str]:
    return LISTS[name] + [plural(noun) for noun in LISTS[name]]


_RUDE = [
    *LISTS["swearing"],
    *_both_numbers("insults"),
    *LISTS["intensifiers"],
    *LISTS["insulting"],
    *LISTS["abuse"],
    *_both_numbers("slurs"),
]

RUDE = frozenset(_RUDE)
SUSPECT = RUDE | frozenset(LISTS["doubtful"])
SLURS = frozenset(_both_numbers("slurs"))
INSULTS = frozenset(_both_numbers("insults") + LISTS["insulting"] + LISTS["abuse"])
INTENSIFIERS = frozenset(LISTS["intensifiers"])
NAMES = frozenset(LISTS["names"])
ENGLISH = frozenset(LISTS["english"])
DISGUISABLE = (*_RUDE, *LISTS["doubtful"], *LISTS["disguised"])
FUNCTION = frozenset(LISTS["function"])
NEGATIONS = frozenset(LISTS["negations"])
STAND_INS = frozenset(LISTS["stand_ins"])
VERDICTS = frozenset(_both_numbers("verdicts"))
PRAISE = frozenset(LISTS["praise"])
VIOLENCE = frozenset(LISTS["violence"])
IDENTITIES = frozenset(LISTS["identities"])
NUMBERS = frozenset(LISTS["numbers"])
