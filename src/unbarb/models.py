"""The stages of one `Rewriter`. Those that are models load when they are first needed."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import filterfalse
from pathlib import Path
from typing import Any

from unbarb import read
from unbarb.check.critic import ClassifierCritic
from unbarb.detect.classifier import ClassifierDetector
from unbarb.errors import InputError, ModelError
from unbarb.paths import CRITIC, DETECTOR, GENERATOR, SHIPPED, TAGGER
from unbarb.runtime import hub
from unbarb.runtime.cache import prefetch, prepared
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.stages import Critic, Detector, Writer
from unbarb.write.tagger import TaggerWriter
from unbarb.write.writers import NAMED, load_writer, shipped_as

Name = str | os.PathLike[str]
# By process: a fork inherits sessions without their threads, and may inherit a held lock.
Loaded = dict[int, tuple[threading.Lock, dict[Any, Any]]]

_SHIPPED = {DETECTOR: SHIPPED, CRITIC: SHIPPED, TAGGER: "small", GENERATOR: "large"}


class Models:
    """Each stage is a callable, a model's folder or hub name, or None for the shipped one."""

    def __init__(
        self,
        hardware: Hardware,
        detector: Detector | Name | None = None,
        writers: Sequence[Writer | Name] | None = None,
        critic: Critic | Name | None = None,
    ) -> None:
        if writers is not None and not isinstance(writers, list | tuple):
            raise InputError("'writers' takes a list, even of one writer.")
        self.hardware = hardware
        self._detector = _located("detector", DETECTOR if detector is None else detector)
        self._critic = _located("critic", CRITIC if critic is None else critic)
        self._writers = [
            _located("writer", writer)
            for given in ([SHIPPED] if writers is None else writers)
            for writer in shipped_as(given) or [given]
        ]
        self._loaded: Loaded = {}

    def on(self, hardware: Hardware) -> "Models":
        return Models(hardware, self._detector, self._writers, self._critic)

    def __reduce__(self) -> tuple[Any, ...]:
        """Models go by reference. Their hashes are there for caches that are keyed by a pickle."""
        stages = self._detector, self._writers, self._critic
        return _revive, (self.hardware, stages, tuple(self._identities.values()))

    def describe(self) -> dict[str, Any]:
        """What decides results, as JSON. `shipped` changes with the models in the package."""

        def name(stage: Any) -> str:
            if callable(stage):
                return str(getattr(stage, "identity", "a callable"))
            return _SHIPPED.get(stage) or self._identities[stage]

        writers = " ".join(map(name, self._writers))

        return {
            "model": SHIPPED if self._writers == NAMED[SHIPPED] else writers,
            "detector": name(self._detector),
            "critic": name(self._critic),
            "precision": "int8" if self.hardware.int8 else "fp32",
            "shipped": [found for s, found in self._identities.items() if s in _SHIPPED],
        }

    def prefetch(self, *, verify: bool = False) -> None:
        """Download and convert now, so that no later call needs the network."""
        for name in self._names():
            with _naming_the_small(name):
                (prepared if verify else prefetch)(name, int8=self.hardware.int8)

    def warm(self) -> None:
        """Run once each model that every toxic text needs. Later writers are only fetched."""
        self.prefetch()
        read.warm()
        if not callable(self._detector):
            self.detector(["Hello."])
        if not callable(self._critic):
            self.critic([("Hello.", "Hi.")])
        if self._writers and not callable(self._writers[0]):
            self.writer(0)(["Hello."])

    @property
    def detector(self) -> Detector:
        return self._load(ClassifierDetector, self._detector)

    @property
    def critic(self) -> Critic:
        return self._load(ClassifierCritic, self._critic)

    @cached_property
    def workers(self) -> int:
        """How many threads may call the stages at once. A user's callable may not expect two."""
        return self.hardware.workers if len(self._names()) == len(self._writers) + 2 else 1

    @property
    def writer_count(self) -> int:
        return len(self._writers)

    def writer(self, index: int) -> Writer:
        return self._load(load_writer, self._writers[index])

    @property
    def generator(self) -> Generator | TaggerWriter:
        """The first writer that is a model. By default, or with no such writer, the large one."""
        own = [] if self._writers == NAMED[SHIPPED] else self._writers
        writer = self._load(load_writer, next(filterfalse(callable, own), GENERATOR))
        return writer if isinstance(writer, TaggerWriter) else writer.generator

    def _names(self) -> list[Name]:
        return [s for s in (*self._writers, self._detector, self._critic) if not callable(s)]

    @cached_property
    def _identities(self) -> dict[Name, str]:
        return {name: hub.identity(name) for name in self._names()}

    def _load(self, kind: Callable[[Any, Hardware], Any], stage: Any) -> Any:
        if callable(stage):
            return stage
        lock, loaded = self._loaded.setdefault(os.getpid(), (threading.Lock(), {}))
        if (kind, stage) not in loaded:
            with lock, _naming_the_small(stage):
                if (kind, stage) not in loaded:
                    loaded[kind, stage] = kind(stage, self.hardware)
        return loaded[kind, stage]


@contextmanager
def _naming_the_small(stage: Name) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        if stage != GENERATOR:
            raise
        raise ModelError(
            f"The large writer is not available: {error} To do without it, use `--model small`, "
            'or Rewriter.load("small"), which needs no network and no cache.'
        ) from error


def _located(role: str, stage: Any) -> Any:
    """A folder is made absolute, so that it is found from any working directory."""
    if callable(stage):
        return stage
    if not isinstance(stage, str | os.PathLike):
        raise InputError(f"A {role} is a callable or a model's folder, not {type(stage).__name__}.")
    if role != "writer" and "/" not in str(stage) and not hub.is_folder(stage):
        raise InputError(f"There is no folder '{stage}' for the {role}.")
    return Path(stage).expanduser().absolute() if hub.is_folder(stage) else os.fspath(stage)


def _revive(hardware: Hardware, stages: tuple[Any, ...], identities: tuple[str, ...]) -> Models:
    models = Models(hardware, *stages)
    models._loaded = _already_loaded(hardware, identities)
    return models


@lru_cache(maxsize=4)
def _already_loaded(_hardware: Hardware, _identities: tuple[str, ...]) -> Loaded:
    """A pool sends its function anew with each task, which must not load the models anew."""
    return {}
