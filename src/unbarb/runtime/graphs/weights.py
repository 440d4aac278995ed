"""A checkpoint's tensors by name, with any LoRA adapter merged in as they are read."""

import re
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (lets numpy read bfloat16)
import numpy as np
from safetensors import safe_open

from unbarb.errors import ModelError
from unbarb.runtime.hub import weight_files
from unbarb.runtime.lora import lora_scale, refuse
from unbarb.runtime.stored_int8 import SCALE

# The same tensor's name differs by these between a bare model, one with a head, and an adapter.
_WRAPPERS = re.compile(r"^(base_model\.model\.)?(model\.|bert\.)?|\.base_layer(?=\.)")
# Tied tables. PEFT changes one use of such a table, where a merge would change them all.
_TIED = re.compile(r"(^|\.)(shared|embed_tokens)\.|lora_embedding|^lm_head\.lora")


class Weights:
    def __init__(self, base: Path, adapter: Path | None = None) -> None:
        self._base, self._places = base, _places(base)
        if adapter:
            self._scale, added = lora_scale(adapter), _places(adapter)
            for name in added:
                if _TIED.search(name) or (name == "lm_head.weight" and "shared.weight" not in self):
                    refuse(adapter, f"embeddings in modules_to_save or target_modules ({name})")
            self._places |= added

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self:
            raise ModelError(f"{self._base} has no tensor '{name}'. Is it the right kind of model?")
        tensor = self._read(name)
        layer = name.removesuffix(".weight")
        if f"{layer}.lora_A.weight" in self:
            down, up = (self._read(f"{layer}.lora_{part}.weight") for part in "AB")
            tensor = tensor + np.float32(self._scale) * (up @ down)
        return tensor

    def first(self, *names: str) -> str:
        """The first name that is stored. A tied tensor is saved under only one of its names."""
        return next((name for name in names if name in self), names[0])

    def _read(self, name: str) -> np.ndarray:
        file, key = self._places[name]
        tensor = np.asarray(file.get_tensor(key), dtype=np.float32)
        return tensor * self._read(name + SCALE) if name + SCALE in self else tensor


def _places(folder: Path) -> dict[str, tuple[Any, str]]:
    """Each tensor's file, and its name there."""
    files = [safe_open(path, "np") for path in weight_files(folder)]
    return {_WRAPPERS.sub("", key): (file, key) for file in files for key in file.keys()}  # noqa: SIM118
