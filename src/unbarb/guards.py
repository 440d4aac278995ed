"""Call a stage, and make any failure of it an error that names it."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, SupportsFloat

from unbarb.errors import StageError
from unbarb.stages import CATEGORIES, Critic, Detector, Verdict, Writer


def detect(
    detector: Detector, sentences: Sequence[str], contexts: Sequence[str] | None = None
) -> list[dict[str, float]]:
    """Every category's probability for each sentence. One without words has none."""
    around = contexts if contexts and takes_context(detector) else [""] * len(sentences)
    asked = list(dict.fromkeys(pair for pair in zip(sentences, around, strict=True) if pair[0]))
    extra = {"context": [context for _, context in asked]} if takes_context(detector) else {}
    name = _name("detector", detector)
    answers = dict(zip(asked, _call(name, detector, [s for s, _ in asked], **extra), strict=True))
    return [_scores(name, answers.get(pair, {})) for pair in zip(sentences, around, strict=True)]


class Candidates:
    """What a writer gave for one sentence, to be taken a few at a time."""

    def __init__(self, name: str, given: Any) -> None:
        if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
            raise StageError(name, f"gave {_kind(given)} for a sentence, not a list of strings.")
        self._name, self._lazy, self._left = name, isinstance(given, Iterator), iter(given)

    def take(self, count: int) -> list[str]:
        """`count` from an iterator, whose items may be costly, and all from anything else."""
        with _named(self._name):
            taken = list(islice(self._left, count if self._lazy else None))
        for candidate in taken:
            if not isinstance(candidate, str):
                raise StageError(self._name, f"gave {_kind(candidate)}, not a string.")
        return taken


def write(writer: Writer, sentences: Sequence[str]) -> list[Candidates]:
    name = _name("writer", writer)
    return [Candidates(name, given) for given in _call(name, writer, list(sentences))]


def criticise(critic: Critic, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
    name = _name("critic", critic)
    return [
        Verdict(_probability(name, given), getattr(given, "fault", Verdict(0).fault))
        for given in _call(name, critic, list(pairs))
    ]


def _call(name: str, stage: Any, inputs: list[Any], **extra: Any) -> list[Any]:
    if not (count := len(inputs)):
        return []
    with _named(name):
        outputs = stage(inputs, **extra)
    if isinstance(outputs, str | bytes | Mapping) or not isinstance(outputs, Iterable):
        raise StageError(name, f"returned {_kind(outputs)}, not a list.")
    with _named(name):
        results = list(islice(outputs, count + 1))
    if len(results) != count:
        found = len(results) if len(results) < count else "more"
        raise StageError(name, f"must return one result for each input: {count}, not {found}.")
    return results


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise StageError(name, f"raised {type(error).__name__}: {error}") from error


def _scores(name: str, given: Any) -> dict[str, float]:
    if not isinstance(given, Mapping):
        raise StageError(name, f"gave {_kind(given)} for a sentence, not a dict of categories.")
    if unknown := [key for key in given if key not in CATEGORIES]:
        raise StageError(
            name, f"gave the unknown category {unknown[0]!r}. Use: {', '.join(CATEGORIES)}."
        )
    return {category: _probability(name, given.get(category, 0.0)) for category in CATEGORIES}


def _probability(name: str, given: Any) -> float:
    if type(given) is float or (isinstance(given, SupportsFloat) and not isinstance(given, str)):
        with suppress(TypeError, ValueError, RuntimeError):  # Arrays and tensors of several.
            if 0 <= (value := float(given)) <= 1:
                return value
            raise StageError(name, f"gave {value}, not a probability from 0 to 1.")
    raise StageError(name, f"gave {_kind(given)}, not a probability.")


def takes_context(detector: Detector) -> bool:
    if (declared := getattr(detector, "takes_context", None)) is not None:  # Inspecting is slow.
        return bool(declared)
    try:
        return "context" in inspect.signature(detector).parameters
    except (TypeError, ValueError):  # Some callables that are written in C have no signature.
        return False


def _name(role: str, stage: Any) -> str:
    return f"The {role} '{getattr(stage, '__name__', type(stage).__name__)}'"


def _kind(value: Any) -> str:
    return f"a value of type {type(value).__name__}"
