"""CommonMark, by markdown-it-py. Its tokens have no offsets, so its rules are made to note them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt, rules_inline
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from unbarb.read import bbcode
from unbarb.read.layout import MAX_DEPTH, Layout, Pair, blanked, check_depth
from unbarb.read.prose import BREAK, CODE, EMAIL, LINK, Change, Span

Rule = Callable[[StateInline, bool], bool]

_LABEL = re.compile(r"(?<=\]\[)[^\s\[\]]{1,100}(?=\])")
_NO_DEFINITION = re.compile(r"\](?=:(?![ \t]*+\n?[ \t]*+<?(?:[\w.-]*+[/#]|\w++[.:]\w)))")
_BRACKET = re.compile(r"\\.|[\[\]]")
_INLINE = re.compile(r"[`\\*_~\[<]")
_FOOTNOTE = re.compile(r"^\[\^[\w-]{1,50}\]:|\[\^[\w-]{1,50}\]", re.MULTILINE)
_FRONT_MATTER = re.compile(r"--- ?\n[\w-]++:.*+\n(?:(?!--- ?$).*+\n)*+--- ?$", re.MULTILINE)
_SPACE = re.compile(r"\s")


@dataclass
class _Notes:
    """What the inline rules found. `offset` is where the text that they are parsing starts."""

    lenient: bool
    offset: int = 0
    marks: list[Change] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    delimiters: list[tuple[Token, int]] = field(default_factory=list)
    html: list[Span] = field(default_factory=list)


def mark_markdown(layout: Layout, text: str, lenient: bool) -> None:
    """`lenient` reads as prose what CommonMark would hide by accident."""
    parser, notes = _parser(lenient), _Notes(lenient)
    text = text if lenient else without_front_matter(text)
    env: dict = {"notes": notes}
    tokens: list[Token] = []
    # "[Ann]: hello" defines no link.
    parser.block.parse(_NO_DEFINITION.sub("\0", text) if lenient else text, parser, env, tokens)
    check_depth(max((token.level for token in tokens), default=0))
    if lenient:  # A comment's links may be defined elsewhere.
        for label in _LABEL.findall(text):
            if not bbcode.TAG.fullmatch(f"[{label}]"):
                target = {"href": "", "title": ""}
                env.setdefault("references", {}).setdefault(normalizeReference(label), target)

    lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    blocks: list[list[int]] = []  # Start, end, and whether it has inline markup.
    margins, done = [], 0
    for token in tokens:
        if token.type == "blockquote_open" and token.map:
            layout.quotes.append((lines[token.map[0]], lines[token.map[1]]))
        for start, end, new_line in _content(token, text, lines, lenient):
            if new_line:
                margins.append((text.rfind("\n", done, start) + 1, start, " "))
                blocks[-1][1] = end
            else:
                margins.append((done, start, BREAK))
                blocks.append([start, end, token.type != "html_block"])
            done = end
    margins.append((done, len(text), BREAK))

    bare = blanked(text, margins, " ")
    for start, end, inline in blocks:
        if not inline:
            notes.html.append((start, end))
        elif _INLINE.search(bare, start, end):
            notes.offset = start
            parser.inline.parse(_without_stray_brackets(bare[start:end]), parser, env, [])
    notes.pairs += _emphasis(notes, bare)
    caret_links = (p for p in notes.pairs if p.kind != "style" and bare[p.opening[1]] == "^")
    if not any(caret_links):
        notes.marks += [(*label.span(), "") for label in _FOOTNOTE.finditer(bare)]
    layout.pairs += notes.pairs
    layout.raw_html = notes.html
    layout.add([*margins, *notes.marks, *((*tag, "") for pair in notes.pairs for tag in pair[:2])])


def without_front_matter(text: str) -> str:
    """A page's YAML settings, blanked."""
    found = _FRONT_MATTER.match(text)
    return re.sub(".", " ", found[0]) + text[found.end() :] if found else text


def _content(
    token: Token, text: str, lines: list[int], lenient: bool
) -> Iterator[tuple[int, int, bool]]:
    """Each line of a block's text, and whether it continues the block."""
    if not token.map:
        return
    first, last = token.map
    content = token.content.split("\n")
    if token.type == "fence" and lenient and lines[last] >= len(text):
        if len(token.content.splitlines()) < last - first - 1:
            return
        # Never closed, it would hide all that follows.
        content.insert(0, token.markup + token.info)
    elif token.type not in ("inline", "html_block"):
        return
    continues = False
    for number, line in zip(range(first, last), content, strict=False):
        if line := line.strip(" \t").replace("\0", "]"):
            start = text.rfind(line, lines[number], lines[number + 1])
            if start >= 0:
                yield start, start + len(line), continues
                continues = True


def _without_stray_brackets(text: str) -> str:
    """The parser looks far ahead from each "[", so it is spared those that nothing closes."""
    if text.count("[") <= MAX_DEPTH // 2:
        return text
    opened: list[int] = []
    depths = [0]
    for bracket in _BRACKET.finditer(text):
        if bracket[0] == "[":
            opened.append(bracket.start())
            depths.append(0)
        elif bracket[0] == "]" and opened:
            opened.pop()
            depth = depths.pop() + 1
            check_depth(depth)
            depths[-1] = max(depths[-1], depth)
    return blanked(text, ((start, start + 1, "") for start in opened), "(")


