import logging
from collections.abc import Sequence
from typing import Annotated

import typer

import unbarb
from unbarb.cli import files
from unbarb.cli import options as flags
from unbarb.cli.check import check_texts
from unbarb.cli.display import print_diff, print_rejected
from unbarb.cli.streams import read_batches, write_json
from unbarb.options import Options
from unbarb.rules import DEFAULT

logger = logging.getLogger(__name__)


def rewrite(
    context: typer.Context,
    texts: flags.Texts = None,
    as_json: flags.Json = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show the edits.")] = False,
    model: flags.Model = None,
    writer_url: flags.WriterUrl = None,
    writer_model: flags.WriterModel = None,
    policy: flags.Policy = None,
    threshold: flags.Threshold = DEFAULT.threshold,
    quotes: flags.Quotes = None,
    unresolved: flags.Unresolved = Options.unresolved,
    allow: flags.Allow = None,
    block: flags.Block = None,
    alternatives: Annotated[
        int, typer.Option(help="Further checked rewrites of each sentence, shown by --json.")
    ] = Options.alternatives,
    max_characters: flags.MaxCharacters = Options.max_characters,
    markup: flags.Markup = Options.markup,
    detector: flags.Detector = None,
    min_sendable: flags.MinSendable = Options.min_sendable,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each refused candidate, and its fault.")
    ] = False,
    source: files.Input = None,
    column: files.Column = None,
    select: files.Select = None,
    no_header: files.NoHeader = False,
    output: files.Output = None,
    drop_rows: files.DropRows = None,
    dropped: files.Dropped = None,
    report: files.Report = None,
    sheet: files.Sheet = None,
    encoding: files.Encoding = None,
    on_error: files.OnError = "stop",
    formula_guard: files.FormulaGuard = True,
    restart: files.Restart = False,
    check: files.Check = False,
    as_files: files.AsFiles = False,
    ray: files.Ray = None,
    workers: files.Workers = None,
    device: flags.Device = "cpu",
    threads: flags.Threads = None,
    precision: flags.Precision = None,
) -> None:
    """Rewrite the toxic sentences of each text, and leave the rest as it is."""
    job = files.Files.among(locals())
    if diff and (as_json or source or check):
        raise unbarb.InputError("--diff does not go with --json, --input or --check.")
    if (alternatives or explain) and source:
        raise unbarb.InputError(
            "A table has no room for --alternatives or --explain. Pipe the texts in."
        )
    rewriter = flags.lazy_rewriter(context)
    if job.source:
        job.run(rewriter, "rewrite")
        return
    batches = read_batches(texts, rewriter.options)
    if check:
        check_texts(rewriter, batches)
    rewriter.models.prefetch()
    results = (result for batch in batches for result in rewriter.rewrite_many(batch))
    for number, result in enumerate(results, 1):
        if as_json:
            write_json(result.to_dict())
        elif diff:
            print_diff(result)
        else:
            print(result.text, flush=True)
        if explain and not as_json:
            print_rejected(number, result)
        _warn(number, result.sentences)


def _warn(number: int, sentences: Sequence[unbarb.Sentence]) -> None:
    if reasons := sorted({sentence.reason for sentence in sentences if sentence.reason}):
        logger.warning("Text %d is unresolved: %s.", number, ", ".join(reasons).replace("_", " "))
    if left := sorted({flag for s in sentences if s.status == "clean" for flag in s.flags}):
        logger.warning("Text %d is flagged, and not edited: %s.", number, ", ".join(left))
    if any(sentence.status == "unsupported" for sentence in sentences):
        logger.warning(flags.NOT_ENGLISH, number)
