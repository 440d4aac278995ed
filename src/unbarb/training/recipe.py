"""A run's settings: one TOML file, with overrides on top."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from unbarb.corpora.paired import VALIDATION_SHARE
from unbarb.corpora.rounds import Rounds
from unbarb.errors import InputError
from unbarb.files.text import read_text
from unbarb.paths import GENERATOR, SHIPPED, TAGGER
from unbarb.runtime.hub import ADAPTER_CONFIG
from unbarb.runtime.metadata import read_json

_BASES = {
    "cae": "google-t5/t5-small",
    "classifier": "distilbert/distilbert-base-uncased",
    "tagger": str(TAGGER),
}
# Learning rates: with LoRA, and with all weights.
_RATES = {"cae": (2e-3, 3e-4), "tagger": (6e-4, 2e-4)}


class Recipe(BaseModel):
    """Every setting of a training run. docs/training.md describes each."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    objective: Literal["lm", "ut", "count", "cae", "classifier", "tagger"] = "count"
    alpha: float = Field(0.5, ge=0)
    normalise: Literal["mean", "sum"] = "mean"
    own_candidates: int = Field(0, ge=0, le=32)
    self_train: bool = False
    fluency: str = "distilbert/distilgpt2"
    entailment: str | None = None
    only_unentailed: bool = False
    easy_share: float = Field(1.0, ge=0, le=1)

    dae_weight: float = Field(1.0, ge=0)
    cc_weight: float = Field(1.0, ge=0)
    cycle: Literal["masked", "whole"] = "masked"
    cycle_samples: int = Field(4, ge=1, le=64)
    content: str = "sentence-transformers/all-MiniLM-L6-v2"
    min_content: float = Field(0.6, ge=-1, le=1)
    relation: Literal["entailment", "contradiction"] = "entailment"
    min_lead: float = -1.0
    outward_weight: float = Field(1.0, ge=0)
    cycle_share: float = Field(0.25, gt=0, le=1)
    cycle_start: float = Field(0.8, ge=0, lt=1)
    noise: Literal["attribute", "uniform"] = "attribute"
    noise_rate: float = Field(0.15, ge=0, le=1)
    marker_strength: float = Field(2.5, gt=0)
    transfer_strength: float = Field(3.0, gt=0)
    guidance: float = Field(0.8, ge=0)
    empty_rate: float = Field(0.25, ge=0, le=1)
    bottleneck: bool = False

    dataset: str | None = None
    data_round: int | None = Field(None, ge=1)
    replay: float = Field(1.0, ge=0, le=1)
    pairs: Path | None = None
    corpus: dict[str, Path] = {}
    labelled: Path | None = None
    text_column: str = "text"
    label_column: str = "label"
    low: float = 0.1
    high: float = 0.9
    low_name: str = "civil"
    high_name: str = "toxic"
    validation: Path | None = None
    validation_share: float = Field(VALIDATION_SHARE, ge=0, lt=1)
    references: int | None = Field(None, ge=1)
    max_sources: int | None = Field(None, ge=1)
    max_tokens: int = Field(128, ge=4)

    teacher: str | None = None
    unlabelled: Path | None = None
    detector: str | None = None
    critic: str | None = None
    phrases: int = Field(2000, ge=1)

    base: str
    layers: int | None = Field(None, ge=1)
    freeze_embeddings: bool = False
    lora_rank: int = Field(16, ge=0)
    dropout: float = Field(0.0, ge=0, lt=1)
    head_std: float | None = Field(None, gt=0)

    learning_rate: float = Field(gt=0)
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    warmup: float = Field(0.05, ge=0, lt=1)
    weight_decay: float = Field(0.0, ge=0)
    batch_size: int = Field(16, ge=1)
    epochs: float = Field(1, gt=0)
    max_steps: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0, lt=2**32)

    eval_steps: int = Field(200, ge=1)
    eval_examples: int = Field(256, ge=1)
    patience: int = Field(3, ge=0)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    short_list: bool = False
    short_softmax: bool = False
    save_fp16: bool = False
    save_int8: bool = False
    bf16: bool = False

    @property
    def rounds(self) -> Rounds:
        return Rounds(self.data_round, self.replay)

    @model_validator(mode="before")
    @classmethod
    def _dependent_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        objective = str(given.get("objective"))
        given = {"lora_rank": 0, **given} if objective == "tagger" else given
        rates, whole = _RATES.get(objective, (6e-4, 5e-5)), given.get("lora_rank") in (0, "0")
        base = given.get("base", _BASES.get(objective, "facebook/bart-base"))
        base = str(TAGGER if objective == "tagger" else GENERATOR) if base == SHIPPED else base
        defaults: dict[str, Any] = {"learning_rate": rates[whole]}
        if (adapter := Path(str(base)).expanduser() / ADAPTER_CONFIG).exists():
            defaults["lora_rank"] = read_json(adapter).get("r")
        return {**defaults, **given, "base": base}

    @model_validator(mode="after")
    def _data_suits_objective(self) -> Self:
        given = {key for key in _DATA_KEYS if getattr(self, key)}
        if self.objective in ("cae", "classifier"):
            if not given or "pairs" in given or (self.objective == "cae" and len(given) > 1):
                raise ValueError(f"'{self.objective}' trains on --corpus, --labelled or --dataset")
        elif self.objective == "tagger" and not given:
            if not (self.teacher and self.unlabelled):
                raise ValueError("'tagger' trains on --dataset, --pairs, or a teacher's unlabelled")
        elif given not in ({"dataset"}, {"pairs"}):
            raise ValueError(f"'{self.objective}' trains on one of --dataset and --pairs")
        return self

    @model_validator(mode="after")
    def _candidates_suit_objective(self) -> Self:
        if self.own_candidates and self.objective not in ("lm", "count"):
            raise ValueError("only 'count' and 'lm' take own_candidates")
        thinned = self.easy_share < 1 and not (self.teacher and self.objective == "classifier")
        entailment = self.entailment and self.cycle != "whole"
        if (self.self_train or entailment or thinned) and not self.own_candidates:
            raise ValueError("self_train, entailment and easy_share need own_candidates")
        if self.only_unentailed and not (self.entailment and self.self_train):
            raise ValueError("only_unentailed needs entailment and self_train")
        return self

    @model_validator(mode="after")
    def _teacher_suits_objective(self) -> Self:
        if self.teacher and self.objective not in ("classifier", "tagger"):
            raise ValueError("only 'classifier' and 'tagger' take a teacher")
        if (self.unlabelled or self.detector or self.critic) and not self.teacher:
            raise ValueError("unlabelled, detector and critic need a teacher")
        return self

    @model_validator(mode="after")
    def _storage_suits_model(self) -> Self:
        if self.save_int8 and (self.lora_rank or self.objective not in ("classifier", "tagger")):
            raise ValueError("save_int8 is for a 'classifier' or a 'tagger' with lora_rank 0")
        if self.objective == "tagger" and self.lora_rank:
            raise ValueError("a 'tagger' trains all its weights: lora_rank must be 0")
        if self.short_softmax and not self.short_list:
            raise ValueError("short_softmax needs short_list")
        return self

    @model_validator(mode="after")
    def _cae_settings_agree(self) -> Self:
        if self.bottleneck and self.objective != "cae":
            raise ValueError("only 'cae' takes a bottleneck")
        if self.validation and self.objective == "cae":
            raise ValueError("'cae' holds out validation_share, and takes no validation file")
        if not self.dae_weight and (self.cycle_start or not self.cc_weight):
            raise ValueError("with no dae_weight, cc_weight must be above 0 and cycle_start 0")
        if self.cycle == "whole" and (self.noise != "attribute" or not self.dae_weight):
            raise ValueError("a whole cycle starts from denoising, with attribute noise")
        if self.low >= self.high or self.low_name == self.high_name:
            raise ValueError("low must be below high, and their names must differ")
        return self


