import logging

from unbarb.cli import files
from unbarb.cli import options as flags
from unbarb.cli.streams import read_batches, write_json
from unbarb.options import Options

logger = logging.getLogger(__name__)


def score(
    texts: flags.Texts = None,
    as_json: flags.Json = False,
    threshold: flags.Threshold = Options.threshold,
    allow: flags.Allow = None,
    block: flags.Block = None,
    max_characters: flags.MaxCharacters = Options.max_characters,
    markup: flags.Markup = Options.markup,
    detector: flags.Detector = None,
    source: files.Input = None,
    column: files.Column = None,
    output: files.Output = None,
    sheet: files.Sheet = None,
    encoding: files.Encoding = None,
    on_error: files.OnError = "stop",
    formula_guard: files.FormulaGuard = True,
    restart: files.Restart = False,
    check: files.Check = False,
    ray: files.Ray = None,
    workers: files.Workers = None,
    device: flags.Device = "cpu",
    threads: flags.Threads = None,
    precision: flags.Precision = None,
) -> None:
    """Give each text's toxicity, from 0 to 1: that of its worst sentence."""
    job = files.Files.among(locals())
    options = Options(
        threshold,
        allow=allow or (),
        block=block or (),
        max_characters=max_characters,
        markup=markup,
    )
    rewriter = flags.lazy_rewriter(None, device, threads, precision, options, detector)
    if source:
        job.run(rewriter, "score")
        return
    if check:
        files.check_texts(rewriter, read_batches(texts, options))
    results = (r for batch in read_batches(texts, options) for r in rewriter.score_many(batch))
    for number, result in enumerate(results, 1):
        if as_json:
            write_json(result.to_dict())
        else:
            print(f"{result.toxicity:.4f}", flush=True)
        if not all(sentence.supported for sentence in result.sentences):
            logger.warning(flags.NOT_ENGLISH, number)
