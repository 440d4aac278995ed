"""What is to be done to each file, and the cells that it adds to a row."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from cachetools import LRUCache

from unbarb.files.formats.base import TableOptions
from unbarb.rewriter import Rewriter

# A row's civil text (None if it is the row's own, or if there is none), status and toxicity.
Verdict = tuple[str | None, str, float | None]
ERROR: Verdict = (None, "error", None)

_CACHE_BYTES = 3 << 20
_ENTRY_BYTES = 300


@dataclass(frozen=True)
class Job:
    """It can be pickled. docs/files.md describes the settings."""

    rewriter: Rewriter
    task: Literal["rewrite", "score"]
    table_options: TableOptions = field(default_factory=TableOptions)
    keep_errors: bool = False
    formula_guard: bool = True
    restart: bool = False

    def settings(self) -> dict[str, Any]:
        """Whatever decides a row's verdict, as JSON."""
        options = self.rewriter.options
        return {
            "task": self.task,
            **self.rewriter.models.describe(),
            **{name: value for name, value in vars(options).items() if name != "explain"},
            "allow": sorted(options.allow),
            "block": sorted(options.block),
            **vars(self.table_options),
            "columns": list(self.table_options.columns),
        }


class Worker:
    """Works on a repeated text once, for as long as a bounded cache remembers it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._cache: LRUCache[bytes, Verdict] = LRUCache(
            _CACHE_BYTES, lambda verdict: min(_ENTRY_BYTES + len(verdict[0] or ""), _CACHE_BYTES)
        )

    def verdicts(self, texts: Sequence[str]) -> list[Verdict]:
        keys = [hashlib.blake2b(t.encode(errors="surrogatepass")).digest()[:16] for t in texts]
        known = {key: self._cache[key] for key in keys if key in self._cache}
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        for key, verdict in zip(new, self._compute(list(new.values())), strict=True):
            known[key] = self._cache[key] = verdict
        return [known[key] for key in keys]

    def _compute(self, texts: list[str]) -> Iterator[Verdict]:
        if self.job.task == "rewrite":
            for result in self.job.rewriter.rewrite_many(texts):
                yield result.text if result.edits else None, result.status, result.toxicity
            return
        for score in self.job.rewriter.score_many(texts):
            yield None, score.status, score.toxicity
