"""Rewrite a text that arrives in pieces, and give out each sentence once nothing can change it."""

import io
import re
from collections import deque
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Iterable,
    Iterator,
    Sequence,
)
from dataclasses import replace
from typing import Protocol

from unbarb.detect.findings import Excerpt, Finding
from unbarb.errors import InputError
from unbarb.options import Options
from unbarb.read.settled import is_plain, settled
from unbarb.resolve.assemble import dropped, joined, makes_a_point, to_rewrite
from unbarb.resolve.outcomes import Outcome, needs_models
from unbarb.results import Edit, Rewrite, apply_edits

# A window of more characters is read again only once it has grown by a share, so work is linear.
_SHORT_WINDOW, _GROWTH = 2000, 1 / 8
_MID_LINE = ", "  # Put before a sentence, so that it does not seem to start a line.
_MAY_END = re.compile(r"[!?…。！？>\]|]|\D\.|\S[ \t\r]*+\n|\w\w\.| \d\.")
_MAY_SETTLE = re.compile(r"[\s\u3000-\U0010ffff]")
_LABEL = re.compile(r"\[([^\[\]]*)\]")


class Steps(Protocol):
    def read(self, text: str, options: Options) -> list[Excerpt]: ...
    def detect(self, sentences: Sequence[Excerpt], options: Options) -> list[Finding]: ...
    def resolve(self, findings: Sequence[Finding], options: Options) -> list[Outcome]: ...


class Feed:
    """Reads a window that starts two sentences or more before the first that is not settled."""

    def __init__(self, steps: Steps, options: Options, *, context: bool) -> None:
        self._steps, self._options, self._context = steps, options, context
        self._text, self._size, self._tried = io.StringIO(newline=""), 0, 0
        self._done, self._stuck = 0, False  # The end of the last settled sentence.
        self._block, self._near, self._marked = 0, 0, -1
        self._behind: deque[tuple[int | None, int]] = deque()
        self._resolved: dict[tuple[int, str], Outcome] = {}
        self._waiting: list[tuple[Outcome, int]] = []  # Each with its window's place in the text.
        self._given, self._has_point = 0, False
        self.result: Rewrite | None = None

    def add(self, chunk: str) -> str:
        """What can be given out now."""
        if not isinstance(chunk, str):
            raise InputError(f"A stream's pieces must be strings, not {type(chunk).__name__}.")
        self._text.seek(self._size)
        self._size += self._text.write(chunk)
        if self._size > self._options.max_characters:
            self._options.admit(self._text.getvalue())
        if self._stuck or not _MAY_SETTLE.search(chunk):
            return ""
        width = self._size - self._start()
        if width > _SHORT_WINDOW and self._size - self._tried < _GROWTH * width:
            return ""
        if not is_plain(_MID_LINE * (self._tried > 20) + self._slice(max(self._tried - 20, 0))):
            self._marked = self._size
        self._tried = self._size
        return self._settle() if _MAY_END.search(self._slice(self._done)) else ""

    def finish(self) -> str:
        """The rest. A sentence that is resolved already is not written again."""
        source, steps, options = self._text.getvalue(), self._steps, self._options
        findings = steps.detect(steps.read(source, options), options)
        known = [self._resolved.get((f.passage.start, f.typed)) for f in findings]
        new = iter(
            steps.resolve([f for f, o in zip(findings, known, strict=True) if not o], options)
        )
        outcomes = [
            replace(outcome, finding=finding) if outcome else next(new)
            for finding, outcome in zip(findings, known, strict=True)
        ]
        self.result = to_rewrite(source, outcomes)
        left = [edit for edit in self.result.edits if edit.end > self._given]
        left = [replace(edit, start=max(edit.start, self._given)) for edit in left]
        return apply_edits(source, left, self._given)

    def _start(self) -> int:
        return max(self._block, self._near) if self._marked <= self._block else self._block

    def _slice(self, start: int, end: int | None = None) -> str:
        self._text.seek(start)
        return self._text.read(None if end is None else end - start)

    def _settle(self) -> str:
        start, options = self._start(), self._options
        lead = _MID_LINE if start > self._block else ""
        window, shift = lead + self._slice(start), start - len(lead)
        sentences = self._steps.read(window, options)
        passages = [sentence.passage for sentence in sentences]
        count, blocks = settled(window, passages, options.markup, context=self._context)
        first = sum(passage.end + shift <= self._done for passage in passages)
        findings = self._steps.detect(sentences[first:count], options)
        if any(map(self._hangs_on_a_label, findings)):
            self._stuck = True
            return ""
        ready = 0
        for index, outcome in enumerate(self._steps.resolve(findings, options), first):
            passage = passages[index]
            self._done = passage.end + shift
            if needs_models(outcome.finding):
                self._resolved[passage.start + shift, outcome.finding.typed] = _moved(
                    outcome, shift
                )
            block = blocks[index] + shift if index in blocks else None
            whole = not (index and passages[index - 1].runs_on)
            self._behind.append((block, passage.start + shift if whole else 0))
            self._waiting.append((outcome, shift))
            self._has_point |= makes_a_point(outcome)
            if self._is_a_place_to_stop(outcome):
                ready = len(self._waiting)
        while len(self._behind) > 1:
            block, near = self._behind.popleft()
            self._block, self._near = block or self._block, near or self._near
        return self._give(ready)

    def _hangs_on_a_label(self, finding: Finding) -> bool:
        """Whether "[this]" turning out to be a link, by a later definition, could matter."""
        options = self._options
        if options.markup not in ("auto", "markdown") or not _LABEL.search(finding.passage.text):
            return False
        linked = self._steps.read(_LABEL.sub(r"\1", finding.typed), options)
        return any(
            f.decision.toxic or f.is_reworded
            for f in [finding, *self._steps.detect(linked, options)]
        )

    def _is_a_place_to_stop(self, outcome: Outcome) -> bool:
        """Not after a sentence that may go, and take the spaces around it along."""
        passage = outcome.finding.passage
        gone = outcome.bare or (outcome.sentence.reason and self._options.unresolved == "drop")
        return not gone and all(pair.closing[1] <= passage.end for pair in passage.pairs)

    def _give(self, count: int) -> str:
        if not self._has_point:
            count = next((i for i, (o, _) in enumerate(self._waiting[:count]) if o.bare), count)
            while count and not self._is_a_place_to_stop(self._waiting[count - 1][0]):
                count -= 1
        if not count:
            return ""
        outcomes, self._waiting = self._waiting[:count], self._waiting[count:]
        edits = [
            edit
            for outcome, shift in outcomes
            for edit in _moved(
                dropped(outcome) if outcome.bare else outcome, shift - self._given
            ).edits
        ]
        last, shift = outcomes[-1]
        source = self._slice(self._given, end := last.finding.passage.end + shift)
        self._given = end
        return apply_edits(source, joined(source, edits))


