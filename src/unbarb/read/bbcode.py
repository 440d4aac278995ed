"""BBCode, as phpBB, vBulletin and XenForo have it."""

import re

from unbarb.read.layout import Layout
from unbarb.read.tags import Role, Tag, mark_tags

_NAMES: dict[Role, str] = {
    "style": "b i u s strike sub sup color colour size font highlight spoiler ispoiler plain",
    "link": "url email user",
    "block": "* list ul ol li table tr td th hr center left right indent heading h1 h2 h3 p",
    "space": "br",
    "quote": "quote",
    "code": "code icode php html pre tt",
    "target": "img video youtube media attach attachment",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
TAG = re.compile(
    rf"\[(/?)({'|'.join(map(re.escape, _ROLES))})((?: \w++)?=[^\[\]\n]*+)?\]", re.IGNORECASE | re.A
)


def mark_bbcode(layout: Layout, lenient: bool) -> None:
    tags = []
    for match in TAG.finditer(layout.unmarked):
        name = match[2].lower()
        role = "target" if _ROLES[name] == "link" and not match[3] else _ROLES[name]
        tags.append(Tag(*match.span(), name, role, bool(match[1])))
    if lenient:  # The "[i]" of "rows[i]" is no tag.
        closed = {tag.name for tag in tags if tag.closes} | {"*", "hr", "br"}
        tags = [tag for tag in tags if tag.name in closed]
    mark_tags(layout, tags)
