"""The service's limits and who may call it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from unbarb.errors import InputError
from unbarb.rules import Policy


@dataclass(frozen=True)
class Settings:
    """docs/service.md describes each."""

    api_key: str | None = field(default=None, repr=False)
    origins: Sequence[str] = ()
    max_body: int = 1_000_000
    max_queue: int = 128
    policies: Mapping[str, str | os.PathLike[str] | Policy] = field(
        default_factory=dict, hash=False
    )
    keyless: bool = False
    keyless_rate: int = 120

    def __post_init__(self) -> None:
        if self.keyless and (not self.origins or "*" in self.origins):
            raise InputError("--keyless needs each site named, with --origin.")
        if self.keyless_rate < 1:
            raise InputError("'keyless_rate' must be 1 or more.")
        for origin in self.origins:
            if not re.fullmatch(r"\*|[a-z][a-z+-]*://[^/\s*A-Z]+", origin):
                raise InputError(
                    f"'{origin}' is not an origin. Write it as https://forum.example, in lower "
                    "case and with no path."
                )
