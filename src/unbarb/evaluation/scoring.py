"""Judge each sentence, then sum up."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version
from itertools import combinations
from typing import Any

import numpy as np

from unbarb.canonical import canonical
from unbarb.errors import InputError
from unbarb.evaluation.difficulty import grade
from unbarb.evaluation.judges import Classifier, Judge
from unbarb.evaluation.overlap import against_references, character_bleu
from unbarb.evaluation.panels import Panel
from unbarb.evaluation.statistics import Comparison, Estimate, Statistic, paired_test
from unbarb.evaluation.systems import System
from unbarb.files.pairs import Example, fingerprint

_MEANS = ("sta", "sim", "fl", "j", "copies", "input_char_bleu", "entailed", "specific", "coverage")
_COMPARED = ("j", "sta", "sim", "fl")
_PACKAGES = ("unbarb", "transformers", "torch", "sacrebleu")

Columns = dict[str, np.ndarray]


@dataclass
class Result:
    """A system's verdict on each sentence, by column, and the scores that follow from them."""

    system: System
    examples: Sequence[Example]
    sentences: Columns
    signature: str
    comparisons: dict[str, dict[str, Comparison]] = field(default_factory=dict)

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        columns = self.sentences
        statistics = {name: Statistic.mean(columns[name]) for name in _MEANS if name in columns}
        if "coverage" in columns:
            statistics["j_answered"] = Statistic.mean(columns["j"], columns["coverage"])
        if all(example.references for example in self.examples):
            references = [example.references for example in self.examples]
            statistics |= against_references(self.system.outputs, references)
        if "tokens" in columns and columns["tokens"].any():
            statistics |= _cae_statistics(columns)
        return {name: statistic.estimate() for name, statistic in statistics.items()}

    @cached_property
    def grades(self) -> list[int | None]:
        return [grade(example) for example in self.examples]

    @cached_property
    def by_difficulty(self) -> dict[int, dict[str, Estimate]]:
        return {
            level: {
                name: Statistic.mean(
                    self.sentences[name][np.array(self.grades) == level]
                ).estimate()
                for name in _COMPARED
            }
            for level in sorted({level for level in self.grades if level is not None})
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.system.name,
            "sentences": len(self.examples),
            **_flatten(self.scores),
            "by_difficulty": {
                str(level): {"sentences": self.grades.count(level), **_flatten(scores)}
                for level, scores in self.by_difficulty.items()
            },
            "comparisons": {
                other: {name: asdict(test) for name, test in tests.items()}
                for other, tests in self.comparisons.items()
            },
            "signature": self.signature,
        }

    def sentence_records(self) -> list[dict[str, Any]]:
        return [
            {
                "system": self.system.name,
                "index": index,
                "source": example.source,
                "output": self.system.outputs[index],
                "grade": self.grades[index],
                **{name: round(float(column[index]), 5) for name, column in self.sentences.items()},
            }
            for index, example in enumerate(self.examples)
        ]


def evaluate(
    examples: Sequence[Example],
    systems: Sequence[System],
    panel: Panel,
    *,
    perplexity: bool = True,
    entailment: bool = False,
) -> list[Result]:
    """Score each system, and test it against each one before it."""
    if not examples:
        raise InputError("There are no sources to score.")
    if len({system.name for system in systems}) < len(systems):
        raise InputError("Each system needs a name of its own.")
    for system in systems:
        if len(system.outputs) != len(examples):
            raise InputError(
                f"'{system.name}' has {len(system.outputs)} outputs for {len(examples)} sources."
            )
    roles = ["sta", "sim", "fl", *["ppl"] * perplexity, *["nli"] * entailment]
    signature = sign(examples, panel, roles)
    results = [
        Result(system, examples, judge_sentences(examples, system, panel, roles), signature)
        for system in systems
    ]
    for earlier, later in combinations(results, 2):
        later.comparisons[earlier.system.name] = {
            name: paired_test(later.sentences[name], earlier.sentences[name]) for name in _COMPARED
        }
    return results


