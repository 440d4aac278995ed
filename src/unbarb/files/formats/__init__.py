"""Tables in every format, chosen by a file's name."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import IO, Any

from unbarb.errors import InputError
from unbarb.files.formats.base import Added, Table, TableOptions, as_text
from unbarb.files.formats.delimited import Delimited, write_delimited
from unbarb.files.formats.documents import Document, Html, Markdown
from unbarb.files.formats.lines import JsonLines, PlainText, json_bytes
from unbarb.files.formats.subtitles import Subtitles
from unbarb.files.text import is_gzipped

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
_UNSUPPORTED = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".zip", ".bz2", ".xz", ".zst")


def suffix_of(path: Path) -> str:
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower()


def format_of(path: Path) -> str | None:
    suffix = suffix_of(path)
    if suffix in _UNSUPPORTED or (is_gzipped(path) and FORMATS.get(suffix) in BINARY):
        raise InputError(
            f"{path} is in a format that unbarb does not take. Use xlsx or Parquet, or text, CSV, "
            "TSV or JSON Lines, plain or gzipped."
        )
    return FORMATS.get(suffix)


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
    if kind == "jsonl":
        return JsonLines(path, table_options)
    if kind in ("csv", "tsv") or table_options.columns:
        return Delimited(path, table_options)
    document = DOCUMENTS.get(suffix_of(path))
    if document and markup in ("auto", document.markup):
        return document(path, table_options)
    return PlainText(path, table_options)


def convert(table: Table, kind: str, file: IO[bytes], added: Added) -> None:
    """Write `table` and its new columns in another format."""
    names = distinct(table.columns)
    header, rows = [*names, *added.columns], _joined(table, added)
    if kind == "parquet":
        from unbarb.files.formats.parquet import write_parquet

        write_parquet(file, table, names, rows, added)
    elif kind == "xlsx":
        from unbarb.files.formats.xlsx import write_xlsx

        write_xlsx(file, chain([header], rows))
    elif kind == "jsonl":
        file.writelines(json_bytes(dict(zip(header, row, strict=True))) + b"\n" for row in rows)
    else:
        # Text from a format in which it could never be a formula must not become one here.
        guarded = [not isinstance(table, Delimited)] * len(names) + [True] * len(added.columns)
        guarded = [guard and added.formula_guard for guard in guarded]
        write_delimited(file, chain([header], rows), "\t" if kind == "tsv" else ",", guarded)


def distinct(names: Sequence[str]) -> list[str]:
    """A repeated name gets a number."""
    found: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} {number}" for number in count(2))
        unused = (n for n in numbered if n not in found and n not in names)
        found[next(unused) if name in found else name] = None
    return list(found)


def _joined(table: Table, added: Added) -> Iterator[Sequence[Any]]:
    last = len(table.columns) - 1
    for row, new in zip(table.rows(), added.cells, strict=True):
        values = row.values
        if len(values) > last + 1:  # A malformed row's extra cells share its last column.
            values = [*values[:last], as_text(list(values[last:]))]
        yield [*values, *new]
