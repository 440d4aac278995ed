"""Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from unbarb.errors import InputError
from unbarb.files.formats.base import Added, Row, Table, TableOptions

_BATCH = 8192
_TYPES = {str: pa.string(), float: pa.float64()}


class Parquet(Table):
    unit = "row"

    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        try:
            self._schema = pq.read_schema(path)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"Cannot read {path} as Parquet: {error}") from error
        self.columns = self._schema.names

    def rows(self) -> Iterator[Row]:
        for number, values in zip(count(1), self._values(None)):
            yield Row(number, values)

    def cells(self, column: int) -> Iterator[tuple[int, Any, str | None]]:
        for number, (value,) in zip(count(1), self._values([self.columns[column]])):
            yield number, value, None

    def extend(self, file: IO[bytes], added: Added) -> None:
        schema = pa.schema([*self._schema, *_fields(added)], self._schema.metadata)
        with pq.ParquetWriter(file, schema) as writer:
            for batch in self._batches(None):
                new = zip(*islice(added.cells, batch.num_rows), strict=True)
                writer.write_batch(pa.record_batch([*batch.columns, *new], schema=schema))

    def _values(self, columns: list[str] | None) -> Iterator[Sequence[Any]]:
        for batch in self._batches(columns):
            try:
                values = [column.to_pylist() for column in batch.columns]
            except (ValueError, OverflowError) as error:
                raise InputError(f"Cannot convert the values in {self.path}: {error}") from error
            yield from zip(*values, strict=True)

    def _batches(self, columns: list[str] | None) -> Iterator[Any]:
        try:
            with pq.ParquetFile(self.path, buffer_size=1 << 16, pre_buffer=False) as source:
                yield from source.iter_batches(_BATCH, columns=columns, use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"Cannot read {self.path} as Parquet: {error}") from error


def write_parquet(
    file: IO[bytes], table: Table, names: list[str], rows: Iterable[Sequence[Any]], added: Added
) -> None:
    """Write the `rows` made from a table in another format, in types that hold all its values."""
    schema = pa.schema([(name, pa.null()) for name in names])
    try:
        for chunk in _chunks(row.values[: len(names)] for row in table.rows()):
            found = pa.record_batch(list(zip(*chunk, strict=True)), names=names).schema
            schema = pa.unify_schemas([schema, found], promote_options="permissive")
        schema = pa.schema([*schema, *_fields(added)])
        with pq.ParquetWriter(file, schema) as writer:
            for chunk in _chunks(rows):
                writer.write_batch(pa.record_batch(list(zip(*chunk, strict=True)), schema=schema))
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise InputError(
            f"A column of {table.path} has no one Parquet type ({type(error).__name__}). "
            "Write JSON Lines instead."
        ) from error


def _fields(added: Added) -> list[Any]:
    return [pa.field(name, _TYPES[kind]) for name, kind in added.columns.items()]


def _chunks(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, _BATCH)), [])
