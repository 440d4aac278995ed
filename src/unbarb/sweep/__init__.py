"""Compare objectives, α and seeds on equal terms. Needs the `train` and `eval` extras."""

from unbarb.errors import require_extra

require_extra("train", "A sweep")
require_extra("eval", "A sweep")

from unbarb.sweep.run import run_sweep  # noqa: E402

__all__ = ["run_sweep"]
