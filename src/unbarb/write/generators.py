"""The right generator for a model, by how it was trained."""

import os
from pathlib import Path

from unbarb.runtime.cache import prepared
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.runtime.metadata import Metadata
from unbarb.write.cae import CaeGenerator
from unbarb.write.transfer import require_civil


class PairedGenerator(Generator):
    """A model that was trained on pairs, and so writes in one attribute alone."""

    def prefix(self, to: str | None = None) -> list[int]:
        require_civil(to)
        return []


def load_generator(
    model: str | os.PathLike[str], hardware: Hardware, folder: Path | None = None
) -> Generator:
    folder = folder or prepared(model, int8=hardware.int8)
    kind = CaeGenerator if Metadata.read(folder).transfer else PairedGenerator
    return kind(model, hardware, folder)
