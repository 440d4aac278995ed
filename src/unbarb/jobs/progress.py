"""Progress on standard error: a bar on a terminal, and elsewhere a line now and then."""

import sys
from typing import Self

from tqdm import tqdm

_QUIET_SECONDS = 10


class Progress:
    def __init__(self, title: str, unit: str, total: int, done: int = 0) -> None:
        live = sys.stderr.isatty()
        self._bar = tqdm(
            desc=title,
            unit=f" {unit}",
            total=total,
            initial=done,
            leave=False,
            delay=1 if live else _QUIET_SECONDS,
            mininterval=0.2 if live else _QUIET_SECONDS,
            smoothing=0.05,
        )

    def advance(self, count: int) -> None:
        self._bar.update(count)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()
