"""The softmax denominator of a frozen output layer, without holding its logits.

The vocabulary goes by in blocks that fit a CPU's cache, and the gradient is summed on the way.
"""

from math import inf
from typing import Any

import torch
from torch import Tensor

_BLOCK = 1024
_FLOOR = -60.0  # Far below what a float sum keeps; lower still, exp takes a slow path.


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        top = states.new_full((len(states), 1), -inf)
        total, expected = torch.zeros_like(top), torch.zeros_like(states)
        for rows, offsets in zip(weight.split(_BLOCK), bias.split(_BLOCK), strict=True):
            logits = torch.addmm(offsets, states, rows.T)
            higher = torch.maximum(top, logits.amax(1, keepdim=True))
            shrink, top = (top - higher).exp(), higher
            shares = logits.sub_(top).clamp_(min=_FLOOR).exp_()
            total = total * shrink + shares.sum(1, keepdim=True)
            if ctx.needs_input_grad[0]:
                expected.mul_(shrink).addmm_(shares, rows)
        ctx.save_for_backward(expected / total)
        return (top + total.log()).squeeze(1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient[:, None] * ctx.saved_tensors[0], None, None


def log_partition(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`(states @ weight.T + bias).logsumexp(1)`, with a gradient for `states` alone."""
    with torch.autocast(states.device.type, enabled=False):
        result: Tensor = _LogPartition.apply(states.to(weight.dtype), weight, bias)
    return result
