"""Read and replace the strings inside Arrow's lists, structs and maps, and touch nothing else."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pyarrow as pa

_TYPES = pa.types


def as_json(array: Any) -> list[Any]:
    """For a path to select from. A value that JSON has no type for, such as a time, is null."""
    kind = array.type
    if _TYPES.is_dictionary(kind):
        return as_json(array.dictionary_decode())
    values: list[Any]
    if _TYPES.is_struct(kind):
        fields = {field.name: as_json(array.field(index)) for index, field in enumerate(kind)}
        values = [{name: fields[name][row] for name in fields} for row in range(len(array))]
    elif _is_list(kind):
        offsets, items = _parts(array)
        if _TYPES.is_map(kind):
            pairs = list(
                zip(map(str, items.field(0).to_pylist()), as_json(items.field(1)), strict=True)
            )
            values = [dict(pairs[start:end]) for start, end in pairwise(offsets)]
        else:
            plain = as_json(items)
            values = [plain[start:end] for start, end in pairwise(offsets)]
    else:
        scalar = (_TYPES.is_integer, _TYPES.is_floating, _TYPES.is_boolean, _is_string)
        return array.to_pylist() if any(test(kind) for test in scalar) else [None] * len(array)
    return [
        v if valid else None for v, valid in zip(values, array.is_valid().to_pylist(), strict=True)
    ]


def with_strings(array: Any, changes: dict[Any, str]) -> Any:
    """Each location starts with an index of `array`."""
    kind = array.type
    if not changes:
        return array
    if _TYPES.is_dictionary(kind):
        return with_strings(array.dictionary_decode(), changes).dictionary_encode().cast(kind)
    if _is_string(kind):
        return pa.array([changes.get((i,), text) for i, text in enumerate(array.to_pylist())], kind)
    nulls = array.is_null() if array.null_count else None
    if _TYPES.is_struct(kind):
        by_field: dict[str, dict[Any, str]] = defaultdict(dict)
        for (row, name, *rest), text in changes.items():
            by_field[name][row, *rest] = text
        fields = [
            with_strings(array.field(i), by_field[field.name]) for i, field in enumerate(kind)
        ]
        return pa.StructArray.from_arrays(fields, fields=list(kind), mask=nulls)
    offsets, items = _parts(array)
    if _TYPES.is_map(kind):
        keys = list(map(str, items.field(0).to_pylist()))
        places = {
            (row, keys[i]): i for row, span in enumerate(pairwise(offsets)) for i in range(*span)
        }
        moved = {(places[at[:2]], *at[2:]): text for at, text in changes.items()}
        values = with_strings(items.field(1), moved)
        return pa.MapArray.from_arrays(offsets, items.field(0), values, kind, mask=nulls)
    moved = {(offsets[at[0]] + at[1], *at[2:]): text for at, text in changes.items()}
    values = with_strings(items, moved)
    if _TYPES.is_fixed_size_list(kind):
        return pa.FixedSizeListArray.from_arrays(values, type=kind, mask=nulls)
    return type(array).from_arrays(offsets, values, kind, mask=nulls)


def leaves(array: Any) -> Iterator[Any]:
    if _TYPES.is_struct(array.type):
        for index in range(array.type.num_fields):
            yield from leaves(array.field(index))
    elif _is_list(array.type):
        yield from leaves(_parts(array)[1])
    else:
        yield array


def _parts(array: Any) -> tuple[list[int], Any]:
    """Where each list starts among the items, and the items."""
    if _TYPES.is_fixed_size_list(array.type):
        size = array.type.list_size
        items = array.values.slice(array.offset * size, len(array) * size)
        return [row * size for row in range(len(array) + 1)], items
    first, *_, last = (offsets := array.offsets.to_pylist()) * 2
    return [offset - first for offset in offsets], array.values.slice(first, last - first)


def _is_list(kind: Any) -> bool:
    tests = _TYPES.is_list, _TYPES.is_large_list, _TYPES.is_fixed_size_list, _TYPES.is_map
    return any(test(kind) for test in tests)


def _is_string(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())
