"""Score systems as the papers do. Needs the `eval` extra."""

from unbarb.errors import require_extra

require_extra("eval", "Evaluation")

from unbarb.evaluation.panels import Panel, load_panel  # noqa: E402
from unbarb.evaluation.scoring import Result, evaluate  # noqa: E402
from unbarb.evaluation.systems import System, load_examples  # noqa: E402
from unbarb.files.pairs import Example  # noqa: E402

__all__ = ["Example", "Panel", "Result", "System", "evaluate", "load_examples", "load_panel"]
