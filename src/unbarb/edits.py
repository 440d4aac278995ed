"""From a rewritten sentence back to edits of the source, so that every other character stays."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import regex

from unbarb.errors import InputError
from unbarb.read import Passage
from unbarb.read.markup import find_markup
from unbarb.read.prose import BREAK, STAND_INS, Span
from unbarb.results import Edit, apply_edits

_TOKEN = regex.compile(
    r"(?<!\w):(?!\L<stand_ins>:)[a-z][a-z\d_+-]{1,30}:(?!\w)"
    r"|[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|(?<=\d)[.,:](?=\d)"
    # A possessive is apart from its word, as anything is from a stand-in.
    r"|(?<=\p{L})(?<!\b\L<stand_ins>)['’](?=\p{L})(?!(?:\L<stand_ins>|[sS])\b))*+"
    r"|\.{3}|(?! )\X",
    stand_ins=list(STAND_INS.values()),
)
_STRAIGHT = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "…": "..."})
_FORBIDDEN = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}](?<!\t)")
_LINE_END = regex.compile(r"[\n\r]|<br|\[br", regex.IGNORECASE)
_SPACES_AFTER = regex.compile(r"[ \t\xa0]*")
_SPACES_BEFORE = regex.compile(r"(?r)[ \t\xa0]*")
_ENDS_LINE = regex.compile(r"[\r\n]|</|\[/|\Z")
_CONTEXT = 1000


class _Token(NamedTuple):
    """A stand-in has its `spelling` in the source, where that is known."""

    start: int
    end: int
    key: str
    spelling: str = ""


def to_edits(source: str, passage: Passage, candidate: str) -> list[Edit] | None:
    """Edits that make the passage read as `candidate`, or None if they would damage the source."""
    spellings = {span: passage.spelling(source, *span) for span in passage.stand_ins}
    candidate, spelled = _with_stand_ins(candidate.strip(), passage, spellings)
    if _FORBIDDEN.search(candidate):
        return None
    old, new = _tokens(passage.text, spellings), _tokens(candidate, spelled)
    matches = _align(old, new)
    if matches is None:
        return None

    draft = _Draft(source, passage)
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *matches, (len(old), len(new))]):
        if i >= 0 and not old[i].spelling:
            draft.recase(old[i].start, old[i].end, candidate[new[j].start : new[j].end])
        if (next_i - i, next_j - j) != (1, 1):
            draft.change(
                *_between(old, i, next_i, passage.text),
                candidate[slice(*_between(new, j, next_j, candidate))],
            )
    return draft.finish()


def replacing(source: str, passage: Passage, replacement: str) -> list[Edit]:
    """Edits that put `replacement` in place of the whole passage, and keep its markup balanced."""
    start, end = passage.start, passage.end
    # The tags of pairs that reach into other sentences stay.
    closings = sorted(pair.closing for pair in passage.pairs if pair.opening[0] < start)
    openings = sorted(pair.opening for pair in passage.pairs if pair.closing[1] > end)
    edits = [Edit(*span, "") for span in _without((start, end), sorted(closings + openings))]
    if replacement:
        place = openings[-1][1] if openings and not closings else start
        edits.append(Edit(place, place, replacement))
        if not (openings and closings):
            return _merged(edits)
    spaces = _SPACES_AFTER.match(source, end)
    if openings or not (closings or _ENDS_LINE.match(source, spaces.end())):
        edits.append(Edit(end, spaces.end(), ""))
    if (closings and not replacement) or not (openings or edits[-1].start == end):
        edits.append(Edit(_SPACES_BEFORE.match(source, 0, start).start(), start, ""))
    if openings and closings:
        edits.append(Edit(closings[-1][1], closings[-1][1], " "))
    return _merged(edits)


def _with_stand_ins(
    candidate: str, passage: Passage, spellings: dict[Span, str]
) -> tuple[str, dict[Span, str]]:
    """The candidate with single spaces, and with stand-ins for what it spells out."""
    words = {spelling: passage.text[slice(*span)] for span, spelling in spellings.items()}
    given = [s for s in words if s in candidate and s not in passage.text]
    given.sort(key=len, reverse=True)
    parts = [candidate]
    if given:
        options = (regex.escape(s) + r"(?!\w)" * s[-1].isalnum() for s in given)
        parts = regex.split(f"({'|'.join(options)})", candidate)
    text, spelled = "", {}
    for index, part in enumerate(parts):
        if index % 2:
            spelled[len(text), len(text) + len(words[part])] = part
        text += words[part] if index % 2 else regex.sub(r"[\p{Zs}\t]+", " ", part)
    return text, spelled


def _tokens(text: str, spellings: dict[Span, str]) -> list[_Token]:
    tokens, done = [], 0
    for (start, end), spelling in [*spellings.items(), ((len(text), len(text)), "")]:
        for match in _TOKEN.finditer(text, done, start):
            key = match[0].translate(_STRAIGHT).lower()
            tokens.append(_Token(match.start(), match.end(), key))
        if spelling:
            tokens.append(_Token(start, end, text[start:end], spelling))
        done = end
    return tokens


def _align(old: list[_Token], new: list[_Token]) -> list[tuple[int, int]] | None:
    """The tokens that stay, by their indexes. None unless each stand-in is among them, once."""
    words = {token.key for token in old if token.spelling}
    ours = [i for i, token in enumerate(old) if token.key in words]
    theirs = [j for j, token in enumerate(new) if token.key in words]
    if len(theirs) > len(ours):
        return None
    same = [old[i].key for i in ours] == [new[j].key for j in theirs]
    anchors = list(zip(ours, theirs, strict=True)) if same else []
    matches = []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *anchors, (len(old), len(new))]):
        keys = [t.key for t in old[i + 1 : next_i]], [t.key for t in new[j + 1 : next_j]]
        for a, b, size in SequenceMatcher(None, *keys, autojunk=False).get_matching_blocks():
            matches += [(i + 1 + a + step, j + 1 + b + step) for step in range(size)]
        matches.append((next_i, next_j))
    matches.pop()
    kept = [(old[i].spelling, new[j].spelling) for i, j in matches if old[i].spelling]
    if len(kept) < sum(bool(token.spelling) for token in old):
        return None
    spelled = sum(bool(token.spelling) for token in new)
    return matches if sum(ours == theirs for ours, theirs in kept) == spelled else None


def _between(tokens: list[_Token], first: int, last: int, text: str) -> Span:
    return (
        tokens[first].end if first >= 0 else 0,
        tokens[last].start if last < len(tokens) else len(text),
    )


class _Draft:
    """Gathers changes to a passage's text, and turns them into edits around its tags."""

    def __init__(self, source: str, passage: Passage) -> None:
        self.source, self.passage = source, passage
        self.gone: set[int] = set()
        self.added: list[Edit] = []

    def recase(self, start: int, end: int, new: str) -> None:
        old = self.passage.text[start:end]
        if old.translate(_STRAIGHT) == new.translate(_STRAIGHT):
            return
        if old[1:].translate(_STRAIGHT) == new[1:].translate(_STRAIGHT):
            end, new = start + 1, new[0]
        self._replace(start, end, new)

    def change(self, start: int, end: int, new: str) -> None:
        """Replace all that lies between two tokens that stay, spaces included."""
        text, words = self.passage.text, new.strip(" ")
        first = start + text.startswith(" ", start, end)
        last = max(first, end - text.endswith(" ", start, end))
        if not words:
            self._delete(start, end, spaced=bool(new))
        elif first == last:
            self._insert(start, end, new)
        else:
            wrap = next((i for i in range(first, last) if self._ends_line(i)), last)
            if wrap < last and " " in words:
                spaces = [i for i, c in enumerate(new) if c == " " and 0 < i < len(new) - 1]
                cut = min(spaces, key=lambda i: abs(i - (wrap - start)))
                self.change(start, wrap, new[:cut])
                self.change(wrap + 1, end, new[cut + 1 :])
                return
            self._delete(start, first, spaced=new[0] == " ")
            self._replace(first, wrap, words)
            self._delete(wrap, end, spaced=new[-1] == " ")

    def finish(self) -> list[Edit] | None:
        passage = self.passage
        if not self.gone and not self.added:
            return []
        emptied: set[Span] = set()
        for opening, closing, kind in passage.pairs:
            inside = range(*(bisect_left(passage.starts, tag[0]) for tag in (opening, closing)))
            filled = any(opening[1] <= edit.start <= closing[0] for edit in self.added)
            if kind == "reference" and (filled or not self.gone.isdisjoint(inside)):
                return None
            whole = passage.start <= opening[0] and closing[1] <= passage.end
            if whole and inside and not filled and self.gone.issuperset(inside):
                if kind == "link":
                    return None
                emptied |= {opening, closing}
        cuts = [span for run in self._runs() for span in _without(run, passage.tags)]
        edits = _merged([*self.added, *(Edit(*span, "") for span in [*cuts, *emptied])])
        return edits if self._keeps_markup(edits, emptied) else None

    def _replace(self, start: int, end: int, new: str) -> None:
        self.gone.update(range(start, end))
        self._add(self.passage.starts[start], new)

    def _delete(self, start: int, end: int, *, spaced: bool) -> None:
        """If a space is to stay, it is one outside the tags, and a line's end for choice."""
        passage = self.passage
        self.gone.update(range(start, end))
        if not spaced:
            return
        if spaces := [i for i in range(start, end) if passage.text[i] == " "]:
            self.gone.remove(min(spaces, key=lambda i: (self._depth(i), not self._ends_line(i))))
        else:
            self._add(self._outside(start), " ")

    def _insert(self, start: int, end: int, new: str) -> None:
        if start == end:
            self._add(self._outside(start), new)
        elif new[-1] == " ":
            self._add(self.passage.starts[start], new[:-1])
        elif new[0] == " ":
            self._add(self.passage.ends[start], new[1:])
        else:
            self._replace(start, end, new)

    def _add(self, place: int, new: str) -> None:
        self.added.append(Edit(place, place, new))

    def _outside(self, index: int) -> int:
        """The place before `text[index]` that is after closing tags and before opening ones."""
        passage = self.passage
        if not index:
            return passage.start
        place = passage.ends[index - 1]
        for start, end in sorted(pair.closing for pair in passage.pairs):
            if start == place and end <= passage.end:
                place = end
        return place

    def _depth(self, index: int) -> int:
        place = self.passage.starts[index]
        return sum(pair.opening[0] < place < pair.closing[0] for pair in self.passage.pairs)

    def _ends_line(self, index: int) -> bool:
        passage = self.passage
        return passage.text[index] == " " and bool(
            _LINE_END.search(passage.spelling(self.source, index, index + 1))
        )

    def _runs(self) -> Iterator[Span]:
        """The stretches of the source that go."""
        start = 0
        for index in sorted(self.gone):
            if index - 1 not in self.gone:
                start = self.passage.starts[index]
            if index + 1 not in self.gone:
                yield start, self.passage.ends[index]

    def _keeps_markup(self, edits: list[Edit], emptied: set[Span]) -> bool:
        """Whether the edited text parses as it did, less the emptied pairs."""
        source, passage = self.source, self.passage
        start, end = max(passage.start - _CONTEXT, 0), passage.end + _CONTEXT
        start = max(start, source.rfind("\n\n", start, passage.start))
        end = blank if (blank := source.find("\n\n", passage.end, end)) >= 0 else end
        try:
            before = self._structure(source[start:end], {tag[0] - start for tag in emptied})
            return before == self._structure(apply_edits(source, edits, start, end), set())
        except InputError:
            return False

    def _structure(self, text: str, skipped: set[int]) -> list[str]:
        """The marks of `text`, without those that only stand for a character."""
        marks = find_markup(text, self.passage.markup)[1].marks
        found = (
            "".join(text[start:end].split())
            for start, end, reading in marks
            if reading <= BREAK and start not in skipped
        )
        return [mark for mark in found if mark]


def _without(span: Span, tags: Iterable[Span]) -> Iterator[Span]:
    start, end = span
    for tag in tags:
        if start <= tag[0] and tag[1] <= end:
            if start < tag[0]:
                yield start, tag[0]
            start = tag[1]
    if start < end:
        yield start, end


def _merged(edits: Iterable[Edit]) -> list[Edit]:
    """In order, with those that touch made one."""
    merged: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if merged and edit.start <= merged[-1].end:
            last = merged.pop()
            edit = Edit(last.start, max(last.end, edit.end), last.replacement + edit.replacement)
        merged.append(edit)
    return [edit for edit in merged if edit.start < edit.end or edit.replacement]
