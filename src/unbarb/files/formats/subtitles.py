"""SubRip and WebVTT. Only cues' text is read, and a sentence may run on into the next cue."""

import re
from collections.abc import Iterable, Iterator

from unbarb.files.formats.documents import PART_CHARACTERS, Document, Part
from unbarb.results import Edit

_TIMES = re.compile(r"\s*[\d:.,]+\s*-->\s*[\d:.,]+")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d\d):(\d\d)[.,]")
_PAUSE_SECONDS = 5
_NEW_SPEAKER = ("<v ", "<v.", "- ")
_ASIDE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_NOT_HTML = re.compile(r"\{\\[^{}]*\}|<\d[\d:.]*>|<(\w+)\.[^<>]*>")
_ENDED = re.compile(r"""[.!?♪\])](?<!\.\.)["'”’ ]*$""")
_TAG = re.compile(r"<[^<>]*>")


class Subtitles(Document):
    markup = "html"

    def divide(self, limit: int) -> tuple[list[Part], dict[int, int]]:
        lines = [text for text, _ in self._lines()]
        parts = []
        oversized: dict[int, int] = {}
        text, first, last_end = "", 0, 0
        starts: list[int | None] = [None] * len(lines)
        for cue in _cues(lines):
            if (size := sum(len(lines[index]) for index in cue)) > limit:
                oversized |= {index + 1: size for index in cue}
                continue
            begins, ends, *_ = _seconds(lines[cue.start - 1])
            if begins - last_end > _PAUSE_SECONDS or lines[cue.start].startswith(_NEW_SPEAKER):
                text += "\n"
            last_end = ends
            for index in cue:
                starts[index] = len(text)
                text += _NOT_HTML.sub(_as_tag, lines[index]) + "\n"
            ended = _ENDED.search(_TAG.sub("", text[starts[cue[-1]] :])[-20:])
            text += "\n" if ended else ""
            if len(text) >= PART_CHARACTERS * (1 if ended else 4):
                parts.append(Part(text, lines[first : cue.stop], starts[first : cue.stop]))
                text, first = "", cue.stop
        if first < len(lines):
            parts.append(Part(text, lines[first:], starts[first:]))
        return parts, oversized

    def edited(self, part: Part, edits: Iterable[Edit]) -> list[str]:
        """An empty line would end its cue."""
        lines = zip(part.lines, super().edited(part, edits), strict=True)
        return ["…" if old.strip() and not new.strip() else new for old, new in lines]


def _cues(lines: list[str]) -> Iterator[range]:
    """The indexes of each cue's lines of text, and of any text that has strayed from its cue."""
    start = 0
    for index, line in enumerate([*lines, ""]):
        timed = _TIMES.match(line)
        if timed or not line.strip():
            in_cue = start > 0 and _TIMES.match(lines[start - 1])
            # Before the times comes the cue's number or name.
            named = timed and (lines[index - 1].strip().isdigit() or not in_cue)
            cue = range(start, index - bool(named))
            if cue and (in_cue or not _ASIDE.match(lines[start])):
                yield cue
            start = index + 1


def _seconds(times: str) -> list[int]:
    """A cue's start and end."""
    clocks = [[int(n or 0) for n in clock] for clock in _CLOCK.findall(times)]
    return [*(3600 * hours + 60 * minutes + seconds for hours, minutes, seconds in clocks), 0, 0]


def _as_tag(match: re.Match[str]) -> str:
    """An HTML tag of the same length."""
    return f"<{match[1] or 'x'}".ljust(len(match[0]) - 1) + ">"
