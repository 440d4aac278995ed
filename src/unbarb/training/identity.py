"""What tells one run from another, on any machine and in any folder."""

import hashlib
import json
from pathlib import Path
from typing import Any

from unbarb.runtime.hub import is_folder, locate, weights_hash
from unbarb.training.recipe import MODEL_KEYS, Recipe

# Goes up when the project changes the texts that a recipe gives. A run that stores none has 1.
DATA_VERSION = 2


def hash_data(data: Any) -> str:
    """`data` holds a run's texts as JSON can. Stored runs depend on its layout."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:12]


def identify(recipe: Recipe, data_hash: str) -> dict[str, Any]:
    """A model in a folder counts by its name and its weights, and one on the hub by its name."""
    settings, hashes = _without_folders(recipe.model_dump()), {}
    for key in MODEL_KEYS:
        if settings[key] and is_folder(settings[key]):
            folder = locate(settings[key])
            settings[key], hashes[f"{key}_hash"] = folder.resolve().name, weights_hash(folder)
    return {"recipe": settings, "data_hash": data_hash, "data_version": DATA_VERSION, **hashes}


def _without_folders(value: Any) -> Any:
    """A shared model should show no one's folders."""
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    return value.name if isinstance(value, Path) else value
