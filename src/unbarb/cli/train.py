import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from unbarb.cli.options import Settings, assignments

logger = logging.getLogger(__name__)


def train(
    output: Annotated[Path, Option(help="The model's folder. A stopped run there is resumed.")],
    recipe: Annotated[
        Path | None, Argument(metavar="[RECIPE.toml]", help="Settings, which flags override.")
    ] = None,
    objective: Annotated[
        Literal["lm", "ut", "count", "cae", "classifier", "tagger"] | None,
        Option(help="Default: count."),
    ] = None,
    dataset: Annotated[str | None, Option(help="A named corpus, such as paradetox.")] = None,
    pairs: Annotated[Path | None, Option(help="A table of sources and references.")] = None,
    corpus: Annotated[
        list[str] | None,
        Option(metavar="ATTRIBUTE=FILE", help="One attribute's texts, one a line. Repeatable."),
    ] = None,
    labelled: Annotated[Path | None, Option(help="A table of texts and labels.")] = None,
    text_column: Annotated[
        str | None, Option(help="For cae, of --labelled. Default: text.")
    ] = None,
    label_column: Annotated[
        str | None, Option(help="For cae: the column of names or scores. Default: label.")
    ] = None,
    low: Annotated[float | None, Option(help="For cae: a score up to this is civil.")] = None,
    high: Annotated[float | None, Option(help="For cae: a score from this is toxic.")] = None,
    base: Annotated[str | None, Option(help="The folder or hub name to start from.")] = None,
    alpha: Annotated[float | None, Option(help="The weight of the ut or count term.")] = None,
    normalise: Annotated[
        Literal["mean", "sum"] | None, Option(help="How tokens make a sequence's score.")
    ] = None,
    lora_rank: Annotated[int | None, Option(help="0 trains all weights.")] = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: float | None = None,
    max_steps: int | None = None,
    seed: int | None = None,
    device: Literal["auto", "cpu", "cuda"] | None = None,
    settings: Settings = None,
) -> None:
    """Train a generator, on pairs or on unpaired corpora, or a classifier."""
    flags = {**locals(), "corpus": assignments(corpus, "--corpus") or None}
    overrides = assignments(settings, "--set", empty=True)

    from unbarb import training
    from unbarb.pretrained import quieten

    quieten()
    given = {k: v for k, v in flags.items() if k in training.Recipe.model_fields and v is not None}
    training.train(training.load_recipe(recipe, overrides | given), output)
    logger.info("The model is in %s.", output)
