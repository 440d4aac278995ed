"""The pipeline's three models, each loaded when it is first needed."""

import os
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from unbarb.paths import DETECTOR, GENERATOR, SHIPPED
from unbarb.runtime import hub
from unbarb.runtime.cache import prefetch
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.text.language import identifier
from unbarb.write.generators import load_generator

MEANING = "sentence-transformers/all-MiniLM-L6-v2"

Name = str | os.PathLike[str]
T = TypeVar("T")


class Models:
    """`name` is the generator's folder or hub name, or None or "default" for the shipped one."""

    def __init__(self, name: Name | None, hardware: Hardware) -> None:
        if name == SHIPPED:
            name = None
        elif name is not None and hub.is_folder(name):
            name = Path(name).expanduser().absolute()
        self.name, self.hardware = name, hardware
        self._generator = GENERATOR if name is None else name
        # By process: a fork inherits sessions without their threads, and may inherit a held lock.
        self._processes: dict[int, tuple[threading.Lock, dict[Any, Any]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """By reference. The model's hash is there for caches that are keyed by a pickle."""
        return _revive, (self.name, self.hardware, hub.identity(self._generator))

    def describe(self) -> dict[str, Any]:
        model = SHIPPED if self.name is None else hub.identity(self.name)
        return {"model": model, "precision": "int8" if self.hardware.int8 else "fp32"}

    def prefetch(self) -> None:
        """Download and convert now, so that no later call needs the network."""
        for name in (self._generator, DETECTOR, MEANING):
            prefetch(name, int8=self.hardware.int8)

    def warm(self) -> None:
        """Load and run everything once, so that no first text waits."""
        self.generator.generate(["Hello."])
        self.detector.encode(["Hello."])
        self.meaning.encode(["Hello."])
        identifier()

    @property
    def generator(self) -> Generator:
        return self._load(load_generator, self._generator)

    @property
    def detector(self) -> Encoder:
        return self._load(Encoder, DETECTOR)

    @property
    def meaning(self) -> Encoder:
        return self._load(Encoder, MEANING)

    def _load(self, kind: Callable[[Name, Hardware], T], name: Name) -> T:
        lock, loaded = self._processes.setdefault(os.getpid(), (threading.Lock(), {}))
        if (kind, name) not in loaded:
            with lock:
                if (kind, name) not in loaded:
                    loaded[kind, name] = kind(name, self.hardware)
        model: T = loaded[kind, name]
        return model


@lru_cache(maxsize=4)
def _revive(name: Name | None, hardware: Hardware, _identity: str) -> Models:
    """A pool sends its function anew with each task, which must not load the models anew."""
    return Models(name, hardware)
