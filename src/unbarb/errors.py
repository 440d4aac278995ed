"""The errors that users can act on. The command prints them without a traceback."""

from importlib.util import find_spec


class UnbarbError(Exception):
    """Base of every error that unbarb raises on purpose."""


class InputError(UnbarbError, ValueError):
    """A text, file or setting cannot be used."""


class ModelError(UnbarbError):
    """A model cannot be found, downloaded or run."""


class StageError(ModelError):
    """A detector, writer or critic raised an error, or returned something unusable."""

    def __init__(self, stage: str, problem: str) -> None:
        super().__init__(stage, problem)
        self.stage = stage

    def __str__(self) -> str:
        return " ".join(self.args)


class MissingExtraError(UnbarbError, ImportError):
    """A feature needs packages that are not installed."""


_EXTRAS = {
    "train": (
        "torch",
        "transformers",
        "peft",
        "accelerate",
        "pydantic",
        "matplotlib",
        "sacrebleu",
        "sklearn",
    ),
    "langchain": ("langchain_core",),
    "guardrails": ("guardrails",),
    "ray": ("ray", "pandas"),
    "serve": ("fastapi", "fastapi_offline", "uvicorn", "prometheus_client"),
    "eval": ("torch", "transformers", "peft", "sentence_transformers", "sacrebleu", "matplotlib"),
}


def require_extra(extra: str, purpose: str) -> None:
    """Raise an error that gives the install command, unless `extra` is installed."""
    missing = [module for module in _EXTRAS[extra] if find_spec(module) is None]
    if missing:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra (missing: {', '.join(missing)}). "
            f"In a clone of unbarb, run: pip install '.[{extra}]'"
        )