def _moved(outcome: Outcome, shift: int) -> Outcome:
    sentence = outcome.sentence
    return replace(
        outcome,
        sentence=replace(sentence, start=sentence.start + shift, end=sentence.end + shift),
        edits=[Edit(e.start + shift, e.end + shift, e.replacement) for e in outcome.edits],
    )


class _Pieces:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed

    @property
    def result(self) -> Rewrite:
        """What `rewrite` gives for the whole text, once the stream has ended."""
        if self._feed.result is None:
            raise InputError("A stream has its result only when it has been read to the end.")
        return self._feed.result


class Stream(_Pieces, Iterator[str]):
    """Pieces of civil text."""

    def __init__(self, feed: Feed, chunks: Iterable[str]) -> None:
        super().__init__(feed)
        self._pieces = filter(None, self._made(chunks))

    def __next__(self) -> str:
        return next(self._pieces)

    def _made(self, chunks: Iterable[str]) -> Iterator[str]:
        yield from map(self._feed.add, chunks)
        yield self._feed.finish()


class AsyncStream(_Pieces, AsyncIterator[str]):
    """Pieces of civil text. The models run on another thread."""

    def __init__(self, feed: Feed, chunks: AsyncIterable[str] | Iterable[str]) -> None:
        super().__init__(feed)
        self._pieces = self._made(chunks)

    async def __anext__(self) -> str:
        return await anext(self._pieces)

    async def aclose(self) -> None:
        await self._pieces.aclose()

    async def _made(self, chunks: AsyncIterable[str] | Iterable[str]) -> AsyncGenerator[str, None]:
        from asyncio import to_thread  # Slow to import.

        async for chunk in chunks if isinstance(chunks, AsyncIterable) else _each(chunks):
            if piece := await to_thread(self._feed.add, chunk):
                yield piece
        if piece := await to_thread(self._feed.finish):
            yield piece


async def _each(chunks: Iterable[str]) -> AsyncIterator[str]:
    for chunk in chunks:
        yield chunk
