"""A file that is one JSON value, such as a chat export."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import islice, pairwise
from operator import getitem
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.formats.base import Added, Row, Table, TableOptions
from unbarb.files.formats.json_text import parsed, spans, string_edits
from unbarb.files.selection import (
    Changes,
    Found,
    Location,
    Nested,
    Picked,
    Selector,
    paths_with_text,
)
from unbarb.files.text import UNDECODED, find_encoding, is_undecoded, open_text
from unbarb.results import Edit, apply_edits

MAX_CHARACTERS = 200_000_000
_GOES_ON = re.compile(r"\s*\[|.*[\[{,:]\s*\Z", re.DOTALL)


def is_one_value(path: Path, table_options: TableOptions) -> bool:
    """Or else JSON Lines, as which a lone object is read when no path is selected."""
    with open_text(path, table_options.encoding or find_encoding(path)) as file:
        lines = filter(str.strip, iter(lambda: file.readline(MAX_CHARACTERS + 1), ""))
        first, *rest = [*islice(lines, 2)] or [""]
    first = first.removeprefix("\ufeff")
    if not rest:
        return bool(first) and (bool(table_options.select) or not first.lstrip().startswith("{"))
    return bool(parsed(first)[1] and _GOES_ON.match(first))


class JsonDocument(Nested, Table):
    """Held in memory. Its rows are the items of the outermost lists around selected strings."""

    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        self.columns = []
        with open_text(path, table_options.encoding or find_encoding(path)) as file:
            self._text = file.read(MAX_CHARACTERS + 1).removeprefix("\ufeff")
        if len(self._text) > MAX_CHARACTERS:
            raise InputError(
                f"{path} is one JSON document of over {MAX_CHARACTERS:,} characters, which is the "
                "limit. JSON Lines has none."
            )
        if is_undecoded(self._text):
            raise InputError(f"{path}: {UNDECODED}.")
        try:
            self._value = json.loads(self._text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from error
        if not table_options.select:
            raise InputError(
                f"{path} is not JSON Lines, but one document. Give rewrite and score the path of "
                f"its texts with --select. These hold strings: {paths_with_text([self._value])}."
            )
        self._rows: dict[Location, Picked] = {}

    def rows(self) -> Iterator[Row]:
        return iter(())

    def extend(self, file: IO[bytes], added: Added) -> None:
        raise InputError(f"{self.path} has no room for columns. Write JSON Lines.")

    def values(self) -> Iterator[tuple[int, Any, str | None]]:
        yield 1, self._value, None

    def picked(self, selector: Selector) -> Iterator[Picked]:
        self._rows = self._rows or self._find_rows(selector)
        return iter(self._rows.values())

    def replace(self, file: IO[bytes], changes: Iterator[Changes | None]) -> None:
        merged: Changes = {}
        gone = set()
        for row, new in zip(self._rows, changes, strict=True):
            if new is None:
                gone.add(row)
            merged |= new or {}
        edits = string_edits(self._text, merged) + self._removals(gone)
        file.write(apply_edits(self._text, sorted(edits, key=lambda edit: edit.start)).encode())

    @cached_property
    def has_only_items(self) -> bool:
        return all(row and isinstance(row[-1], int) for row in self._rows)

    def _find_rows(self, selector: Selector) -> dict[Location, Picked]:
        picked = selector.pick(1, self._value)
        if picked.fault:
            raise InputError(f"{self.path}: {picked.fault}.")
        texts = {found.location: found.text for found in picked.strings}
        grouped: dict[Location, list[Found]] = defaultdict(list)
        line, done = 1, 0
        for location, (start, _) in sorted(spans(self._text, texts).items(), key=lambda s: s[1]):
            line, done = line + self._text.count("\n", done, start), start
            depth = next((i for i, key in enumerate(location, 1) if isinstance(key, int)), None)
            grouped[location[:depth]].append(Found(location, texts[location], line))
        rows = {row: Picked(found[0].line, found) for row, found in grouped.items()}
        for parent in dict.fromkeys(
            row[:-1] for row in grouped if row and isinstance(row[-1], int)
        ):
            for index in range(len(reduce(getitem, parent, self._value))):
                rows.setdefault((*parent, index), Picked(0, ()))
        return rows

    def _removals(self, gone: set[Location]) -> list[Edit]:
        """Each item goes with the comma after it, or with the one before if none after it stays."""
        places = spans(self._text, self._rows) if gone else {}
        edits = []
        for parent in {row[:-1] for row in gone}:
            items = [(*parent, i) for i in range(len(reduce(getitem, parent, self._value)))]
            last = max((i for i, item in enumerate(items) if item not in gone), default=-1)
            for item, following in pairwise(items[: last + 1]):
                edits += [Edit(places[item][0], places[following][0], "")] if item in gone else []
            start = places[items[last]][1] if last >= 0 else places[items[0]][0]
            edits.append(Edit(start, places[items[-1]][1], ""))
        return edits
