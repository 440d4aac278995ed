"""The strings that JSONPaths select in nested values."""

import json
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any, NamedTuple

from unbarb.errors import InputError

Location = tuple[str | int, ...]
Changes = dict[Location, str]

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SAMPLE, _SHOWN = 2000, 8


class Found(NamedTuple):
    location: Location
    text: str
    line: int


class Picked(NamedTuple):
    """A row's selected strings."""

    line: int
    strings: Sequence[Found]
    fault: str | None = None


class Selector:
    def __init__(self, paths: Sequence[str]) -> None:
        import jsonpath_rfc9535 as jsonpath  # Slow to import.

        self.paths, self.unmatched = paths, set(paths)
        self.passed: dict[str, int] = {}  # Paths to texts in what was selected, and a line of each.
        self._errors = jsonpath.JSONPathError, RecursionError
        self._queries = {}
        for path in paths:
            try:
                self._queries[path] = jsonpath.compile(path)
            except self._errors as error:
                raise InputError(
                    f"--select {path} is not a JSONPath: {error}. One starts with $, as in "
                    "'$.messages[*].content', and needs quotes in a shell."
                ) from error

    def pick(self, line: int, value: Any) -> Picked:
        """Each string once, however often it is selected."""
        found: Changes = {}
        holders = []
        for path, query in self._queries.items():
            try:
                nodes = list(query.finditer(value))
            except self._errors:
                return Picked(line, (), "it is nested too deeply for --select")
            for node in nodes:
                if isinstance(node.value, str):
                    self.unmatched.discard(path)
                    found[_forwards(value, node.location)] = node.value
                elif isinstance(node.value, list | dict):
                    holders.append((_forwards(value, node.location), node.value))
        for place, holder in holders:
            for inner, text in strings_in(holder):
                if " " in text and (*place, *inner) not in found and len(self.passed) < _SHOWN:
                    self.passed.setdefault(path_to((*place, *inner), exact=False), line)
        return Picked(line, [Found(location, text, line) for location, text in found.items()])


class Nested:
    """A file whose strings can be replaced where they are."""

    @abstractmethod
    def values(self) -> Iterator[tuple[int, Any, str | None]]:
        """What paths start from, each with its line and any fault."""

    def picked(self, selector: Selector) -> Iterator[Picked]:
        for line, value, fault in self.values():
            yield Picked(line, (), fault) if fault else selector.pick(line, value)

    @abstractmethod
    def replace(self, file: IO[bytes], changes: Iterator[Changes | None]) -> None:
        """Write a copy, with changes for each of `picked`. None leaves the row out."""


def strings_in(value: Any) -> Iterator[tuple[Location, str]]:
    waiting: list[tuple[Location, Any]] = [((), value)]
    while waiting:
        location, value = waiting.pop()
        if isinstance(value, str):
            yield location, value
        elif isinstance(value, dict | list | tuple):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += [((*location, key), item) for key, item in items]


def path_to(location: Location, *, exact: bool = True) -> str:
    """Without `exact`, it takes every item of each list."""

    def step(key: str | int) -> str:
        if isinstance(key, int):
            return f"[{key if exact else '*'}]"
        return f".{key}" if _NAME.fullmatch(key) else f"[{json.dumps(key)}]"

    return "$" + "".join(map(step, location))


def paths_with_text(values: Iterable[Any]) -> str:
    """For a message: the paths that hold the most words in the first values."""
    words: Counter[str] = Counter()
    for value in islice(values, _SAMPLE):
        for location, text in islice(strings_in(value), 50 * _SAMPLE):
            words[path_to(location, exact=False)] += 1 + 10 * text.count(" ")
    return ", ".join(f"'{path}'" for path, _ in words.most_common(_SHOWN)) or "none"


def _forwards(value: Any, location: Location) -> Location:
    """With no index that counts from the end."""
    steps = []
    for key in location:
        steps.append(key % len(value) if isinstance(key, int) else key)
        value = value[key]
    return tuple(steps)