_DATA_KEYS = ("dataset", "pairs", "corpus", "labelled")
MODEL_KEYS = ("base", "fluency", "content", "entailment", "teacher", "detector", "critic")


def load_recipe(
    path: str | os.PathLike[str] | None = None, overrides: Mapping[str, Any] | None = None
) -> Recipe:
    """The recipe in `path`, if any, with `overrides` on top."""
    return parse_recipe(overridden(read_settings(Path(path)) if path else {}, overrides or {}))


def overridden(settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Other data replaces the recipe's data. The judge's mixture alone is added to."""
    added = {"labelled"} if settings.get("dataset") == "judge" else set()
    if overrides.keys() & {*_DATA_KEYS} - added:
        settings = {k: v for k, v in settings.items() if k not in (*_DATA_KEYS, "validation")}
    return {**settings, **overrides}


def read_settings(path: Path) -> dict[str, Any]:
    """A TOML file's keys. The files that it names are relative to its own folder."""
    try:
        settings = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error

    def locate(value: Any) -> Any:
        return path.parent / Path(value).expanduser() if isinstance(value, str) else value

    for key in settings.keys() & {"pairs", "labelled", "unlabelled", "validation"}:
        settings[key] = locate(settings[key])
    if isinstance(settings.get("corpus"), dict):
        settings["corpus"] = {name: locate(file) for name, file in settings["corpus"].items()}
    for key in MODEL_KEYS:
        name = settings.get(key)
        if isinstance(name, str) and name not in ("", SHIPPED) and locate(name).is_dir():
            settings[key] = str(locate(name))
    return settings


def parse_recipe(settings: Mapping[str, Any]) -> Recipe:
    try:
        return Recipe.model_validate(dict(settings))
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()]
        raise InputError(f"Bad recipe: {'; '.join(problems)}.") from error


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden" and key != "arms":
        close = difflib.get_close_matches(key, Recipe.model_fields, n=1)
        return f"unknown key '{key}'" + (f" (did you mean '{close[0]}'?)" if close else "")
    if isinstance(problem["input"], list):
        return f"'{key}' is a list; `unbarb sweep` takes lists of objective, normalise, alpha, seed"
    message = str(problem["msg"]).removeprefix("Value error, ")
    return f"'{key}': {message}" if key else message
