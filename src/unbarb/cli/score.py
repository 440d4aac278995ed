import logging

import typer

from unbarb.cli import files
from unbarb.cli import options as flags
from unbarb.cli.check import check_texts
from unbarb.cli.streams import read_batches, write_json
from unbarb.options import Options
from unbarb.rules import DEFAULT

logger = logging.getLogger(__name__)


def score(
    context: typer.Context,
    texts: flags.Texts = None,
    as_json: flags.Json = False,
    policy: flags.Policy = None,
    threshold: flags.Threshold = DEFAULT.threshold,
    quotes: flags.Quotes = None,
    allow: flags.Allow = None,
    block: flags.Block = None,
    max_characters: flags.MaxCharacters = Options.max_characters,
    markup: flags.Markup = Options.markup,
    detector: flags.Detector = None,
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
    """Give each text's toxicity, from 0 to 1: that of its worst sentence."""
    job = files.Files.among(locals())
    rewriter = flags.lazy_rewriter(context)
    options = rewriter.options
    if job.source:
        job.run(rewriter, "score")
        return
    if check:
        check_texts(rewriter, read_batches(texts, options))
    results = (r for batch in read_batches(texts, options) for r in rewriter.score_many(batch))
    for number, result in enumerate(results, 1):
        if as_json:
            write_json(result.to_dict())
        else:
            print(f"{result.toxicity:.4f}", flush=True)
        if not all(sentence.supported for sentence in result.sentences):
            logger.warning(flags.NOT_ENGLISH, number)