def _emphasis(notes: _Notes, text: str) -> Iterator[Pair]:
    opened: list[Span] = []
    for token, place in notes.delimiters:
        # The token of a "**" is its inner character's, and that of a "~~" has both.
        size = len(token.markup)
        if token.nesting > 0:
            start = place - (token.type == "strong_open")
            opened.append((start, start + size))
            check_depth(len(opened))
        elif token.nesting < 0 and opened:
            opening, closing = opened.pop(), (place, place + size)
            if not (notes.lenient and _masks_letters(text, opening, closing)):
                yield Pair(opening, closing)


def _masks_letters(text: str, opening: Span, closing: Span) -> bool:
    """Whether the stars are those of "d*rn this th*ng" or "2*3*4"."""
    before = text[max(opening[0] - 4, 0) : opening[0]].rstrip("*")[-1:]
    after = text[closing[1] : closing[1] + 4].lstrip("*")[:1]
    if before.isdigit() and after.isdigit():
        return True
    return before.isalnum() and bool(_SPACE.search(text, opening[1], closing[0]))


def _noting(rule: Rule, first: str, note: Callable[[StateInline, int, int], None]) -> Rule:
    """`rule`, which starts at one of `first`. `note` gets its start and its first new token."""

    def noting(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if state.src[start] not in first:
            return False
        count = len(state.tokens) + bool(state.pending)
        found = rule(state, silent)
        if found and not silent and len(state.tokens) > count:
            note(state, start, count)
        return found

    return noting


def _note_whole(state: StateInline, start: int, count: int) -> None:
    notes, token = state.env["notes"], state.tokens[count]
    if token.type == "text_special":
        if token.content == token.markup:  # A backslash that escapes nothing.
            return
        reading = token.content
    elif token.type == "link_open":
        reading = EMAIL if str(token.attrs["href"]).startswith("mailto:") else LINK
    else:
        reading = CODE if token.type == "code_inline" else "\n"
    notes.marks.append((notes.offset + start, notes.offset + state.pos, reading))


def _note_delimiters(state: StateInline, start: int, count: int) -> None:
    notes, tokens = state.env["notes"], state.tokens[count:]
    places = accumulate((len(token.content) for token in tokens), initial=notes.offset + start)
    notes.delimiters += zip(tokens, places, strict=False)


def _note_html(state: StateInline, start: int, _: int) -> None:
    notes = state.env["notes"]
    notes.html.append((notes.offset + start, notes.offset + state.pos))


def _note_link(state: StateInline, start: int, count: int) -> None:
    notes, image = state.env["notes"], state.src[start] == "!"
    inside = start + 1 + image
    label_end = state.md.helpers.parseLinkLabel(state, inside - 1)
    if label_end < 0:
        return
    at = notes.offset
    if not state.src[inside:label_end].strip():
        notes.marks.append((at + start, at + state.pos, LINK))
    else:
        named = state.src[label_end : state.pos] in ("]", "][]")
        tags = (at + start, at + inside), (at + label_end, at + state.pos)
        notes.pairs.append(Pair(*tags, "reference" if named else "link"))


def _image(state: StateInline, silent: bool) -> bool:
    """The description is parsed as a text of its own."""
    notes, shift = state.env["notes"], 0 if silent else state.pos + 2
    notes.offset += shift
    found = rules_inline.image(state, silent)
    notes.offset -= shift
    return found


def _backticks(state: StateInline, silent: bool) -> bool:
    """The backtick in "don`t" opens no code."""
    start = state.pos
    around = state.src[max(start - 1, 0) : start + 2]
    if start and state.env["notes"].lenient and around[0].isalpha() and around[-1] != "`":
        return False
    return rules_inline.backtick(state, silent)


@cache
def _parser(lenient: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 3}).enable("strikethrough")
    parser.disable(["entity", "newline", "fragments_join"])
    if lenient:
        parser.disable(["code", "html_block"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = parser.normalizeLinkText = str  # type: ignore[method-assign,assignment]
    rules: list[tuple[str, Rule, str, Callable[[StateInline, int, int], None]]] = [
        ("escape", rules_inline.escape, "\\", _note_whole),
        ("backticks", _backticks, "`", _note_whole),
        ("autolink", rules_inline.autolink, "<", _note_whole),
        ("html_inline", rules_inline.html_inline, "<", _note_html),
        ("strikethrough", rules_inline.strikethrough.tokenize, "~", _note_delimiters),
        ("emphasis", rules_inline.emphasis.tokenize, "*_", _note_delimiters),
        ("link", rules_inline.link, "[", _note_link),
        ("image", _image, "!", _note_link),
    ]
    for name, rule, first, note in rules:
        parser.inline.ruler.at(name, _noting(rule, first, note))
    parser.parse("a", {"notes": _Notes(lenient)})  # Builds its rule tables before threads share it.
    return parser
