"""Run the parsers that a dialect calls for, and only on text that could hold their markup."""

import re
from typing import get_args

from unbarb.errors import InputError
from unbarb.options import Markup
from unbarb.read.layout import MAX_DEPTH, Layout, Pair

_DIALECTS = get_args(Markup)
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\u2028\u2029]")
_LINE_ENDS = "\r\x0b\x0c\u2028\u2029"
_COLOUR_CONTROL = re.compile(r"\x1b\[[\d;]{0,40}m|\x03\d\d?(?:,\d\d?)?")
_INLINE_MARKDOWN = re.compile(r"[`\\]|~~|\][(\[:]|\[\^|<[^\s<>]+>|\*[^*]*\*|_(?<![^\W_]_)")
_BLOCK_MARKDOWN = re.compile(r"^[ \t]*+(?:[>=*+#-]|\d{1,9}[.)](?!\S))", re.MULTILINE)
_STRICT_MARKDOWN = re.compile(r"<|^ {0,3}\t|^    ", re.MULTILINE)
_SPOILER = re.compile(r"\|\|(?=[^\s|])[^|\n]++(?<=\S)\|\|")


def find_markup(source: str, markup: Markup) -> tuple[str, Layout]:
    """The source with harmless characters in place of its controls, and its layout."""
    if markup not in _DIALECTS:
        raise InputError(f"markup must be one of {', '.join(_DIALECTS)}, not {markup!r}.")
    text, lenient = source, markup == "auto"
    layout = Layout(text)
    if _CONTROL.search(source):
        text = _CONTROL.sub(_harmless, source.replace("\r\n", " \n"))
        layout = Layout(text)
        layout.add((*code.span(), "") for code in _COLOUR_CONTROL.finditer(source))
    if markup in ("auto", "markdown") and (
        _INLINE_MARKDOWN.search(text)
        or _BLOCK_MARKDOWN.search(text)
        or (not lenient and _STRICT_MARKDOWN.search(text))
    ):
        from unbarb.read.markdown import mark_markdown

        mark_markdown(layout, text, lenient)
    if markup in ("auto", "bbcode") and "[" in text:
        from unbarb.read.bbcode import mark_bbcode

        mark_bbcode(layout, lenient)
    if markup in ("auto", "markdown", "html") and ("<" in text or "&" in text):
        from unbarb.read.html import mark_html

        mark_html(layout, markup)
    if markup in ("auto", "markdown") and "||" in text:
        spans = [spoiler.span() for spoiler in _SPOILER.finditer(layout.unmarked)]
        pairs = [Pair((start, start + 2), (end - 2, end)) for start, end in spans]
        layout.pairs += pairs
        layout.add((*tag, "") for pair in pairs for tag in pair[:2])
    return text, layout


def check_nesting(source: str, markup: Markup) -> None:
    """Raise the error that reading would, at less cost."""
    if len(source) >= MAX_DEPTH:
        find_markup(source, markup)


def _harmless(control: re.Match[str]) -> str:
    return "\n" if control[0] in _LINE_ENDS else "\u2060"  # Which is invisible, and dropped later.
