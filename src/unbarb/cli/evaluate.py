import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from unbarb.cli import options as flags
from unbarb.cli.display import print_table
from unbarb.cli.streams import write_json
from unbarb.errors import InputError
from unbarb.paths import SHIPPED

if TYPE_CHECKING:
    from unbarb.evaluation import System


def evaluate(
    dataset: Annotated[
        str, Option("--dataset", "--pairs", help="paradetox, appdia, yelp, jigsaw, or a file.")
    ],
    model: Annotated[
        list[str] | None, Option(help="A folder, a hub name, or 'default'. Repeatable.")
    ] = None,
    outputs: Annotated[
        list[Path] | None, Option(help="A file with one output a line. Repeatable.")
    ] = None,
    baseline: Annotated[
        list[str] | None, Option(help="copy, delete, infill, condbert or references. Repeatable.")
    ] = None,
    pipeline: Annotated[
        bool, Option("--pipeline", help="Score what `rewrite` returns with each model.")
    ] = False,
    policy: flags.Policy = None,
    split: Annotated[Literal["test", "validation"], Option(help="Of a named corpus.")] = "test",
    sample: Annotated[int | None, Option(min=1, help="Score a fixed random sample.")] = None,
    to: flags.To = None,
    panel: Annotated[
        str | None, Option(help="The judges: default, paper, or sentiment, as for yelp.")
    ] = None,
    judge: flags.Judges = None,
    perplexity: Annotated[bool, Option(help="Also give CAE-T5's metrics.")] = True,
    entailment: Annotated[bool, Option(help="Also check meaning by entailment. Slow.")] = False,
    as_json: flags.Json = False,
    report: Annotated[Path | None, Option(help="Write an HTML report.")] = None,
    scores: Annotated[
        Path | None, Option(help="Write each sentence's scores as JSON Lines.")
    ] = None,
    sheet: Annotated[
        Path | None, Option(help="Write a blind CSV sheet for human raters, and run no judges.")
    ] = None,
    device: flags.Device = "cpu",
    threads: flags.Threads = None,
    precision: flags.Precision = None,
) -> None:
    """Score models or files of outputs. With neither, score the shipped model."""
    from unbarb import evaluation
    from unbarb.evaluation import baselines, systems
    from unbarb.evaluation.report import render_report
    from unbarb.evaluation.tables import make_tables
    from unbarb.files.ratings import key_path, write_sheet
    from unbarb.pretrained import quieten
    from unbarb.runtime.engine import Hardware

    quieten()
    flags.check_targets([report, scores, sheet], [Path(dataset), *(outputs or [])])
    if sheet and (report or scores or as_json):
        raise InputError("--sheet runs no judges. Ask for scores in a run of their own.")
    if sheet and (sheet.exists() or key_path(sheet).exists()):
        raise InputError(f"{sheet} or its key exists, and may be in use. Choose another name.")
    models = model or ([] if outputs or baseline else [SHIPPED])
    if pipeline and not models:
        raise InputError("--pipeline applies to models. Add --model default for the shipped one.")

    whole = evaluation.load_examples(dataset, split)
    rows = sorted(random.Random(0).sample(range(len(whole)), min(sample or len(whole), len(whole))))
    examples = [replace(whole[row], to=whole[row].to or to) for row in rows]
    panel = panel or ("sentiment" if dataset == "yelp" else "default")
    files = [systems.from_file(path, whole) for path in outputs or []]
    judges = (
        None if sheet else evaluation.load_panel(panel, flags.assignments(judge, "--judge"), device)
    )
    simple = [baselines.from_baseline(name, examples) for name in baseline or []]
    entrants = _named_apart(
        [
            *(
                systems.from_model(
                    name,
                    examples,
                    Hardware(device, threads, precision),
                    pipeline=pipeline,
                    policy=policy,
                )
                for name in models
            ),
            *(replace(file, outputs=[file.outputs[row] for row in rows]) for file in files),
            *simple,
        ]
    )
    if sheet:
        write_sheet(sheet, [e.source for e in examples], {s.name: s.outputs for s in entrants})
    if judges is None:
        return

    results = evaluation.evaluate(
        examples, entrants, judges, perplexity=perplexity, entailment=entailment
    )
    if report:
        report.write_text(render_report(results), encoding="utf-8")
    if scores:
        records = (record for result in results for record in result.sentence_records())
        scores.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    if as_json:
        for result in results:
            write_json(result.to_dict())
    else:
        for table in make_tables(results):
            print_table(table.title, table.header, table.rows)
        print(results[0].signature)


def _named_apart(entrants: "list[System]") -> "list[System]":
    seen: Counter[str] = Counter()
    named = []
    for system in entrants:
        seen[system.name] += 1
        count = seen[system.name]
        named.append(replace(system, name=f"{system.name} #{count}") if count > 1 else system)
    return named
