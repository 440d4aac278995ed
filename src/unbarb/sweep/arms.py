"""The small file that a finished arm leaves. It holds scores and no text, so it can be shared."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from unbarb.errors import InputError
from unbarb.evaluation.scoring import Result
from unbarb.files.atomic import replacing
from unbarb.runtime.metadata import read_json

_FORMAT_VERSION = 1
_COLUMNS = ("sta", "sim", "fl", "j", "copies", "input_char_bleu")


@dataclass(frozen=True)
class Arm:
    """`validation` and `test` each hold a signature, BLEU, and a list for each column."""

    provenance: dict[str, Any]
    validation: dict[str, Any]
    test: dict[str, Any]

    @property
    def validation_j(self) -> float:
        return fmean(self.validation["j"])

    @classmethod
    def read(cls, path: Path) -> "Arm":
        stored = read_json(path)
        if stored.get("format_version") != _FORMAT_VERSION:
            raise InputError(f"{path} is not an arm's scores in a format that this unbarb reads.")
        return cls(stored["provenance"], stored["validation"], stored["test"])

    def write(self, path: Path) -> None:
        record = {"format_version": _FORMAT_VERSION, **asdict(self)}
        with replacing(path) as file:
            file.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")


def split_record(result: Result) -> dict[str, Any]:
    def short(value: float) -> float:
        return int(value) if value.is_integer() else round(value, 4)

    return {
        "signature": result.signature,
        "bleu": round(result.scores["bleu"].value, 2),
        "grade": result.grades,
        **{name: list(map(short, result.sentences[name].tolist())) for name in _COLUMNS},
    }
