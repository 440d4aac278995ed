"""HTML tags, comments and entities.

html.parser gets one tag at a time: on a whole text, unfinished tags take it quadratic time.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from html.entities import html5
from html.parser import HTMLParser

from unbarb.options import Markup
from unbarb.read.layout import Layout
from unbarb.read.prose import Change, Span
from unbarb.read.tags import Role, Tag, mark_tags

_NAMES: dict[Role, str] = {
    "style": """abbr acronym b bdi bdo big cite data del dfn em font i ins label mark q rp rt ruby s
        small span strike strong sub sup time u wbr img input source track area""",
    "link": "a",
    "space": "br",
    "block": """address article aside audio base body button canvas caption center col colgroup dd
        details dialog div dl dt embed fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head
        header hr html iframe legend li link main menu meta nav noscript object ol optgroup option p
        param picture section select summary svg table tbody td textarea tfoot th thead title tr ul
        video""",
    "quote": "blockquote",
    "code": "code kbd samp tt var",
    "opaque": "pre script style template",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_WITHOUT_VALUE = re.compile(
    r"allowfullscreen|async|autofocus|autoplay|checked|controls|defer|disabled|download|hidden|loop"
    r"|multiple|muted|nowrap|open|playsinline|readonly|required|reversed|selected|data-.*|\0+"
)
_TAG = re.compile(
    r"""<(?:/?[a-zA-Z][\w:-]*+(?=[\s/>\0])(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+){0,100}+>"""
    r"|!--|!\[CDATA\[|\?|![a-zA-Z])"
)
_ENDINGS = {"<!--": "-->", "<![CDATA[": "]]>", "<?": "?>"}
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|([a-zA-Z]\w{1,31}));")
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")


class _OneTag(HTMLParser):
    name = ""
    bare: tuple[str, ...] = ()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.name, self.bare = tag, tuple(name for name, value in attrs if value is None)

    def handle_endtag(self, tag: str) -> None:
        self.name = tag


def mark_html(layout: Layout, markup: Markup) -> None:
    comments: list[Change] = []
    text = layout.unmarked
    spans = layout.raw_html if markup == "markdown" else [(0, len(text))]
    mark_tags(layout, [tag for span in spans for tag in _tags(text, span, markup, comments)])
    layout.add(comments)
    layout.add(
        (*entity.span(), _CONTROL.sub("", unescape(entity[0])).replace("\r", "\n"))
        for entity in _ENTITY.finditer(layout.unmarked)
        if not entity[1] or f"{entity[1]};" in html5
    )


def _tags(text: str, span: Span, markup: Markup, comments: list[Change]) -> Iterator[Tag]:
    (place, stop), lenient, missing = span, markup == "auto", set()
    while match := _TAG.search(text, place, stop):
        start, place = match.span()
        if match[0][1] in "!?":
            ending = _ENDINGS.get(match[0], ">")
            if lenient and match[0] != "<!--" and text[start : start + 9].lower() != "<!doctype":
                continue
            end = -1 if ending in missing else text.find(ending, start + 2, stop)
            if end < 0:
                missing.add(ending)
            else:
                place = end + len(ending)
                comments.append((start, place, ""))
        elif name := _name(match[0], lenient):
            closes = match[0][1] == "/"
            yield Tag(start, place, name, _ROLES.get(name, "style"), closes)
        else:
            place = start + 1


@lru_cache(maxsize=256)
def _name(tag: str, lenient: bool) -> str:
    """With `lenient`, "<sigh>" and "<a few words>" have none: they are text."""
    parser = _OneTag()
    parser.feed(tag)
    plausible = parser.name in _ROLES and all(map(_WITHOUT_VALUE.fullmatch, parser.bare))
    if lenient and not (plausible and (tag[1] != "/" or len(tag.split()) == 1)):
        return ""
    return parser.name
