"""Diffs and tables for a terminal. Users' text is never read as markup or control codes."""

import re
import sys
from collections.abc import Sequence

from unbarb.results import Rewrite

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_diff(result: Rewrite) -> None:
    """Removed text as [-old-] in red, and added text as {+new+} in green."""
    from rich.console import Console
    from rich.text import Text

    line, position = Text(), 0
    for edit in result.edits:
        line.append(visible(result.source[position : edit.start]))
        if removed := result.source[edit.start : edit.end]:
            line.append(f"[-{visible(removed)}-]", "red")
        if edit.replacement:
            line.append(f"{{+{visible(edit.replacement)}+}}", "green")
        position = edit.end
    Console(soft_wrap=True).print(line.append(visible(result.source[position:])))


def print_rejected(number: int, result: Rewrite) -> None:
    """To standard error, so that standard output keeps one line for each text."""
    for sentence in result.sentences:
        if sentence.rejected:
            source = " ".join(result.source[sentence.start : sentence.end].split())
            print(f"Text {number}, refused for: {visible(source)}", file=sys.stderr)
        for candidate in sentence.rejected:
            shown = visible(candidate.text) or "(dropping the sentence)"
            print(f"  {candidate.fault}: {shown}", file=sys.stderr)


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(name, overflow="fold") for name in header]
    table = Table(*columns, title=Text(visible(title)), title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(visible(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)


def visible(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text.replace("\r\n", "\n"))
