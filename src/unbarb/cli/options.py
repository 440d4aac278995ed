"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from unbarb import options, rules
from unbarb.errors import InputError
from unbarb.paths import SHIPPED

if TYPE_CHECKING:
    from unbarb.rewriter import Rewriter

NOT_ENGLISH = "Text %d has a sentence that is not English. It was left unchecked."

Texts = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TEXT]...", help="With none, standard input is read, one text a line."),
]
Json = Annotated[bool, typer.Option("--json", help="Write JSON Lines.")]
Model = Annotated[
    str | None,
    typer.Option(help="small (no download), large, or a trained model's folder or hub name."),
]
To = Annotated[
    str | None,
    typer.Option(metavar="ATTRIBUTE", help="What a CAE model is to write. Default: civil."),
]
Device = Annotated[Literal["cpu", "cuda"], typer.Option(help="Where models run.")]
Threads = Annotated[int | None, typer.Option(help="CPU threads. Default: every usable core.")]
Precision = Annotated[
    Literal["int8", "fp32"] | None, typer.Option(help="Default: int8 on the CPU, fp32 on a GPU.")
]
Policy = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|PRESET",
        help=f"A TOML file, or one of: {', '.join(rules.PRESETS)}. Default: UNBARB_POLICY's.",
    ),
]
Threshold = Annotated[
    float, typer.Option(help="The toxicity from which a sentence is flagged, over the policy's.")
]
Quotes = Annotated[
    rules.Quotes | None, typer.Option(help="What to do with block quotes, over the policy's.")
]
WriterUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="An OpenAI-compatible server, which is sent the sentences that are left unresolved. "
        "UNBARB_WRITER_KEY holds its key.",
    ),
]
WriterModel = Annotated[str | None, typer.Option(metavar="NAME", help="That server's model.")]
Unresolved = Annotated[
    options.Unresolved,
    typer.Option(help="What to do with a sentence that has no acceptable rewrite."),
]
Allow = Annotated[
    list[str] | None,
    typer.Option(metavar="WORD", help="A word or phrase that is always allowed. Repeatable."),
]
Block = Annotated[
    list[str] | None,
    typer.Option(metavar="WORD", help="A word or phrase that is never allowed. Repeatable."),
]
Detector = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="A taught or trained detector, in place of the shipped one."),
]
Markup = Annotated[options.Markup, typer.Option(help="How texts are marked up.")]
MinSendable = Annotated[
    float, typer.Option(help="The critic's probability from which a rewrite is accepted.")
]
MaxCharacters = Annotated[int, typer.Option(help="Refuse a text that is longer.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any recipe key. Repeatable.")
]
PanelName = Annotated[str, typer.Option(help="The judges: default, paper or sentiment.")]
Judges = Annotated[
    list[str] | None,
    typer.Option(metavar="ROLE=MODEL", help="Replace the sta, sim, fl, ppl or nli judge."),
]


def lazy_rewriter(context: typer.Context, **changes: Any) -> "Rewriter":
    """From whichever of the pipeline's flags the command has, with `changes` on top.

    Unlike `Rewriter.load`, it downloads no model that the command does not come to need.
    """
    from unbarb.models import Models
    from unbarb.policy.loading import first_options
    from unbarb.rewriter import Rewriter
    from unbarb.runtime.engine import Hardware

    flags = context.params | changes
    given = {name: flags[name] for name in options.Overrides.__annotations__ if name in flags}
    given["threshold"] = given_threshold(context)
    hardware = Hardware(flags["device"], flags["threads"], flags["precision"])
    writers: list[Any] = [SHIPPED if flags.get("model") is None else flags["model"]]
    url, name = flags.get("writer_url"), flags.get("writer_model")
    if (url is None) != (name is None):
        raise InputError("--writer-url and --writer-model go together.")
    if url is not None and name is not None:
        from unbarb.write.chat import ChatWriter

        writers.append(ChatWriter(url, name))
    return Rewriter(Models(hardware, flags.get("detector"), writers), first_options(given))


def given_threshold(context: typer.Context) -> float | None:
    """None if the flag was left out, so that the policy's own stand."""
    source = context.get_parameter_source("threshold")
    return context.params["threshold"] if source and source.name != "DEFAULT" else None


def assignments(items: list[str] | None, flag: str, *, empty: bool = False) -> dict[str, str]:
    """Repeated NAME=VALUE flags. With `empty`, a value may be so."""
    found: dict[str, str] = {}
    for item in items or []:
        name, sign, value = item.partition("=")
        if not (name and (value or (sign and empty))):
            raise InputError(f"{flag} takes NAME=VALUE, not '{item}'.")
        if name in found:
            raise InputError(f"{flag} gives '{name}' twice.")
        found[name] = value
    return found


def check_targets(targets: list[Path | None], inputs: list[Path]) -> None:
    """Refuse, before any work is done, a file that cannot be written or would destroy an input."""
    taken = {path.resolve() for path in inputs}
    for path in filter(None, targets):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: it must be a file in a folder that exists.")
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice. Writing it would destroy the other use.")
        taken.add(path.resolve())
