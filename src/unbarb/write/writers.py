"""The right writer for a model, and the shipped ones by their names."""

import os
from pathlib import Path
from typing import Any

from unbarb.paths import GENERATOR, SHIPPED, TAGGER
from unbarb.runtime.cache import prepared
from unbarb.runtime.engine import Hardware
from unbarb.runtime.metadata import Metadata
from unbarb.write.seq2seq import Seq2SeqWriter
from unbarb.write.tagger import TaggerWriter

NAMED = {SHIPPED: [TAGGER, GENERATOR], "small": [TAGGER], "large": [GENERATOR]}


def shipped_as(name: object) -> list[Any]:
    """Nothing for another name, or for a user's own model folder called "small" or "large"."""
    if not isinstance(name, str) or name not in NAMED:
        return []
    return [] if name != SHIPPED and any(Path(name).glob("*config.json")) else NAMED[name]


def load_writer(model: str | os.PathLike[str], hardware: Hardware) -> Seq2SeqWriter | TaggerWriter:
    folder = prepared(model, int8=hardware.int8)
    kind = TaggerWriter if Metadata.read(folder).phrases else Seq2SeqWriter
    return kind(os.fspath(model), hardware, folder)
