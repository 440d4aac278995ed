"""Rewrite toxic text as civil text with the same meaning."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Unpack

from unbarb import telemetry
from unbarb.errors import InputError, MissingExtraError, ModelError, UnbarbError
from unbarb.options import Overrides
from unbarb.results import Edit, Rewrite, Score, Sentence, SentenceScore

if TYPE_CHECKING:
    from unbarb.rewriter import Rewriter

telemetry.switch_off()

__version__ = "0.1.0"
__all__ = [
    "Edit",
    "InputError",
    "MissingExtraError",
    "ModelError",
    "Rewrite",
    "Rewriter",
    "Score",
    "Sentence",
    "SentenceScore",
    "UnbarbError",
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
    from unbarb.rewriter import Rewriter

    return Rewriter.load()


def __getattr__(name: str) -> Any:
    # `Rewriter` brings in ONNX Runtime, which `unbarb --help` should not wait for.
    if name == "Rewriter":
        return import_module("unbarb.rewriter").Rewriter
    raise AttributeError(f"module 'unbarb' has no attribute '{name}'")
