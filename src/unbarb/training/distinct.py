"""Run a batch's linear layers on its distinct positions alone.

A target and the copy that it is contrasted with have the same source, and start with the same
words. Without dropout, those positions hold the same values. Leaving out repeats and padding
changes neither the loss nor its gradient, and saves about a fifth of a step on a CPU.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_ROWS = 16  # oneDNN compiles a kernel for each number of rows that it meets.


@dataclass(frozen=True)
class Distinct:
    """`kept` indexes a flattened [rows, length] batch. `places` has each position's among them."""

    kept: Tensor
    places: Tensor

    @classmethod
    def of(cls, tokens: Tensor, real: Tensor, owners: Sequence[Hashable]) -> "Distinct":
        """Two positions are the same if their rows have one owner, and agree up to there."""
        seen: dict[Hashable, int] = {}
        kept: list[int] = []
        places = [[0] * tokens.shape[1] for _ in owners]
        rows, before = tokens.tolist(), dict[int, int]()
        for row, column in real.nonzero().tolist():
            key = (owners[row], before.get(row), rows[row][column])
            before[row] = places[row][column] = seen.setdefault(key, len(kept))
            if len(seen) > len(kept):
                kept.append(row * tokens.shape[1] + column)
        kept += [0] * (-len(kept) % _ROWS)
        return cls(tokens.new_tensor(kept), tokens.new_tensor(places))

    def pack(self, states: Tensor) -> Tensor:
        return states.flatten(0, 1).index_select(0, self.kept)

    def unpack(self, packed: Tensor) -> Tensor:
        """Padding gets the first position's values, which nothing reads."""
        return packed.index_select(0, self.places.flatten()).view(*self.places.shape, -1)

    def totals(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Each row's summed log-probabilities, from packed logits. Negative labels are padding."""
        chosen = logits.log_softmax(1)[self.places, labels.clamp(min=0)]
        return chosen.masked_fill(labels < 0, 0).sum(1)


@contextmanager
def packed_linears(stack: nn.Module, choose: Callable[[Tensor], Distinct]) -> Iterator[None]:
    """`choose` is given a layer's input, since cross-attention also reads the sources' states."""
    chosen: list[Distinct] = []

    def before(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        chosen.append(choose(inputs[0]))
        return chosen[-1].pack(inputs[0])

    def after(_: nn.Module, __: object, output: Tensor) -> Tensor:
        return chosen.pop().unpack(output)

    with ExitStack() as hooks:
        for layer in _linears(stack):
            hooks.enter_context(layer.register_forward_pre_hook(before))
            hooks.enter_context(layer.register_forward_hook(after))
        yield


def _linears(module: nn.Module) -> Iterator[nn.Module]:
    for child in module.children():
        if isinstance(child, nn.Linear | Conv1D | LoraLayer):
            yield child
        else:
            yield from _linears(child)
