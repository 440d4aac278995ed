from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from unbarb.cli import options as flags
from unbarb.cli.display import print_table
from unbarb.cli.streams import write_json


def ratings(
    key: Annotated[Path, Argument(help="The .key.json file that `evaluate --sheet` wrote.")],
    sheets: Annotated[list[Path], Argument(help="Each rater's filled copy of the sheet.")],
    as_json: flags.Json = False,
) -> None:
    """Sum up human ratings: each system's means, and the raters' agreement."""
    from unbarb.files.ratings import CRITERIA, read_sheets

    summary = read_sheets(key, sheets)
    if as_json:
        write_json(asdict(summary))
        return
    rows = [
        [name, *("" if value is None else f"{value:.2f}" for value in values.values())]
        for name, values in [*summary.means.items(), ("Krippendorff's alpha", summary.agreement)]
    ]
    print_table("Ratings from 1 to 5", ["System", *CRITERIA], rows)
