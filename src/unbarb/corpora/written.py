"""Expand the model-written templates of written.toml."""

import random
import re
import tomllib
from pathlib import Path

from unbarb.text import lexicon

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_TOP_LEVEL_BAR = re.compile(r"\|(?![^()]*\))")


def written_sentences(kind: str, per_template: int) -> list[str]:
    """Up to `per_template` different sentences from each template of one kind. Always the same."""
    with Path(__file__).with_suffix(".toml").open("rb") as file:
        written = tomllib.load(file)
    lists = lexicon.LISTS
    slots = {name: _TOP_LEVEL_BAR.split(items) for name, items in written["slots"].items()} | {
        "insult": lists["insults"],
        "insults": [lexicon.plural(noun) for noun in lists["insults"]],
        "insulting": lists["insulting"],
        "swear": lists["intensifiers"] + ["damn", "fucking", "bloody"] * 4,
        "slur": lists["slurs"],
        "slurs": [lexicon.plural(noun) for noun in lists["slurs"]],
    }
    rng = random.Random(kind)

    def expand(text: str) -> str:
        while "(" in text or "{" in text:
            text = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)
            text = _SLOT.sub(lambda match: f"({rng.choice(slots[match[1]])})", text)
        return " ".join(text.split()).replace(" ,", ",")

    templates = written["templates"][kind].strip().splitlines()
    return list(dict.fromkeys(expand(line) for line in templates for _ in range(per_template)))
