import typer

from unbarb.cli import options as flags
from unbarb.cli.streams import read_batches
from unbarb.options import Options


def generate(
    context: typer.Context,
    texts: flags.Texts = None,
    model: flags.Model = None,
    to: flags.To = None,
    device: flags.Device = "cpu",
    threads: flags.Threads = None,
    precision: flags.Precision = None,
) -> None:
    """Give the model's own output for each text: no detection and no checks."""
    batches = read_batches(texts, Options())
    generator = flags.lazy_rewriter(context, policy="default").models.generator
    for batch in batches:
        for output in generator.generate(batch, to):
            print(" ".join(output.splitlines()), flush=True)
