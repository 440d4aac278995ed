"""Where unbarb keeps what it ships and what it caches."""

import os
from pathlib import Path

import platformdirs

_WEIGHTS = Path(__file__).parent / "weights"
GENERATOR = _WEIGHTS / "generator"
DETECTOR = _WEIGHTS / "detector"
CRITIC = _WEIGHTS / "critic"
JUDGE = _WEIGHTS / "judge"
SHIPPED = "default"  # What users call the shipped generator.


def cache_dir(kind: str) -> Path:
    """The cache folder for one kind of thing. `UNBARB_CACHE` moves all of them."""
    root = os.environ.get("UNBARB_CACHE") or platformdirs.user_cache_dir("unbarb")
    return Path(root).expanduser() / kind
