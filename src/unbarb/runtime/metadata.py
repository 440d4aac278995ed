"""unbarb.json, the one file that unbarb adds to a Transformers or PEFT checkpoint."""

import json
import re
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from unbarb.errors import ModelError
from unbarb.files.atomic import replacing

FILE_NAME = "unbarb.json"
FORMAT_VERSION = 1
_NUMBERS = re.compile(r"\[\n[-+.,\de\s]*\]")  # A list of them goes on one line.


@dataclass(frozen=True)
class Metadata:
    """How a model was made and how to run it. The defaults suit a checkpoint from elsewhere."""

    format_version: int = FORMAT_VERSION
    # Generators: the training sources were lower-cased, so the pipeline lower-cases too.
    lowercase: bool = False
    # Generators in int8: the only tokens that they may write, besides those of their source.
    short_list: list[int] = field(default_factory=list)
    # Classifiers: output names in order; whether each is its own yes or no; and for each, the
    # slope and intercept that calibrate its logit.
    labels: list[str] = field(default_factory=list)
    multi_label: bool = False
    calibration: list[list[float]] = field(default_factory=list)
    # Generators with several styles: what their writer needs, which it reads for itself.
    transfer: dict[str, Any] | None = None
    # Taggers: what a run of deleted words may give way to, in the order of the model's columns.
    phrases: list[str] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)

    @property
    def bottleneck(self) -> bool:
        """Whether the decoder gets the source as one vector."""
        return bool(self.transfer and self.transfer["bottleneck"])

    @classmethod
    def read(cls, folder: Path) -> "Metadata":
        path = folder / FILE_NAME
        if not path.exists():
            return cls()
        stored = read_json(path)
        version = stored.get("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise ModelError(
                f"{path} has format version {version}, and this unbarb reads version "
                f"{FORMAT_VERSION}. Upgrade unbarb."
            )
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})

    def write(self, folder: Path) -> None:
        text = _NUMBERS.sub(
            lambda match: "".join(match[0].split()), json.dumps(asdict(self), indent=2)
        )
        with replacing(folder / FILE_NAME) as file:
            file.write(f"{text}\n".encode())


def read_json(path: Path) -> dict[str, Any]:
    """One of a model folder's JSON files."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"Cannot read {path}: {error}") from error
