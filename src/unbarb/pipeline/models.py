"""The pipeline's three models, each loaded when it is first needed."""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from unbarb.paths import DETECTOR, GENERATOR
from unbarb.runtime.cache import prefetch
from unbarb.runtime.encoder import Encoder
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator

MEANING = "sentence-transformers/all-MiniLM-L6-v2"

Name = str | os.PathLike[str]
T = TypeVar("T")


class Models:
    def __init__(self, generator: Name | None, hardware: Hardware) -> None:
        self._generator, self._hardware = GENERATOR if generator is None else generator, hardware
        self._loaded: dict[Name, Any] = {}
        self._lock = threading.Lock()

    def prefetch(self) -> None:
        """Download and convert now, so that no later call needs the network."""
        for name in (self._generator, DETECTOR, MEANING):
            prefetch(name, int8=self._hardware.int8)

    @property
    def generator(self) -> Generator:
        return self._load(Generator, self._generator)

    @property
    def detector(self) -> Encoder:
        return self._load(Encoder, DETECTOR)

    @property
    def meaning(self) -> Encoder:
        return self._load(Encoder, MEANING)

    def _load(self, kind: Callable[[Name, Hardware], T], name: Name) -> T:
        if name not in self._loaded:
            with self._lock:
                if name not in self._loaded:
                    self._loaded[name] = kind(name, self._hardware)
        loaded: T = self._loaded[name]
        return loaded
