"""Remember judges' verdicts on disk. Texts are stored only as hashes."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np
from rich.console import Console
from rich.progress import track

from unbarb.errors import InputError
from unbarb.paths import cache_dir

Texts = tuple[str, ...]
_BATCH = 32


def remembered(
    judge: str, inputs: Sequence[Texts], compute: Callable[[list[Texts]], np.ndarray], title: str
) -> np.ndarray:
    """`compute`'s row for each input. It is called only for new ones, in batches of like size."""
    path = cache_dir("judgements") / "v1.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    keys = {item: hashlib.sha256(json.dumps([judge, *item]).encode()).digest() for item in inputs}
    rows = {}
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS verdicts (key BLOB PRIMARY KEY, row BLOB)")
            for item, key in keys.items():
                query = database.execute("SELECT row FROM verdicts WHERE key = ?", [key])
                if found := query.fetchone():
                    rows[item] = np.frombuffer(found[0], np.float32)
            new = sorted(keys.keys() - rows.keys(), key=lambda item: (sum(map(len, item)), item))
            console = Console(stderr=True)
            quiet = not new or not console.is_terminal
            starts = range(0, len(new), _BATCH)
            for start in track(starts, title, console=console, transient=True, disable=quiet):
                batch = new[start : start + _BATCH]
                rows.update(zip(batch, compute(batch).astype(np.float32), strict=True))
                with database:
                    database.executemany(
                        "INSERT OR REPLACE INTO verdicts VALUES (?, ?)",
                        [(keys[item], rows[item].tobytes()) for item in batch],
                    )
    except sqlite3.Error as error:
        raise InputError(f"Cannot use the cache {path} ({error}). It is safe to delete.") from error
    return np.stack([rows[item] for item in inputs])
