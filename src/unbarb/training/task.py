"""What an objective gives the trainer."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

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


ItemT = TypeVar("ItemT", bound=Item)


class Task(Protocol):
    model: Any
    tokenizer: Any

    @property
    def train(self) -> Sequence[Item]: ...

    @property
    def validation(self) -> Sequence[Item]: ...

    def collate(self, items: list[Any]) -> dict[str, Tensor]: ...

    def losses(self, model: nn.Module, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """The loss under "loss", and any other figures to log. `model` may be wrapped."""

    def describe(self) -> Metadata:
        """What the trained model needs at run time, and the counts of its data."""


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
