"""The stages of one `Rewriter`. Those that are models load when they are first needed."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from unbarb import read
from unbarb.check.critic import ClassifierCritic
from unbarb.detect.classifier import ClassifierDetector
from unbarb.errors import InputError
from unbarb.paths import CRITIC, DETECTOR, GENERATOR, SHIPPED
from unbarb.runtime import hub
from unbarb.runtime.cache import prefetch
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.stages import Critic, Detector, Writer
from unbarb.write.seq2seq import Seq2SeqWriter

Name = str | os.PathLike[str]
# By process: a fork inherits sessions without their threads, and may inherit a held lock.
Loaded = dict[int, tuple[threading.Lock, dict[Any, Any]]]

_WRITERS = {SHIPPED: GENERATOR, "large": GENERATOR}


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
            _located("writer", _WRITERS.get(writer, writer) if isinstance(writer, str) else writer)
            for writer in ([GENERATOR] if writers is None else writers)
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
            if stage in (DETECTOR, GENERATOR, CRITIC):
                return SHIPPED
            return "a callable" if callable(stage) else self._identities[stage]

        return {
            "model": " ".join(map(name, self._writers)),
            "detector": name(self._detector),
            "critic": name(self._critic),
            "precision": "int8" if self.hardware.int8 else "fp32",
            "shipped": [found for s, found in self._identities.items() if name(s) == SHIPPED],
        }

    def prefetch(self) -> None:
        """Download and convert now, so that no later call needs the network."""
        for name in self._names():
            prefetch(name, int8=self.hardware.int8)

    def warm(self) -> None:
        """Load everything, and run each model once, so that no first text waits."""
        read.warm()
        if not callable(self._detector):
            self.detector(["Hello."])
        if not callable(self._critic):
            self.critic([("Hello.", "Hi.")])
        for index, writer in enumerate(self._writers):
            if not callable(writer):
                self.writer(index)(["Hello."])

    @property
    def detector(self) -> Detector:
        return self._load(ClassifierDetector, self._detector)

    @property
    def critic(self) -> Critic:
        return self._load(ClassifierCritic, self._critic)

    @property
    def writer_count(self) -> int:
        return len(self._writers)

    def writer(self, index: int) -> Writer:
        return self._load(Seq2SeqWriter, self._writers[index])

    @property
    def generator(self) -> Generator:
        """The first writer that is a model, or else the shipped one."""
        name = next((writer for writer in self._writers if not callable(writer)), GENERATOR)
        return self._load(Seq2SeqWriter, name).generator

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
            with lock:
                if (kind, stage) not in loaded:
                    loaded[kind, stage] = kind(stage, self.hardware)
        return loaded[kind, stage]


def _located(role: str, stage: Any) -> Any:
    """A folder is made absolute, so that it is found from any working directory."""
    if callable(stage):
        return stage
    if not isinstance(stage, str | os.PathLike):
        raise InputError(f"A {role} is a callable or a model's folder, not {type(stage).__name__}.")
    return Path(stage).expanduser().absolute() if hub.is_folder(stage) else os.fspath(stage)


def _revive(hardware: Hardware, stages: tuple[Any, ...], identities: tuple[str, ...]) -> Models:
    models = Models(hardware, *stages)
    models._loaded = _already_loaded(hardware, identities)
    return models


@lru_cache(maxsize=4)
def _already_loaded(_hardware: Hardware, _identities: tuple[str, ...]) -> Loaded:
    """A pool sends its function anew with each task, which must not load the models anew."""
    return {}
