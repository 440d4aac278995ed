"""Match the opening and closing tags of HTML or BBCode, and mark what they mean."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from unbarb.read.layout import Layout, Pair, check_depth
from unbarb.read.prose import BREAK, CODE, LINK, Change

# The content of the last three is not prose: it is code, an address, or a block of something else.
Role = Literal["style", "link", "space", "block", "quote", "code", "target", "opaque"]
_CONTENT = {"code": CODE, "target": LINK, "opaque": BREAK}
_ALONE = {"space": "\n", "block": BREAK, "quote": BREAK, "opaque": BREAK}
_VOID = ("wbr", "input", "source", "track", "area", "img")


class Tag(NamedTuple):
    start: int
    end: int
    name: str
    role: Role
    closes: bool


def mark_tags(layout: Layout, tags: Iterable[Tag]) -> None:
    """A tag that is never closed hides only itself."""
    marks: list[Change] = []
    opened: defaultdict[str, list[tuple[Tag, int]]] = defaultdict(list)
    for tag in tags:
        marks.append((tag.start, tag.end, _ALONE.get(tag.role, "")))
        if tag.role in ("space", "block"):
            continue
        stack = opened[tag.name]
        if not tag.closes:
            stack.append((tag, 1))
        elif stack:
            first, depth = stack.pop()
            check_depth(depth)
            if stack:
                stack[-1] = stack[-1][0], max(stack[-1][1], depth + 1)
            if first.role in _CONTENT:
                marks.append((first.start, tag.end, _CONTENT[first.role]))
            elif first.role == "quote":
                layout.quotes.append((first.start, tag.end))
            else:
                kind: Literal["link", "style"] = "link" if first.role == "link" else "style"
                layout.pairs.append(Pair(first[:2], tag[:2], kind))
    layout.unclosed += [
        tag.start
        for stack in opened.values()
        for tag, _ in stack
        if tag.role != "style" or tag.name not in _VOID
    ]
    layout.add(marks)
