"""Rewrite toxic text as civil text with the same meaning."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Unpack

from unbarb import telemetry
from unbarb.errors import InputError, MissingExtraError, ModelError, StageError, UnbarbError
from unbarb.options import Overrides
from unbarb.results import Edit, Rejected, Rewrite, Score, Sentence, SentenceScore
from unbarb.stages import CATEGORIES, Proposal, Verdict

if TYPE_CHECKING:
    from unbarb.rewriter import Rewriter
    from unbarb.write.chat import ChatWriter

telemetry.switch_off()

__version__ = "0.1.0"
__all__ = [
    "CATEGORIES",
    "ChatWriter",
    "Edit",
    "InputError",
    "MissingExtraError",
    "ModelError",
    "Proposal",
    "Rejected",
    "Rewrite",
    "Rewriter",
    "Score",
    "Sentence",
    "SentenceScore",
    "StageError",
    "UnbarbError",
    "Verdict",
    "rewrite",
    "score",
]


def rewrite(text: str, **overrides: Unpack[Overrides]) -> Rewrite:
    """Rewrite one text with the shipped models, which load on the first call."""
    return _shared().rewrite(text, **overrides)


def score(text: str, **overrides: Unpack[Overrides]) -> Score:
    """Score one text with the shipped detector."""
    return _shared().score(text, **overrides)


@cache
def _shared() -> "Rewriter":
    """Not by `Rewriter.load`, which would download the large writer for a mere score."""
    from unbarb.models import Models
    from unbarb.policy.loading import first_options
    from unbarb.rewriter import Rewriter
    from unbarb.runtime.engine import Hardware

    return Rewriter(Models(Hardware()), first_options({}))


def __getattr__(name: str) -> Any:
    # These bring in ONNX Runtime and an HTTP client, which `unbarb --help` should not wait for.
    if module := {"Rewriter": "unbarb.rewriter", "ChatWriter": "unbarb.write.chat"}.get(name):
        return getattr(import_module(module), name)
    raise AttributeError(f"module 'unbarb' has no attribute '{name}'")
