import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbarb.cli import options as flags

logger = logging.getLogger(__name__)


def sweep(
    recipe: Annotated[Path, Argument(metavar="RECIPE.toml", help="A recipe with lists.")],
    output: Annotated[Path, Option(help="The folder of scores. Finished arms in it are skipped.")],
    max_arms: Annotated[int | None, Option(min=0, help="Stop after so many new arms.")] = None,
    settings: flags.Settings = None,
    panel: flags.PanelName = "default",
    judge: flags.Judges = None,
) -> None:
    """Train and score objectives, α and seeds on equal terms, and draw the tables."""
    from unbarb.sweep import run_sweep  # isort: skip  (first, as it names a missing extra)
    from unbarb.evaluation import load_panel
    from unbarb.pretrained import quieten

    quieten()
    complete = run_sweep(
        recipe,
        output,
        overrides=flags.assignments(settings, "--set", empty=True),
        panel=load_panel(panel, flags.assignments(judge, "--judge"), "auto"),
        max_arms=max_arms,
    )
    print((output / "results.md").read_text(encoding="utf-8"), end="")
    if not complete:
        logger.info("Run the same command again for the remaining arms.")