def judge_sentences(
    examples: Sequence[Example], system: System, panel: Panel, roles: Sequence[str] = ()
) -> Columns:
    """STA, SIM, FL and J, and what "ppl" and "nli" in `roles` add. An empty output scores 0."""
    sources = [panel.prepare(example.source) for example in examples]
    # Judges cannot read an empty text, so they get the source, and the verdict is zeroed.
    outputs = [
        panel.prepare(output) if output.strip() else source
        for source, output in zip(sources, system.outputs, strict=True)
    ]
    raw = [(e.source, output) for e, output in zip(examples, system.outputs, strict=True)]
    sta = panel.sta.has_attribute(outputs, [example.to for example in examples])
    sim = panel.sim.cosine(sources, outputs).clip(0, 1)
    fl = panel.fl.probability(outputs) >= 0.5
    columns = {"sta": sta, "sim": sim, "fl": fl, "j": sta * sim * fl}
    columns["copies"] = np.array([canonical(source) == canonical(text) for source, text in raw])
    columns["input_char_bleu"] = np.array([character_bleu(*pair) for pair in raw])
    if "ppl" in roles:
        columns["nll"], columns["tokens"] = panel.ppl.rows(outputs).T
    if "nli" in roles:
        columns["entailed"] = panel.nli.probability(sources, outputs) >= 0.5
        if all(example.references for example in examples):
            columns["specific"] = _entails_a_reference(examples, outputs, panel)
    present = np.array([bool(output.strip()) for output in system.outputs])
    columns = {name: column.astype(float) * present for name, column in columns.items()}
    if system.answered is not None:
        columns["coverage"] = np.array(system.answered, float)
    return columns


def sign(examples: Sequence[Example], panel: Panel, roles: Sequence[str]) -> str:
    """Two scores are comparable if their signatures are equal."""

    directed = all(example.to for example in examples)

    def describe(judge: Judge) -> str:
        if not isinstance(judge, Classifier) or (judge is panel.sta and directed):
            return judge.signature
        return f"{judge.signature}:{judge.label[0]}"

    parts = {
        "panel": panel.name,
        **{role: describe(getattr(panel, role)) for role in roles},
        "data": fingerprint(examples),
        **{name: version(name) for name in _PACKAGES},
    }
    return "|".join(f"{name}={value}" for name, value in parts.items())


def conditions(signature: str) -> dict[str, str]:
    """A signature's judges and data, without the versions of packages."""
    parts = (part.partition("=") for part in signature.split("|"))
    return {name: value for name, _, value in parts if name not in _PACKAGES}


def _entails_a_reference(
    examples: Sequence[Example], outputs: Sequence[str], panel: Panel
) -> np.ndarray:
    owners = [index for index, example in enumerate(examples) for _ in example.references]
    references = [panel.prepare(text) for example in examples for text in example.references]
    entails = panel.nli.probability([outputs[index] for index in owners], references) >= 0.5
    return np.bincount(owners, entails) > 0


def _cae_statistics(columns: Columns) -> dict[str, Statistic]:
    """CAE-T5's metrics. Its ACC is STA, and its self-SIM is SIM."""
    names = ("nll", "tokens", "sta", "sim")
    rows = np.stack([*(columns[name] for name in names), np.ones(len(columns["sta"]))], axis=1)

    def ppl(total: np.ndarray) -> float:
        return float(np.exp(total[0] / max(total[1], 1)))

    def geometric_mean(total: np.ndarray) -> float:
        return float(np.cbrt(total[2] / total[4] * total[3] / total[4] / ppl(total)))

    return {
        "acc": Statistic.mean(columns["sta"]),
        "self_sim": Statistic.mean(columns["sim"]),
        "ppl": Statistic(rows, ppl),
        "gm": Statistic(rows, geometric_mean),
    }


def _flatten(scores: dict[str, Estimate]) -> dict[str, Any]:
    values = {name: round(score.value, 5) for name, score in scores.items()}
    intervals = {name: [round(s.low, 5), round(s.high, 5)] for name, s in scores.items()}
    return {**values, "intervals": intervals}
