"""A checkpoint's tensors by name, with any LoRA adapter merged in as they are read."""

import re
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (lets numpy read bfloat16)
import numpy as np
from safetensors import safe_open

from unbarb.errors import ModelError
from unbarb.runtime.hub import ADAPTER_CONFIG, weight_files
from unbarb.runtime.metadata import read_json

# The same tensor's name differs by these between a bare model, one with a head, and an adapter.
_WRAPPERS = re.compile(r"^(base_model\.model\.)?(model\.|bert\.)?|\.base_layer(?=\.)")
_UNSUPPORTED = ("use_dora", "rank_pattern", "alpha_pattern", "lora_bias", "trainable_token_indices")


class Weights:
    def __init__(self, base: Path, adapter: Path | None = None) -> None:
        self._base = base
        self._places: dict[str, tuple[Any, str]] = {}
        self._scale = _lora_scale(adapter) if adapter else 0.0
        for path in weight_files(base) + (weight_files(adapter) if adapter else []):
            file = safe_open(path, "np")
            for key in file.keys():  # noqa: SIM118
                self._places[_WRAPPERS.sub("", key)] = (file, key)
        if any(re.search(r"lora_embedding|^lm_head\.lora", name) for name in self._places):
            raise ModelError(f"{adapter} adapts the embeddings. Merge it with PEFT first.")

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
        return np.asarray(file.get_tensor(key), dtype=np.float32)


def _lora_scale(adapter: Path) -> float:
    config = read_json(adapter / ADAPTER_CONFIG)
    if config.get("peft_type") != "LORA" or any(config.get(key) for key in _UNSUPPORTED):
        raise ModelError(
            f"{adapter} is not a plain LoRA adapter. Merge it with PEFT's merge_and_unload(), "
            "and load the merged model."
        )
    rank = config["r"]
    return float(config["lora_alpha"] / (rank**0.5 if config.get("use_rslora") else rank))
