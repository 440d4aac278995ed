"""What is scored: examples, and each system's outputs for them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unbarb.corpora.comments import jigsaw_test
from unbarb.corpora.paired import CORPORA, load_paired
from unbarb.corpora.unpaired import yelp_examples
from unbarb.errors import InputError
from unbarb.files.pairs import Example, read_pairs
from unbarb.files.text import read_lines
from unbarb.models import Models
from unbarb.paths import SHIPPED
from unbarb.rewriter import Rewriter
from unbarb.runtime.engine import Hardware
from unbarb.write.transfer import DEFAULT_DESTINATION

_NAMED = (*CORPORA, "yelp", "jigsaw")


@dataclass(frozen=True)
class System:
    """One output for each example. From a pipeline, `answered` is false where it is unresolved."""

    name: str
    outputs: Sequence[str]
    answered: Sequence[bool] | None = None


def load_examples(dataset: str | os.PathLike[str], split: str = "test") -> list[Example]:
    """A named corpus's split, a table of sources with any references, or a .txt of sources."""
    if dataset in _NAMED:
        if split not in ("test", "validation"):
            raise InputError(f"The split must be 'test' or 'validation', not '{split}'.")
        if dataset == "yelp":
            return yelp_examples(split)
        if dataset == "jigsaw":
            if split != "test":
                raise InputError("'jigsaw' has a test split alone.")
            return [Example(text, ()) for text in jigsaw_test()]
        return list(getattr(load_paired(str(dataset)), split))
    path = Path(dataset)
    if not path.exists():
        raise InputError(f"'{dataset}' is neither a file nor one of: {', '.join(_NAMED)}.")
    if path.suffix.lower() == ".txt":
        return [Example(line.strip(), ()) for line in read_lines(path) if line.strip()]
    return read_pairs(path, need_references=False)


def from_file(path: Path, examples: Sequence[Example]) -> System:
    lines = read_lines(path)
    while len(lines) > len(examples) and not lines[-1].strip():
        lines.pop()
    if len(lines) != len(examples):
        raise InputError(
            f"{path} has {len(lines)} lines, but there are {len(examples)} sources. "
            "It needs one line for each, in order; an empty line is an empty output."
        )
    return System(path.stem, lines)


def from_model(
    model: str,
    examples: Sequence[Example],
    hardware: Hardware,
    *,
    pipeline: bool = False,
    policy: str | None = None,
) -> System:
    """A model's own outputs, or with `pipeline` what `rewrite` returns."""
    sources = [example.source for example in examples]
    name = "unbarb" if model == SHIPPED else model
    if not pipeline:
        generator = Models(hardware, writers=[model]).generator
        written: dict[Example, str] = {}
        for to in {example.to for example in examples}:
            chosen = [example for example in examples if example.to == to]
            texts = generator.generate([example.source for example in chosen], to)
            written.update(zip(chosen, texts, strict=True))
        return System(name, [written[example] for example in examples])
    if any(example.to not in (None, DEFAULT_DESTINATION) for example in examples):
        raise InputError("--pipeline rewrites toward 'civil' alone.")
    results = list(Rewriter.load(model, policy=policy, **vars(hardware)).rewrite_many(sources))
    answered = [result.status != "unresolved" for result in results]
    outputs = [result.text if ok else "" for result, ok in zip(results, answered, strict=True)]
    return System(name, outputs, answered)
