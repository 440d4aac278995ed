"""JSON as text: writing it, and changing strings in it while every other character stays."""

import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from unbarb.files.selection import Changes, Location
from unbarb.results import Edit

_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[\]{},]|[^\s\[\]{},:"]++')


def json_bytes(record: Mapping[str, Any]) -> bytes:
    # A lone surrogate, which UTF-8 cannot hold, becomes its JSON escape.
    return to_json(record).encode(errors="backslashreplace")


def to_json(value: Any) -> str:
    return json.dumps(_finite(value), ensure_ascii=False, default=_spelled)


def parsed(text: str) -> tuple[Any, str | None]:
    """The value, or else its fault."""
    try:
        return json.loads(text), None
    except (ValueError, RecursionError) as error:
        return None, f"not valid JSON ({getattr(error, 'msg', 'too long or too deep')})"


def spans(text: str, wanted: Collection[Location]) -> dict[Location, tuple[int, int]]:
    """Where values are in valid JSON. Of a repeated key, the last counts, as in parsing."""
    return {location: (start, end) for location, start, end in _values(text) if location in wanted}


def string_edits(text: str, changes: Changes) -> list[Edit]:
    """A string that was written with escapes for all but ASCII is written so again."""
    edits = []
    for location, (start, end) in spans(text, changes).items() if changes else ():
        new = json.dumps(changes[location], ensure_ascii=text[start:end].isascii())
        edits.append(Edit(start, end, new.encode(errors="backslashreplace").decode()))
    return sorted(edits, key=lambda edit: edit.start)


def _values(text: str) -> Iterator[tuple[Location, int, int]]:
    keys: list[Any] = []  # None in an object whose next string is a key.
    starts: list[int] = []
    for token in _TOKEN.finditer(text):
        if (sign := token[0]) in ("[", "{"):
            keys.append(0 if sign == "[" else None)
            starts.append(token.start())
        elif sign in ("]", "}"):
            keys.pop()
            yield tuple(keys), starts.pop(), token.end()
        elif sign == ",":
            keys[-1] = keys[-1] + 1 if isinstance(keys[-1], int) else None
        elif keys and keys[-1] is None:
            keys[-1] = json.loads(sign) if "\\" in sign else sign[1:-1]
        else:
            yield tuple(keys), *token.span()


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _spelled(value: Any) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
