"""Matrices that are stored in a quarter of their size: int8, with a scale for each row."""

from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

SCALE = "_scale"
_SMALL = 1 << 14  # Smaller matrices, such as a classifier's, stay exact.


def shrink(path: Path) -> None:
    tensors = load_file(path)
    for name, tensor in list(tensors.items()):
        if tensor.ndim == 2 and tensor.size > _SMALL:
            scale = np.abs(tensor).max(axis=1, keepdims=True).astype(np.float32) / 127 + 1e-12
            tensors[name], tensors[name + SCALE] = np.rint(tensor / scale).astype(np.int8), scale
    save_file(tensors, path, {"format": "pt"})


def is_shrunk(path: Path) -> bool:
    with safe_open(path, "np") as file:
        return any(name.endswith(f"weight{SCALE}") for name in file.keys())  # noqa: SIM118


def restored(path: Path) -> dict[str, np.ndarray]:
    """The tensors of an ordinary checkpoint."""
    tensors = load_file(path)
    return {
        name: tensor * tensors[name + SCALE] if name + SCALE in tensors else tensor
        for name, tensor in tensors.items()
        if not name.endswith(SCALE)
    }
