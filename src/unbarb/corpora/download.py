"""Fetch the files that manifest.tsv pins."""

import csv
import os
from pathlib import Path

import pooch

from unbarb.errors import InputError
from unbarb.paths import cache_dir

MANIFEST = Path(__file__).with_name("manifest.tsv")


def fetch(name: str) -> Path:
    """The checked local copy of a corpus file, from `UNBARB_DATA`, the cache or its URL."""
    with MANIFEST.open(encoding="utf-8", newline="") as file:
        entry = {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}[name]
    url, sha256 = entry["url"], entry["sha256"]

    if folder := os.environ.get("UNBARB_DATA"):
        path = Path(folder).expanduser() / name
        if not path.is_file():
            raise InputError(f"UNBARB_DATA is set, but {path} is missing. Save {url} there.")
        if pooch.file_hash(str(path)) != sha256:
            raise InputError(f"{path} fails its SHA-256 check. Save {url} there again.")
        return path

    path = cache_dir("corpora") / name
    try:
        pooch.retrieve(url, sha256, fname=path.name, path=path.parent, progressbar=True)
    except ValueError as error:
        raise InputError(f"The download of {url} fails its SHA-256 check.") from error
    except OSError as error:
        raise InputError(
            f"Cannot download {url} ({type(error).__name__}). Connect to the network, or save "
            f"it as {name} inside a folder and set UNBARB_DATA to that folder."
        ) from error
    return path
