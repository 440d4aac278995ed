"""Human evaluation: write a blind, shuffled sheet, and read raters' copies of it back."""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, pvariance, variance

from unbarb.errors import InputError
from unbarb.files.formats.delimited import Dialect
from unbarb.files.records import Record, read_records
from unbarb.files.text import read_text

CRITERIA = ("civility", "meaning", "fluency")
_FORMAT_VERSION = 1

Ratings = dict[str, dict[str, list[float]]]  # criterion -> item -> one value from each rater


@dataclass(frozen=True)
class Summary:
    """Each system's mean for each criterion, and Krippendorff's alpha for each criterion."""

    means: dict[str, dict[str, float | None]]
    agreement: dict[str, float | None]


def key_path(sheet: Path) -> Path:
    return sheet.with_suffix(".key.json")


def write_sheet(path: Path, sources: Sequence[str], outputs: Mapping[str, Sequence[str]]) -> None:
    """The sheet is for raters; the key beside it is not. Equal outputs share one row."""
    items: dict[tuple[str, str], list[str]] = defaultdict(list)
    for system, texts in outputs.items():
        for pair in zip(sources, texts, strict=True):
            items[pair].append(system)
    rng = random.SystemRandom()
    # Random ids, so that a sheet read with another export's key is an error and not a result.
    ids = [f"r{number}" for number in rng.sample(range(10**7, 10**8), len(items))]
    rows = dict(zip(ids, rng.sample(list(items), len(items)), strict=True))
    key = {"format_version": _FORMAT_VERSION, "items": {i: items[pair] for i, pair in rows.items()}}
    key_path(path).write_text(json.dumps(key), encoding="utf-8")
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "source", "output", *CRITERIA])
        for item, pair in rows.items():
            writer.writerow([item, *(Dialect(",").cell(text, True) for text in pair), "", "", ""])


def read_sheets(key: Path, sheets: Sequence[Path]) -> Summary:
    """One sheet for each rater. Cells left empty are skipped."""
    try:
        stored = json.loads(read_text(key))
        version, items = stored["format_version"], stored["items"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{key} is not the .key.json file of a rating sheet.") from error
    if version != _FORMAT_VERSION:
        raise InputError(f"{key} has format version {version}. Upgrade unbarb.")
    ratings: Ratings = {criterion: defaultdict(list) for criterion in CRITERIA}
    for sheet in sheets:
        seen = set()
        for row in read_records(sheet, ["id"]):
            item = row.cells.get("id", "").strip()
            if item not in items or item in seen:
                raise InputError(f"{sheet}, line {row.line}: the id is repeated, or not in {key}.")
            seen.add(item)
            for criterion in CRITERIA:
                if row.cells.get(criterion, "").strip():
                    ratings[criterion][item].append(_rating(sheet, row, criterion))
    if not any(ratings.values()):
        raise InputError(f"The sheets hold no ratings under {', '.join(CRITERIA)}.")

    def mean(system: str, criterion: str) -> float | None:
        rated = ratings[criterion].items()
        values = [fmean(given) for item, given in rated for s in items[item] if s == system]
        return fmean(values) if values else None

    systems = sorted({system for names in items.values() for system in names})
    return Summary(
        {
            system: {criterion: mean(system, criterion) for criterion in CRITERIA}
            for system in systems
        },
        {
            criterion: krippendorff_alpha(list(ratings[criterion].values()))
            for criterion in CRITERIA
        },
    )


def krippendorff_alpha(items: Sequence[Sequence[float]]) -> float | None:
    """For interval data: 1 less the variance within items over the variance of all ratings."""
    shared = [item for item in items if len(item) > 1]
    pooled = [value for item in shared for value in item]
    if not pooled or not pvariance(pooled):
        return None
    within = sum(len(item) * variance(item) for item in shared) / len(pooled)
    return 1 - within / variance(pooled)


def _rating(sheet: Path, row: Record, criterion: str) -> float:
    try:
        value = float(row.cells[criterion].replace(",", "."))
    except ValueError:
        value = 0
    if not 1 <= value <= 5:
        raise InputError(f"{sheet}, line {row.line}: '{criterion}' must be a number from 1 to 5.")
    return value
