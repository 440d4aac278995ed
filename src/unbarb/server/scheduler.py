"""One thread runs the models, on a few sentences of every waiting request at a time."""

import logging
import threading
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any

from unbarb.errors import InputError, StageError
from unbarb.options import Options
from unbarb.rewriter import Excerpt, Finding, Outcome, Rewriter, needs_models, to_rewrite, to_score

logger = logging.getLogger(__name__)

# Words in one turn: of one request, and of all. A request's turn is at least one sentence.
_DETECT = 200, 1200
_REWRITE = 40, 160
_READ_AHEAD = 32
# Beyond so many waiting characters, only short requests are let in.
_MAX_CHARACTERS, _SHORT = 500_000, 2000


class OverloadedError(Exception):
    pass


class Work:
    """One request on its way. Cancel `future` to drop what is left of it."""

    def __init__(self, texts: Sequence[str], options: Options, *, rewrite: bool) -> None:
        self.texts, self.options, self.rewrite = texts, options, rewrite
        self.size = sum(map(len, texts))
        self.future: Future[list[Any]] = Future()
        self.unread: deque[tuple[int, Excerpt]] = deque()
        self.flagged: deque[tuple[int, Finding]] = deque()
        self.split = 0
        self.findings: list[list[Finding]] = [[] for _ in texts]
        self.outcomes: dict[int, Outcome] = {}  # By the finding's id.

    def read_ahead(self, rewriter: Rewriter) -> None:
        while len(self.unread) < _READ_AHEAD and self.split < len(self.texts):
            sentences = rewriter.read(self.texts[self.split], self.options)
            self.unread.extend((self.split, sentence) for sentence in sentences)
            self.split += 1

    def finish_if_done(self) -> None:
        if self.split < len(self.texts) or self.unread or self.flagged or self.future.done():
            return
        results = [
            to_rewrite(text, [self.outcomes[id(finding)] for finding in findings])
            if self.rewrite
            else to_score(text, findings)
            for text, findings in zip(self.texts, self.findings, strict=True)
        ]
        with suppress(InvalidStateError):  # Its client may leave at any moment.
            self.future.set_result(results)


class Scheduler:
    def __init__(self, rewriter: Rewriter, capacity: int) -> None:
        self._rewriter, self._capacity = rewriter, capacity
        self._queue: list[Work] = []
        self._changed, self._stopping = threading.Condition(), False
        self.thread = threading.Thread(target=self._run, name="unbarb", daemon=True)

    def stop(self) -> None:
        """After what has been accepted."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self.thread.join()

    def waiting(self) -> list[Work]:
        with self._changed:
            self._queue = [work for work in self._queue if not work.future.done()]
            return list(self._queue)

    def is_full(self) -> bool:
        return len(self.waiting()) >= self._capacity

    def submit(self, work: Work) -> None:
        with self._changed:
            ahead = sum(other.size for other in self.waiting())
            if self.is_full() or (work.size > _SHORT and ahead > _MAX_CHARACTERS):
                raise OverloadedError
            self._queue.append(work)
            self._changed.notify()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.waiting() or self._stopping)
                if not self.waiting():
                    return
            # Detection first: most requests need nothing more, and are answered at once.
            self._turn(self._detect, _DETECT, self._unread)
            self._turn(self._rewrite, _REWRITE, lambda work: work.flagged)

    def _turn(
        self,
        step: Callable[[Options, list[tuple[Work, int, Any]]], None],
        limits: tuple[int, int],
        pending: Callable[[Work], deque[tuple[int, Any]]],
    ) -> None:
        each, room = limits
        groups: dict[Options, list[tuple[Work, int, Any]]] = defaultdict(list)
        served = []
        for work in self.waiting():
            if room <= 0:
                break
            with self._failing(work):
                words = 0
                for index, item in pending(work):
                    groups[work.options].append((work, index, item))
                    if (words := words + 1 + item.passage.text.count(" ")) >= each:
                        break
                room -= words
                served += [work] if words else []
                work.finish_if_done()  # It may hold no sentence at all.
        for options, items in groups.items():
            works = list(dict.fromkeys(work for work, _, _ in items))
            try:
                step(options, items)
            except Exception:  # One request's fault must not fail the others.
                for work in works:
                    with self._failing(work):
                        step(options, [i for i in items if i[0] is work])
            for work in works:
                with self._failing(work):
                    work.finish_if_done()
        if room <= 0:
            with self._changed:  # Those who have had their turn go to the back.
                self._queue.sort(key=served.__contains__)

    def _unread(self, work: Work) -> deque[tuple[int, Excerpt]]:
        work.read_ahead(self._rewriter)
        return work.unread

    def _detect(self, options: Options, items: list[tuple[Work, int, Excerpt]]) -> None:
        findings = self._rewriter.detect([sentence for _, _, sentence in items], options)
        for (work, index, _), finding in zip(items, findings, strict=True):
            work.unread.popleft()
            work.findings[index].append(finding)
            if work.rewrite and needs_models(finding):
                work.flagged.append((index, finding))
            elif work.rewrite:
                [work.outcomes[id(finding)]] = self._rewriter.resolve([finding], options)

    def _rewrite(self, options: Options, items: list[tuple[Work, int, Finding]]) -> None:
        outcomes = self._rewriter.resolve([finding for _, _, finding in items], options)
        for (work, _, finding), outcome in zip(items, outcomes, strict=True):
            work.flagged.popleft()
            work.outcomes[id(finding)] = outcome

    @contextmanager
    def _failing(self, work: Work) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not isinstance(error, InputError):  # Without its message, which may quote a text.
                frames = "".join(traceback.format_tb(error.__traceback__))
                stage = error.stage if isinstance(error, StageError) else "A request"
                logger.error("%s failed with %s.\n%s", stage, type(error).__name__, frames)
            with suppress(InvalidStateError):
                work.future.set_exception(error)
