"""Run the models on a few sentences of every waiting request at a time.

One thread detects and another rewrites, so a harmless text never waits for a writer, and the
sentences that do wait share a batch.
"""

import logging
import threading
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from unbarb.errors import InputError, StageError
from unbarb.options import Options
from unbarb.rewriter import Excerpt, Finding, Outcome, Rewriter, needs_models, to_rewrite, to_score

logger = logging.getLogger(__name__)

# Words in one turn: of one request, and of all. A request's turn is at least one sentence.
_DETECT = 200, 1200
_REWRITE = 40, 160
_READ_AHEAD = 32
_STOP_SECONDS = 2
# Beyond so many waiting characters, only short requests are let in.
_MAX_CHARACTERS, _SHORT = 500_000, 2000


class OverloadedError(Exception):
    pass


class Work:
    """One request on its way. Cancel `future` to drop what is left of it."""

    def __init__(
        self, texts: Sequence[str], options: Options, *, rewrite: bool, english: bool = False
    ) -> None:
        """With `english`, every sentence is taken to be."""
        self.texts, self.options, self.rewrite, self.english = texts, options, rewrite, english
        self.size = sum(map(len, texts))
        self.future: Future[list[Any]] = Future()
        self.unread: deque[tuple[int, Excerpt]] = deque()
        self.flagged: deque[tuple[int, Finding]] = deque()
        self.split, self.is_read = 0, False
        self.findings: list[list[Finding]] = [[] for _ in texts]
        self.outcomes: dict[int, Outcome] = {}  # By the finding's id.

    def read_ahead(self, rewriter: Rewriter) -> None:
        while len(self.unread) < _READ_AHEAD and self.split < len(self.texts):
            sentences = rewriter.read(self.texts[self.split], self.options)
            if self.english:
                sentences = [
                    replace(s, passage=replace(s.passage, english=True)) for s in sentences
                ]
            self.unread.extend((self.split, sentence) for sentence in sentences)
            self.split += 1
        self.is_read = self.split == len(self.texts)

    def finish_if_done(self) -> None:
        """A sentence joins each stage before it leaves the last, and they are read in order."""
        if not self.is_read or self.unread or self.flagged or self.future.done():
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
        self._stopping, self._lock = False, threading.RLock()
        self._arrived, self._detected = (threading.Condition(self._lock) for _ in range(2))
        self._threads = [
            threading.Thread(target=run, name="unbarb", daemon=True)
            for run in (self._keep_detecting, self._keep_rewriting)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def is_alive(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def stop(self) -> None:
        """Once no client is waiting. What is left of their work is dropped."""
        with self._lock:
            self._stopping = True
            self._arrived.notify()
            self._detected.notify()
        for thread in self._threads:
            thread.join(_STOP_SECONDS)

    def waiting(self) -> list[Work]:
        with self._lock:
            self._queue = [work for work in self._queue if not work.future.done()]
            return list(self._queue)

    def is_full(self) -> bool:
        return len(self.waiting()) >= self._capacity

    def submit(self, work: Work) -> None:
        with self._lock:
            ahead = sum(other.size for other in self.waiting())
            if self.is_full() or (work.size > _SHORT and ahead > _MAX_CHARACTERS):
                raise OverloadedError
            self._queue.append(work)
            self._arrived.notify()

    def _keep_detecting(self) -> None:
        while self._wait(self._arrived, lambda work: work.unread or not work.is_read):
            self._turn(self._detect, _DETECT, self._unread)
            with self._lock:
                self._detected.notify()

    def _keep_rewriting(self) -> None:
        while self._wait(self._detected, lambda work: work.flagged):
            self._turn(self._rewrite, _REWRITE, lambda work: work.flagged)

    def _wait(self, signal: threading.Condition, is_due: Callable[[Work], Any]) -> bool:
        with self._lock:
            signal.wait_for(lambda: self._stopping or any(map(is_due, self.waiting())))
        return not self._stopping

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
                for index, item in list(islice(pending(work), each)):  # It may be added to.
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
                        left = {id(item) for _, item in list(pending(work))}
                        step(options, [i for i in items if i[0] is work and id(i[2]) in left])
            for work in works:
                with self._failing(work):
                    work.finish_if_done()
        if room <= 0:
            with self._lock:  # Those who have had their turn go to the back.
                self._queue.sort(key=served.__contains__)

    def _unread(self, work: Work) -> deque[tuple[int, Excerpt]]:
        work.read_ahead(self._rewriter)
        return work.unread

    def _detect(self, options: Options, items: list[tuple[Work, int, Excerpt]]) -> None:
        findings = self._rewriter.detect([sentence for _, _, sentence in items], options)
        for (work, index, _), finding in zip(items, findings, strict=True):
            work.findings[index].append(finding)
            if work.rewrite and needs_models(finding):
                work.flagged.append((index, finding))
            elif work.rewrite:
                [work.outcomes[id(finding)]] = self._rewriter.resolve([finding], options)
            work.unread.popleft()

    def _rewrite(self, options: Options, items: list[tuple[Work, int, Finding]]) -> None:
        outcomes = self._rewriter.resolve([finding for _, _, finding in items], options)
        for (work, _, finding), outcome in zip(items, outcomes, strict=True):
            work.outcomes[id(finding)] = outcome
            work.flagged.popleft()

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
