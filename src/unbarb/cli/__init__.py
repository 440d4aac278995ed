"""The `unbarb` command. Each subcommand imports what it needs only when it runs."""

import io
import logging
import sys
import traceback
from typing import Annotated

import typer

import unbarb
from unbarb.cli import (
    download,
    evaluate,
    generate,
    policy,
    ratings,
    rewrite,
    score,
    serve,
    sweep,
    teach,
    train,
)
from unbarb.cli.files import with_ray_address

_CLOSED_PIPE = 141  # As if SIGPIPE had ended the process.

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They would print local variables, and so users' text.
)
for command in (
    rewrite.rewrite,
    score.score,
    generate.generate,
    serve.serve,
    policy.policy,
    teach.teach,
    download.download,
    train.train,
    evaluate.evaluate,
    sweep.sweep,
    ratings.ratings,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"unbarb {unbarb.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Rewrite toxic text as civil text with the same meaning, on your own machine."""


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    logger, handler = logging.getLogger("unbarb"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        app(with_ray_address(sys.argv[1:] if arguments is None else arguments), prog_name="unbarb")
    except SystemExit as ended:
        # Click and Rich answer a closed pipe with 1, which to --check means "toxic".
        if isinstance(ended.__context__, BrokenPipeError):
            sys.exit(_CLOSED_PIPE)
        raise
    except (unbarb.UnbarbError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:  # Python's own status would be 1, which to --check means "toxic".
        traceback.print_exc()
        sys.exit(2)
    finally:
        logger.removeHandler(handler)
