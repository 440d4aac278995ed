"""Training from recipes. Needs the `train` extra."""

from unbarb.errors import require_extra

require_extra("train", "Training")

from unbarb.training.recipe import Recipe, load_recipe  # noqa: E402
from unbarb.training.run import train  # noqa: E402

__all__ = ["Recipe", "load_recipe", "train"]
