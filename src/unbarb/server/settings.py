"""The service's limits and who may call it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from unbarb.errors import InputError


@dataclass(frozen=True)
class Settings:
    """docs/service.md describes each."""

    api_key: str | None = field(default=None, repr=False)
    origins: Sequence[str] = ()
    max_body: int = 1_000_000
    max_queue: int = 128

    def __post_init__(self) -> None:
        for origin in self.origins:
            if not re.fullmatch(r"\*|[a-z][a-z+-]*://[^/\s*A-Z]+", origin):
                raise InputError(
                    f"'{origin}' is not an origin. Write it as https://forum.example, in lower "
                    "case and with no path."
                )
