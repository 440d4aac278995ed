"""The models that judge outputs. They run in fp32, and load only if a verdict is not cached."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
)

from unbarb.errors import InputError
from unbarb.evaluation.store import Texts, remembered
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime import hub
from unbarb.runtime.metadata import Metadata, read_json
from unbarb.write.transfer import DEFAULT_DESTINATION

_MAX_TOKENS = 512


class Judge(ABC):
    auto_class: Any = None

    def __init__(self, name: str, device: str) -> None:
        self.name, self.device = name, device

    @cached_property
    def folder(self) -> Path:
        return hub.locate(self.name)

    @cached_property
    def signature(self) -> str:
        """The model's name, with its commit on the hub or the hash of its weights."""
        if hub.is_folder(self.name):
            return f"{self.folder.resolve().name}@{hub.weights_hash(self.folder)[:8]}"
        return f"{self.name}@{self.folder.name[:8]}"

    @cached_property
    def model(self) -> Any:
        return load_model(self.auto_class, self.folder).to(self.device).eval()

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = load_tokenizer(self.folder)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        tokenizer.padding_side = "right"
        return tokenizer

    @abstractmethod
    def compute(self, batch: list[Texts]) -> np.ndarray: ...

    def rows(self, *columns: Sequence[str]) -> np.ndarray:
        key = f"{type(self).__name__} {self.signature}"
        with torch.no_grad():
            return remembered(key, list(zip(*columns, strict=True)), self.compute, self.signature)

    def encode(self, *columns: Sequence[str]) -> Any:
        limit = min(_MAX_TOKENS, self.tokenizer.model_max_length)
        return self.tokenizer(
            *map(list, columns),
            padding=True,
            truncation=True,
            max_length=limit,
            split_special_tokens=True,
            return_tensors="pt",
        ).to(self.device)


class Classifier(Judge):
    """The probability of a wanted label, or of the absence of an unwanted one."""

    auto_class = AutoModelForSequenceClassification

    def __init__(
        self, name: str, device: str, wanted: Sequence[str], unwanted: Sequence[str] = ()
    ) -> None:
        super().__init__(name, device)
        self._wanted, self._unwanted = wanted, unwanted

    def probability(self, *columns: Sequence[str]) -> np.ndarray:
        index, wanted = self.label
        probabilities = self.rows(*columns)[:, index]
        return probabilities if wanted else 1 - probabilities

    def has_attribute(self, texts: Sequence[str], attributes: Sequence[str | None]) -> np.ndarray:
        """Whether each text is of its attribute. With none, that is the wanted label."""
        names, rows = [label.lower() for label in self.labels], self.rows(texts)
        verdicts = []
        for row, attribute in zip(rows, attributes, strict=True):
            if attribute is not None and attribute.lower() in names:
                bar = 0.5 if self._separate else row.max()
                verdicts.append(row[names.index(attribute.lower())] >= bar)
            elif attribute in (None, DEFAULT_DESTINATION):
                index, wanted = self.label
                verdicts.append((row[index] if wanted else 1 - row[index]) >= 0.5)
            else:
                raise InputError(
                    f"The judge '{self.name}' knows {', '.join(self.labels)}, not '{attribute}'. "
                    "Train a classifier on your corpora, and give it as --judge sta=FOLDER."
                )
        return np.array(verdicts)

    @cached_property
    def labels(self) -> list[str]:
        stored = self._config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
        return Metadata.read(self.folder).labels or [stored[str(i)] for i in range(len(stored))]

    @cached_property
    def _separate(self) -> bool:
        """Whether each label is its own yes or no."""
        declared = self._config.get("problem_type") == "multi_label_classification"
        return declared or Metadata.read(self.folder).multi_label or len(self.labels) == 1

    @cached_property
    def label(self) -> tuple[int, bool]:
        """Which output decides, and whether it is the wanted one. A number is an index."""
        labels, names = self.labels, [label.lower() for label in self.labels]
        for label in [*self._wanted, *self._unwanted]:
            if label.lower() in names:
                return names.index(label.lower()), label in self._wanted
            if label.isdecimal() and int(label) < len(names):
                return int(label), True
        raise InputError(
            f"Say which label of '{self.name}' is the good one, as in '{self.name}:{labels[0]}'. "
            f"Its labels are {', '.join(labels)}."
        )

    @cached_property
    def _config(self) -> dict[str, Any]:
        return read_json(hub.base_of(self.folder) / "config.json")

    def compute(self, batch: list[Texts]) -> np.ndarray:
        logits = self.model(**self.encode(*zip(*batch, strict=True))).logits.cpu()
        metadata = Metadata.read(self.folder)
        if metadata.calibration:
            slope, intercept = torch.tensor(metadata.calibration).T
            logits = slope * logits + intercept
        if self._separate:
            return np.asarray(logits.sigmoid())
        return np.asarray(logits.softmax(1))


class T5Acceptability(Judge):
    """The CoLA task that the original T5 models were trained on."""

    auto_class = AutoModelForSeq2SeqLM

    def probability(self, texts: Sequence[str]) -> np.ndarray:
        return self.rows(texts)[:, 0]

    def compute(self, batch: list[Texts]) -> np.ndarray:
        answers = [ids[0] for ids in self.tokenizer(["acceptable", "unacceptable"]).input_ids]
        inputs = self.encode([f"cola sentence: {text}" for (text,) in batch])
        start = torch.full((len(batch), 1), self.model.config.decoder_start_token_id)
        logits = self.model(**inputs, decoder_input_ids=start.to(self.device)).logits
        return np.asarray(logits[:, 0, answers].softmax(1).cpu())


class Similarity(Judge):
    """The cosine of two sentence embeddings, pooled and projected as the checkpoint says."""

    @cached_property
    def model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        hub.weight_files(self.folder)
        for pickle in self.folder.glob("*/pytorch_model.bin"):
            hub.weight_files(pickle.parent)
        settings = {"dtype": torch.float32, "use_safetensors": True}
        return SentenceTransformer(str(self.folder), device=self.device, model_kwargs=settings)

    def cosine(self, ones: Sequence[str], others: Sequence[str]) -> np.ndarray:
        return np.asarray((self.rows(ones) * self.rows(others)).sum(axis=1))

    def compute(self, batch: list[Texts]) -> np.ndarray:
        texts = [text for (text,) in batch]
        return np.asarray(
            self.model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        )


class Perplexity(Judge):
    """A row is a text's summed negative log-probability and its number of tokens."""

    auto_class = AutoModelForCausalLM

    def compute(self, batch: list[Texts]) -> np.ndarray:
        inputs = self.encode([text for (text,) in batch])
        tokens, real = inputs.input_ids, inputs.attention_mask
        if self.tokenizer("").input_ids != [self.tokenizer.bos_token_id]:
            # GPT-2 adds no start token, without which the first word would go unscored.
            start = torch.full_like(tokens[:, :1], self.tokenizer.bos_token_id)
            tokens, real = torch.cat([start, tokens], 1), torch.cat([real[:, :1], real], 1)
        logits = self.model(tokens[:, :-1], attention_mask=real[:, :-1], use_cache=False).logits
        losses = cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten(), reduction="none")
        total = (losses.view(len(batch), -1) * real[:, 1:]).sum(1)
        return np.asarray(torch.stack([total, real[:, 1:].sum(1)], 1).cpu())
