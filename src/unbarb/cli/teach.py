import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unbarb.cli import options as flags
from unbarb.options import Options
from unbarb.paths import DETECTOR

logger = logging.getLogger(__name__)


def teach(
    corrections: Annotated[
        Path, Argument(help="A table of texts, labelled toxic, clean or with categories.")
    ],
    output: Annotated[Path, Option(help="The folder to write, for --detector.")],
    text_column: str = "text",
    label_column: str = "label",
    policy: flags.Policy = None,
    markup: flags.Markup = Options.markup,
    detector: Annotated[
        str | None, Option(metavar="DIR", help="A trained detector, in place of the shipped one.")
    ] = None,
    threads: flags.Threads = None,
) -> None:
    """Adapt the detector to a site, from its moderators' corrections."""
    from unbarb.policy.loading import first_options
    from unbarb.runtime.engine import Hardware
    from unbarb.teaching import teach as run
    from unbarb.teaching.corrections import read_corrections

    options = first_options({"policy": policy, "markup": markup})
    rows = read_corrections(corrections, text_column, label_column)
    print(
        *run.teach(rows, output, detector or DETECTOR, options, Hardware(threads=threads)), sep="\n"
    )
    logger.info("To use it, add: --detector %s", output)
