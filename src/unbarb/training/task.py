"""What an objective gives the trainer."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from unbarb.errors import InputError
from unbarb.runtime.metadata import Metadata

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Item:
    """One tokenised training example."""

    tokens: list[int]

    @property
    def size(self) -> int:
        """Items of like size share a batch."""
        return len(self.tokens)

    @property
    def group(self) -> int:
        """A batch holds one group, and the groups take turns."""
        return 0


ItemT = TypeVar("ItemT", bound=Item)


class Task(ABC):
    model: Any
    tokenizer: Any
    train: Sequence[Item]
    validation: Sequence[Item]
    data: Any  # The texts, for `identify`.
    progress = 0.0  # The share of the run's steps that are done.

    @abstractmethod
    def collate(self, items: list[Any]) -> dict[str, Any]: ...

    @abstractmethod
    def losses(self, model: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        """The loss under "loss", and any other figures to log. `model` may be wrapped."""

    @abstractmethod
    def describe(self) -> Metadata:
        """What the trained model needs at run time, and the counts of its data."""

    def start(self, scratch: Path) -> None:  # noqa: B027
        """Do any slow work that training needs. What `scratch` holds outlasts a kill."""

    def review(self, figures: Mapping[str, float]) -> None:  # noqa: B027
        """Look over the figures of a validation."""


def is_lowercase(texts: Sequence[str]) -> bool:
    return sum(text != text.lower() for text in texts) < 0.05 * len(texts)


def within_limit(items: Sequence[ItemT], max_tokens: int) -> list[ItemT]:
    """Leave out, with a warning, the items that are too long. Nothing is truncated."""
    kept = [item for item in items if item.size <= max_tokens]
    if items and not kept:
        raise InputError(f"Every example is longer than max_tokens ({max_tokens}).")
    if len(kept) < len(items):
        logger.warning(
            "Left out %d of %d examples that are longer than max_tokens (%d).",
            len(items) - len(kept),
            len(items),
            max_tokens,
        )
    return kept


def pad(rows: Sequence[list[int]], value: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)
