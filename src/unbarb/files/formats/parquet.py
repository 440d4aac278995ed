"""Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from unbarb.errors import InputError
from unbarb.files.formats.arrow_values import as_json, leaves, with_strings
from unbarb.files.formats.base import Added, Row, Table, TableOptions
from unbarb.files.selection import Changes, Nested

_BATCH = 8192
_TYPES = {str: pa.string(), float: pa.float64()}


class Parquet(Nested, Table):
    unit = "row"

    def __init__(self, path: Path, table_options: TableOptions) -> None:
        super().__init__(path, table_options)
        self._int96_unit = "us"
        with self._open() as source:
            fields = [source.schema.column(index) for index in range(len(source.schema))]
            groups, self.columns = source.metadata, source.schema_arrow.names
            codec = (
                groups.row_group(0).column(0).compression
                if groups.num_row_groups and fields
                else ""
            )
        old = [leaf.path for leaf in fields if leaf.physical_type == "INT96"]
        new = any(leaf.logical_type.type == "TIMESTAMP" for leaf in fields)
        self._int96_unit = "ns" if all(map(self._fits_nanoseconds, old)) else "us"
        self._settings = {
            "use_deprecated_int96_timestamps": bool(old) and not new,
            "compression": codec if codec in ("ZSTD", "GZIP", "BROTLI") else "snappy",
        }
        with self._open() as source:
            self._schema = source.schema_arrow

    def rows(self) -> Iterator[Row]:
        return self.cells(range(len(self.columns)))

    def cells(self, columns: Sequence[int]) -> Iterator[Row]:
        whole, numbers = len(columns) == len(self.columns), count(1)
        for batch in self._batches(None if whole else [self.columns[i] for i in columns]):
            # By name, since a request for "user.body" also brings that field of a struct "user".
            arrays = [batch.column(index if whole else self.columns[index]) for index in columns]
            try:
                values = [array.to_pylist() for array in arrays]
            except (ValueError, OverflowError) as error:
                raise InputError(f"Cannot convert the values in {self.path}: {error}") from error
            yield from (Row(next(numbers), row) for row in zip(*values, strict=True))

    def extend(self, file: IO[bytes], added: Added) -> None:
        schema = pa.schema([*self._schema, *_fields(added)], self._schema.metadata)
        with pq.ParquetWriter(file, schema, **self._settings) as writer:
            for batch in self._batches(None):
                new = list(islice(added.cells, batch.num_rows))
                if kept := [cells for cells in new if cells is not None]:
                    arrays = [*_kept(batch, new).columns, *zip(*kept, strict=True)]
                    writer.write_batch(pa.record_batch(arrays, schema=schema))

    def losses_in_dropping(self) -> str | None:
        indexes = (self._schema.pandas_metadata or {}).get("index_columns", [])
        if any(
            isinstance(i, dict) and (i["name"], i["start"], i["step"]) != (None, 0, 1)
            for i in indexes
        ):
            return "pandas' index is lost, since it is a range and not a column"
        return None

    def values(self) -> Iterator[tuple[int, Any, str | None]]:
        numbers = count(1)
        for batch in self._batches(None):
            yield from ((next(numbers), row, None) for row in as_json(batch.to_struct_array()))

    def replace(self, file: IO[bytes], changes: Iterator[Changes | None]) -> None:
        with pq.ParquetWriter(file, self._schema, **self._settings) as writer:
            for batch in self._batches(None):
                new = list(islice(changes, batch.num_rows))
                placed = {
                    (i, *at): text for i, row in enumerate(new) for at, text in (row or {}).items()
                }
                rows = with_strings(batch.to_struct_array(), placed)
                writer.write_batch(_kept(pa.record_batch(rows.flatten(), schema=self._schema), new))

    def _fits_nanoseconds(self, path: str) -> bool:
        """Arrow's nanoseconds reach only from 1677 to 2262, and INT96's have no such limit."""
        for batch in self._batches([path]):
            for leaf in leaves(batch.to_struct_array()):
                if pa.types.is_timestamp(leaf.type):
                    ends = pc.min_max(leaf.view(pa.int64())).as_py().values()
                    if any(abs(end or 0) >= 2**63 // 1000 for end in ends):
                        return False
        return True

    def _batches(self, columns: list[str] | None) -> Iterator[Any]:
        with self._open() as source:
            yield from source.iter_batches(_BATCH, columns=columns, use_threads=False)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        settings = {"buffer_size": 1 << 16, "coerce_int96_timestamp_unit": self._int96_unit}
        try:
            with pq.ParquetFile(self.path, pre_buffer=False, **settings) as source:
                yield source
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"Cannot read {self.path} as Parquet: {error}") from error


def _kept(batch: Any, rows: Sequence[Any]) -> Any:
    return batch.filter([row is not None for row in rows]) if None in rows else batch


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
