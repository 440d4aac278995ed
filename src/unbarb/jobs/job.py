"""What is to be done to each file, and the cells that it adds to a row."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from cachetools import LRUCache

from unbarb.files.formats.base import TableOptions
from unbarb.policy.printing import as_toml
from unbarb.rewriter import Rewriter
from unbarb.rules import DEFAULT


class Verdict(NamedTuple):
    """Of one text. `civil` is None if it is the text's own, or if there is none."""

    civil: str | None
    status: str
    toxicity: float | None
    flags: Sequence[str] = ()


ERROR = Verdict(None, "error", None)
_DROPPED: dict[str | None, tuple[str, ...]] = {
    None: (),
    "unresolved": ("unresolved",),
    "toxic": ("unresolved", "rewritten", "toxic"),
}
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
    drop_rows: Literal["unresolved", "toxic"] | None = None
    examples: bool = False  # Whether to keep some for a report.
    matches_somewhere: bool = False  # Whether --select is known to, in one of several files.

    @property
    def markup(self) -> str:
        return self.rewriter.options.markup

    @cached_property
    def added_kinds(self) -> dict[str, type]:
        """The columns that each text gets. Another policy's flags need one of their own."""
        policy, kinds = self.rewriter.options.policy, {"toxicity": float, "status": str}
        if self.task == "rewrite":
            kinds = {"civil": str, "status": str, "toxicity": float}
        usual = (policy.rules, policy.quotes) == (DEFAULT.rules, DEFAULT.quotes)
        return kinds if usual else kinds | {"flags": str}

    def added_values(self, text: str, verdict: Verdict) -> Sequence[Any]:
        civil, status, toxicity, flags = verdict
        civil = text if civil is None and status != "error" else civil
        values = (civil, status, toxicity) if self.task == "rewrite" else (toxicity, status)
        return (*values, " ".join(flags))[: len(self.added_kinds)]

    def drops(self, verdicts: Sequence[Verdict]) -> bool:
        """A row that could not be read is not known to be fit to stay."""
        statuses = (*_DROPPED[self.drop_rows], "error")
        return bool(self.drop_rows) and any(verdict.status in statuses for verdict in verdicts)

    def settings(self) -> dict[str, Any]:
        """Whatever decides a row's verdict, as JSON."""
        options, table = self.rewriter.options, self.table_options
        policy = replace(options.policy, threshold=DEFAULT.threshold)
        digest = hashlib.sha256(as_toml(policy).encode(errors="surrogatepass")).hexdigest()
        return {
            "task": self.task,
            **self.rewriter.models.describe(),
            **{name: value for name, value in vars(options).items() if name != "explain"},
            "policy": None if policy == DEFAULT else digest,
            "threshold": options.threshold,
            "allow": sorted(options.allow),
            "block": sorted(options.block),
            "columns": list(table.columns),
            "encoding": table.encoding,
            "sheet": table.sheet,
            "select": list(table.select) or None,
            "no_header": not table.header or None,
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
                civil = result.text if result.edits else None
                yield Verdict(civil, result.status, result.toxicity, result.flags)
            return
        for score in self.job.rewriter.score_many(texts):
            yield Verdict(None, score.status, score.toxicity, score.flags)
