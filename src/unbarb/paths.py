"""Where unbarb keeps what it ships and what it caches."""

import os
from pathlib import Path

import platformdirs

WEIGHTS = Path(__file__).parent / "weights"
GENERATOR = WEIGHTS / "generator"
TAGGER = WEIGHTS / "tagger"
DETECTOR = WEIGHTS / "detector"
CRITIC = WEIGHTS / "critic"
JUDGE = WEIGHTS / "judge"
SHIPPED = "default"  # What users call the shipped writers, or where one is needed, the large one.


def cache_dir(kind: str) -> Path:
    """The cache folder for one kind of thing. `UNBARB_CACHE` moves all of them."""
    root = os.environ.get("UNBARB_CACHE") or platformdirs.user_cache_dir("unbarb")
    return Path(root).expanduser() / kind
