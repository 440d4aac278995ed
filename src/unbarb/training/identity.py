"""What tells one run from another, on any machine and in any folder."""

import hashlib
import json
from pathlib import Path
from typing import Any

from unbarb.runtime.hub import is_folder, locate, weights_hash
from unbarb.training.recipe import MODEL_KEYS, Recipe


def identify(recipe: Recipe, data: Any) -> dict[str, Any]:
    """`data` holds the run's texts as JSON can. Stored runs depend on its layout."""
    settings = _without_folders(recipe.model_dump())
    local = is_folder(recipe.base)
    for key in MODEL_KEYS:
        if settings[key] and is_folder(settings[key]):
            settings[key] = locate(settings[key]).resolve().name
    return {
        "recipe": settings,
        "data_hash": hashlib.sha256(json.dumps(data).encode()).hexdigest()[:12],
        "base_hash": weights_hash(locate(recipe.base)) if local else None,
    }


def _without_folders(value: Any) -> Any:
    """A shared model should show no one's folders."""
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    return value.name if isinstance(value, Path) else value
