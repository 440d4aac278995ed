"""Decide what starts a line without being said in it, and which lines only continue another."""

import re
from collections.abc import Iterator

from unbarb.read.layout import Markup
from unbarb.read.prose import BREAK, Change, Prose

_TIME = (
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T])?\d\d?:\d\d(?::\d\d(?:\.\d{1,6})?)?(?: ?[AaPp][Mm])?"
)
_NAME = r"[^\W\d][\w.#|^-]{0,31}+"
_CHANNEL = r"(?:\[(?i:all|team|party|guild|global|local|admin|mod|#[\w-]{1,30})\] ?)"
_PREFIX = re.compile(
    rf"""(?:^|(?<=\x07))[^\S\n]*+
    (?:(?:>(?![.:_<(])|(?:[-*+•]|\d{{1,3}}[.)]|\#{{1,6}}|\[[ xX]\])(?=[ \t]))[ \t]*+)*+
    (?:
        (?:(?:\[{_TIME}\]|\({_TIME}\)|{_TIME}(?=\ (?:-\ )?(?:<|{_NAME}(?:\ {_NAME})?:\ )))
           [ \t]*+(?:-\ )?(?P<timed>))?
        {_CHANNEL.replace("] ?", "][ ]?").replace("#", "[#]")}?
        (?:(?:<[@+%~&\ ]?{_NAME}>:?|\[{_NAME}\]:|{_NAME}(?(timed)(?:\ {_NAME})?):)
           [ \t]++(?=[^\s\x07]))?
    )""".replace(_TIME, _TIME.replace(" ?", "[ ]?")),
    re.VERBOSE | re.MULTILINE,
)
_TABLE_ROW = re.compile(r"(?:^|(?<=\x07))[ \t]*+\|[^\n\x07]*\|", re.MULTILINE)
_CELL_EDGE = re.compile(r"\|")
_GAP = re.compile(r"[\s\x07]{2,}|[^\S ]")
_OPEN_ENDING = re.compile(r"(?i)(?<![\w'’])(?:an?|the|to|of|and|or|my|your|will|gonna)$")


def without_prefixes(prose: Prose) -> Prose:
    """List marks, times and speakers become breaks, as do the edges of a table's cells."""
    prefixes = _PREFIX.finditer(prose.text)
    prose = prose.changed([(*prefix.span(), BREAK) for prefix in prefixes if prefix[0].strip()])
    if "|" not in prose.text:
        return prose
    return prose.changed(
        (*edge.span(), BREAK)
        for row in _TABLE_ROW.finditer(prose.text)
        for edge in _CELL_EDGE.finditer(prose.text, *row.span())
    )


def find_gaps(text: str, markup: Markup) -> Iterator[Change]:
    """Each run of white space, as one space or one break."""
    for gap in _GAP.finditer(text):
        start, end = gap.span()
        lines = gap[0].count("\n")
        joined = lines == 1 and (markup in ("html", "markdown") or _wraps(text, start, end))
        yield start, end, BREAK if BREAK in gap[0] or (lines and not joined) else " "


def _wraps(text: str, start: int, end: int) -> bool:
    """Hard-wrapped prose goes on in lower case, or stops where no sentence could."""
    last, following = text[max(start - 1, 0) : start], text[end : end + 1]
    if following.islower():
        return last.isalnum() or last in (",", "\x06")
    return bool(_OPEN_ENDING.search(text, max(start - 5, 0), start))
