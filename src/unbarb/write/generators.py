"""The right generator for a model, by how it was trained."""

import os

from unbarb.errors import InputError
from unbarb.runtime.cache import prepared
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.runtime.metadata import Metadata
from unbarb.write.cae import CaeGenerator
from unbarb.write.transfer import DEFAULT_DESTINATION


class PairedGenerator(Generator):
    """A model that was trained on pairs, and so writes in one attribute alone."""

    def prefix(self, to: str | None = None) -> list[int]:
        if to not in (None, DEFAULT_DESTINATION):
            raise InputError(f"The model has no attribute '{to}': it is not a CAE model.")
        return []


def load_generator(model: str | os.PathLike[str], hardware: Hardware) -> Generator:
    folder = prepared(model, int8=hardware.int8)
    kind = CaeGenerator if Metadata.read(folder).transfer else PairedGenerator
    return kind(model, hardware, folder)
