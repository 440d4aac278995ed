"""The order in which a run sees its examples."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from torch.utils.data import Sampler

from unbarb.training.task import Item

_SORTED_BATCHES = 50


class LikeSizeSampler(Sampler[int]):
    """Batches of like size in random order. The order depends on the seed and epoch alone.

    Groups take turns, and the smaller ones are repeated to match the largest.
    """

    def __init__(self, items: Sequence[Item], batch_size: int, seed: int) -> None:
        self.items, self.batch_size, self.seed, self.epoch = items, batch_size, seed, 0
        self.groups: dict[int, list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            self.groups[item.group].append(index)
        self.each = max(map(len, self.groups.values()))
        if len(self.groups) > 1:  # A short batch would run into the next group's.
            self.each += -self.each % batch_size

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.each * len(self.groups)

    def __iter__(self) -> Iterator[int]:
        rng = random.Random(f"{self.seed}/{self.epoch}")
        for turn in zip(*(self._batches(g, rng) for g in self.groups.values()), strict=True):
            for batch in turn:
                yield from batch

    def _batches(self, group: list[int], rng: random.Random) -> list[list[int]]:
        order: list[int] = []
        while len(order) < self.each:
            order += rng.sample(group, len(group))
        whole = self.each - self.each % self.batch_size
        order, rest = order[:whole], order[whole : self.each]
        pool = _SORTED_BATCHES * self.batch_size
        for start in range(0, whole, pool):
            order[start : start + pool] = sorted(
                order[start : start + pool], key=lambda index: self.items[index].size
            )
        batches = [order[i : i + self.batch_size] for i in range(0, whole, self.batch_size)]
        rng.shuffle(batches)
        return [*batches, rest]
