"""Undo what is done to a word's spelling: colour codes, spacing out and stretching."""

import re
from collections.abc import Iterator

from unbarb.read.prose import Change, Prose

_CODE = r"[&§](?:[\da-fk-or]|#[\da-fA-F]{6})"
_COLOUR = re.compile(rf"{_CODE}(?![a-z]{{1,6}};)")
# Not "R&D", "rock&roll", "&c." or "§12".
_CLEAR_COLOUR = re.compile(rf"(?:(?<![\w&]){_CODE}|§[a-fk-or])(?:[^\W\d_]|{_CODE})")
_SINGLE = r"(?:[^\W\d_]|[013457$@!](?=(?P=gap)[^\W\d_]))"
_SPACED = re.compile(
    rf"(?<![\w'’*])[^\W\d_](?P<gap>[ .*_/-]|\. ){_SINGLE}(?:(?P=gap){_SINGLE}){{1,60}}"
    r"(?![\w*]|['’]\w)"
)
_ARTICLE = re.compile(r"(?i)a(?=....)(?:[^aeiou][aeiou]|[bcfgps]l|[bcdfgpt]r|[cstw]h|s[ckptw]|tw)")
_STRETCHED = re.compile(r"([^\W\d_])\1\1+", re.IGNORECASE)


def find_colour_codes(text: str) -> list[Change]:
    """From the word that has the first clear one."""
    if ("&" not in text and "§" not in text) or not (clear := _CLEAR_COLOUR.search(text)):
        return []
    word = max(text.rfind(gap, 0, clear.start()) for gap in " \n") + 1
    return [(*code.span(), "") for code in _COLOUR.finditer(text, word)]


def respelled(prose: Prose) -> Prose:
    prose = prose.changed(_gaps(prose.text))
    return prose.changed(_stretches(prose.text))


def _gaps(text: str) -> Iterator[Change]:
    for run in _SPACED.finditer(text):
        size = len(run["gap"])
        letters = run[0][:: size + 1]
        if max(letters) < "\u0530":  # In later scripts, one letter may well be a word.
            article = run["gap"] == " " and bool(_ARTICLE.match(letters))
            for start in range(run.start() + 1 + 2 * article, run.end(), size + 1):
                yield start, start + size, ""


def _stretches(text: str) -> Iterator[Change]:
    for run in _STRETCHED.finditer(text):
        start, end = run.span()
        word = text[max(start - 1, 0) : end + 1].strip("\n\x07 .,!?;:'\"()")
        if end - start > 3 or word not in (run[0], "VIII", "XIII"):  # "AAA" is not stretched.
            yield start + 1, end, run[0][1]
