"""Decide what starts a line without being said in it, and which lines only continue another."""

import re
from collections.abc import Iterator

from unbarb.options import Markup
from unbarb.read.prose import BREAK, Change, Prose, at_line_starts

_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[\ T]"
_TIME = rf"(?:{_DATE})?\d\d?:\d\d(?::\d\d(?:\.\d{{1,6}})?)?(?:\ ?[AaPp][Mm])?"
_NAME = r"[^\W\d][\w.\#|^-]{0,31}+"
_PREFIX = re.compile(
    rf"""[^\S\n]*+
    (?:(?:>(?![.:_<(])|(?:[-*+•]|\d{{1,3}}[.)]|\#{{1,6}}|\[[ xX]\])(?=[ \t]))[ \t]*+)*+
    (?P<time>(?:\[{_TIME}\]|\({_TIME}\)|{_TIME}(?=\ (?:-\ )?(?:<|{_NAME}(?:\ {_NAME})?:\ )))
        [ \t]*+(?:-\ )?)?
    (?:\[(?i:all|team|party|guild|global|local|admin|mod|\#[\w-]{{1,30}})\]\ ?)?
    (?P<speaker>(?:<[@+%~&\ ]?{_NAME}>:?|\[{_NAME}\]:|{_NAME}(?(time)(?:\ {_NAME})?):
        |(?(time)\x05|(?!)))  # IRC's "<@ann>" has been taken for a mention.
        [ \t]++(?=[^\s\x07]))?
    """,
    re.VERBOSE,
)
_TABLE_ROW = re.compile(r"[ \t]*+\|[^\n\x07]*\|")
_CELL_EDGE = re.compile(r"\|")
_GAP = re.compile(r"[\s\x07]{2,}|[^\S ]")
_OPEN_ENDING = re.compile(r"(?i)(?<![\w'’])(?:an?|the|to|of|and|or|my|your|will|gonna)$")


def without_prefixes(prose: Prose) -> Prose:
    """List marks, times and speakers become breaks, as do the edges of a table's cells."""
    prose = prose.changed(_prefixes(prose.text))
    if "|" not in prose.text:
        return prose
    return prose.changed(
        (*edge.span(), BREAK)
        for row in at_line_starts(_TABLE_ROW, prose.text)
        for edge in _CELL_EDGE.finditer(prose.text, *row.span())
    )


def _prefixes(text: str) -> Iterator[Change]:
    """Outside a chat log, a word before a colon may only be where a sentence has wrapped."""
    in_log = False
    for prefix in at_line_starts(_PREFIX, text):
        start, end = prefix.span()
        bare = prefix[0].lstrip() == prefix["speaker"]
        if bare and not in_log and start and _wraps(text, start - 1, prefix.start("speaker")):
            continue
        in_log = bool(prefix["speaker"])
        if prefix[0].strip():
            yield start, end, BREAK


def find_gaps(text: str, markup: Markup) -> Iterator[Change]:
    """Each run of white space, as one space or one break."""
    if text.isprintable() and "  " not in text:
        return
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
