"""The words that the baselines remove and the difficulty grades look for.

listed_words.txt is model-written, and offensive. Published scores depend on it, so it is fixed.
"""

import re
from pathlib import Path

LISTED = frozenset(Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split())
WORD = re.compile(r"[^\W_](?:[^\W_]|(?<=[^\W\d])['’](?=[^\W\d])|(?<=\d)[.,:](?=\d))*")

_LINES = "\n".join(sorted(LISTED))
_STRETCH = re.compile(r"([^\W\d])\1{2,}")
_TOKEN = re.compile(r"[^\W_](?:[\w*@$!#%]|['’](?=\w))*|(?<!\w)@ss\w*|\$\w+")
_SYMBOLS = {"1": "[il]", "!": "i", "0": "[ou]", "3": "e", "4": "a", "5": "s", "$": "s"}
_SYMBOLS |= dict.fromkeys("*#%_@", "[a-z]")
_NOT_PROSE = re.compile(r"`[^`\n]+`|(?:https?://|www\.)\S+|(?<!\w)(?:@(?!ss)|/?[ur]/)\w+")


def reading(word: str) -> str:
    return _STRETCH.sub(r"\1\1", word.lower().replace("’", "'"))


def listed_runs(text: str) -> list[tuple[int, int]]:
    """The character range of each run of listed words, outside links, mentions and code."""
    text = _NOT_PROSE.sub(lambda match: "\0" * len(match[0]), text)
    found = [match.span() for match in WORD.finditer(text) if match[0].lower() in LISTED]
    for token in _TOKEN.finditer(text):
        spellings = token[0].rstrip("!*_#%"), token[0].rstrip("!_")
        if spelling := next(filter(_spells_listed, spellings), ""):
            found.append((token.start(), token.start() + len(spelling)))
    runs: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if runs and not text[runs[-1][1] : start].strip(" ,-"):
            runs[-1] = runs[-1][0], max(runs[-1][1], end)
        else:
            runs.append((start, end))
    return runs


def _spells_listed(spelling: str) -> bool:
    """Whether it is a listed word: plain, stretched, or with symbols for some letters."""
    spelling = spelling.lower()
    stretched = _STRETCH.search(spelling)
    if spelling in LISTED or (spelling.isalpha() and not stretched):
        return spelling in LISTED
    if len(spelling) < 3 or re.fullmatch(r"[$\d]+[a-z]{0,2}|[a-z]{1,2}\d+", spelling):
        return False
    pattern = "".join(
        _SYMBOLS.get(run[0]) or re.escape(run[0][0]) + ("{1,2}" if run[1] else "")
        for run in re.finditer(r"([a-z])\1+|.", spelling)
    )
    return bool(re.search(f"(?m)^{pattern}$", _LINES))
