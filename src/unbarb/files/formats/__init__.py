"""Tables in every format, chosen by a file's name."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.compression import compression_of, inner_suffix, open_bytes
from unbarb.files.formats.base import Added, Table, TableOptions, as_text
from unbarb.files.formats.delimited import Delimited, write_delimited
from unbarb.files.formats.documents import Document, Html, Markdown
from unbarb.files.formats.json_document import JsonDocument, is_one_value
from unbarb.files.formats.json_text import json_bytes
from unbarb.files.formats.lines import JsonLines, PlainText
from unbarb.files.formats.subtitles import Subtitles

FORMATS = {
    ".txt": "text",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}
DOCUMENTS: dict[str, type[Document]] = {
    ".md": Markdown,
    ".markdown": Markdown,
    ".html": Html,
    ".htm": Html,
    ".srt": Subtitles,
    ".vtt": Subtitles,
}
BINARY = ("parquet", "xlsx")
_UNSUPPORTED = (
    *(".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".doc", ".docx", ".odt", ".pdf"),
    *(".zip", ".tar", ".tgz", ".7z", ".rar", ".lz4", ".arrow", ".feather", ".avro", ".orc"),
)


def format_of(path: Path) -> str | None:
    suffix = inner_suffix(path)
    if suffix in _UNSUPPORTED or (compression_of(path) and FORMATS.get(suffix) in BINARY):
        raise InputError(
            f"{path} is in a format that unbarb does not take. Use xlsx or Parquet, or text, CSV, "
            "TSV or JSON, plain or in gzip, zstd, bzip2 or xz."
        )
    return FORMATS.get(suffix)


def is_table(path: Path) -> bool:
    """By its name. A dump such as RC_2020-01.zst says no more than that it is compressed."""
    suffix = inner_suffix(path)
    return suffix in FORMATS or (compression_of(path) in ("zst", "bz2", "xz") and not suffix)


def kind_of(table: Table) -> str:
    if isinstance(table, JsonLines | JsonDocument):
        return "jsonl"
    kind = format_of(table.path) or "text"
    return "tsv" if kind == "text" and not isinstance(table, PlainText) else kind


def open_table(path: Path, table_options: TableOptions, markup: str = "auto") -> Table:
    """A .txt file, or one of no known kind, is plain text unless a column is asked of it.

    So is a document, if `markup` names a dialect other than its own.
    """
    if not path.is_file():
        cause = "it is not a regular file" if path.exists() else "there is no such file"
        raise InputError(f"Cannot read {path}: {cause}.")
    kind = format_of(path)
    if kind == "parquet":  # These two libraries are slow to import.
        from unbarb.files.formats.parquet import Parquet

        return Parquet(path, table_options)
    if kind == "xlsx":
        from unbarb.files.formats.xlsx import Xlsx

        return Xlsx(path, table_options)
    structured = table_options.columns or table_options.select or is_table(path)
    if kind == "jsonl" or (not kind and structured and _starts_as_json(path)):
        whole = inner_suffix(path) not in (".jsonl", ".ndjson") and is_one_value(
            path, table_options
        )
        return (JsonDocument if whole else JsonLines)(path, table_options)
    if kind in ("csv", "tsv") or table_options.columns:
        return Delimited(path, table_options)
    document = DOCUMENTS.get(inner_suffix(path))
    if document and markup in ("auto", document.markup):
        return document(path, table_options)
    return PlainText(path, table_options)


def convert(table: Table, kind: str, file: IO[bytes], added: Added) -> None:
    """Write `table` and its new columns in another format."""
    names = distinct(table.columns)
    header, rows = [*names, *added.columns], _joined(table, added)
    top = [header] * table.table_options.header
    if kind == "parquet":
        from unbarb.files.formats.parquet import write_parquet

        write_parquet(file, table, names, rows, added)
    elif kind == "xlsx":
        from unbarb.files.formats.xlsx import write_xlsx

        write_xlsx(file, chain(top, rows))
    elif kind == "jsonl":
        file.writelines(json_bytes(dict(zip(header, row, strict=True))) + b"\n" for row in rows)
    else:
        # Text from a format in which it could never be a formula must not become one here.
        guarded = [not isinstance(table, Delimited)] * len(names) + [True] * len(added.columns)
        guarded = [guard and added.formula_guard for guard in guarded]
        write_delimited(file, chain(top, rows), "\t" if kind == "tsv" else ",", guarded)


def distinct(names: Sequence[str]) -> list[str]:
    """A repeated name gets a number."""
    found: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} {number}" for number in count(2))
        unused = (n for n in numbered if n not in found and n not in names)
        found[next(unused) if name in found else name] = None
    return list(found)


def _starts_as_json(path: Path) -> bool:
    with open_bytes(path) as file:
        return file.read(1) == b"{"


def _joined(table: Table, added: Added) -> Iterator[Sequence[Any]]:
    last = len(table.columns) - 1
    for row, new in zip(table.rows(), added.cells, strict=True):
        if new is None:
            continue
        values = row.values
        if len(values) > last + 1:  # A malformed row's extra cells share its last column.
            values = [*values[:last], as_text(list(values[last:]))]
        yield [*values, *new]
