import logging

import unbarb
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
    device: flags.Device = "cpu",
    threads: flags.Threads = None,
    precision: flags.Precision = None,
) -> None:
    """Give each text's toxicity, from 0 to 1: that of its worst sentence."""
    from unbarb.pipeline.models import Models
    from unbarb.runtime.engine import Hardware

    options = Options(
        threshold, allow=allow or (), block=block or (), max_characters=max_characters
    )
    # Not `Rewriter.load`, which would also download the generator.
    rewriter = unbarb.Rewriter(Models(None, Hardware(device, threads, precision)), options)
    results = (r for batch in read_batches(texts, options) for r in rewriter.score_many(batch))
    for number, result in enumerate(results, 1):
        if as_json:
            write_json(result.to_dict())
        else:
            print(f"{result.toxicity:.4f}", flush=True)
        if not all(sentence.supported for sentence in result.sentences):
            logger.warning(flags.NOT_ENGLISH, number)
