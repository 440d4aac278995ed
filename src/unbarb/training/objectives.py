"""The losses of COUNT and CAE-T5, as functions of log-probabilities.

Equations are numbered as in COUNT (Abdollah Pour et al., 2023).
x is the toxic source, y its civil rewrite, and s(t) the model's score for text t given x.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

# Keeps the unlikelihood term and its gradient finite when the model is certain of the copy.
_EPSILON = 1e-7
# Below this a term is under 3e-9, and its gradients turn subnormal, which slows a CPU threefold.
_FLOOR = -20.0


@dataclass(frozen=True)
class Scored:
    """Each text's summed token log-probabilities and its number of tokens, without padding."""

    total: Tensor
    length: Tensor

    def __getitem__(self, rows: Tensor | slice) -> "Scored":
        return Scored(self.total[rows], self.length[rows])

    def score(self, normalise: str) -> Tensor:
        """s(t): the sum as in the paper's equations, or the mean as in its authors' code."""
        return self.total / self.length if normalise == "mean" else self.total


def lm_loss(target: Scored) -> Tensor:
    """Equation 1, per token: -log p(y|x)."""
    return -target.total.sum() / target.length.sum()


def ut_term(s_x: Tensor) -> Tensor:
    """Equation 2: -log(1 - p(x|x))."""
    return -torch.log(-torch.expm1(s_x.clamp(min=_FLOOR) - _EPSILON)).mean()


def count_term(s_y: Tensor, s_x: Tensor) -> Tensor:
    """Equation 4: -log(p(y|x) / (p(y|x) + p(x|x)))."""
    return softplus((s_x - s_y).clamp(min=_FLOOR)).mean()


def pair_loss(
    target: Scored, copy: Scored, *, objective: str, alpha: float, normalise: str
) -> dict[str, Tensor]:
    """Equations 3 and 5 under "loss", with the parts that are worth logging beside it.

    `copy` may have a column for each of several negatives. Their probabilities then add up.
    """
    lm = lm_loss(target)
    if objective == "lm":
        return {"loss": lm, "lm": lm}
    s_y, s_x = target.score(normalise), copy.score(normalise)
    s_x = s_x.view(len(s_y), -1).logsumexp(1)
    term = ut_term(s_x) if objective == "ut" else count_term(s_y, s_x)
    return {
        "loss": lm + alpha * term,
        "lm": lm,
        objective: term,
        "margin": (s_y - s_x).mean(),
        "prefers_target": (s_y > s_x).float().mean(),
    }


def cae_loss(
    denoised: Scored, cycled: Scored, dae_weight: float, cc_weight: float
) -> dict[str, Tensor]:
    """CAE-T5: λ_DAE · -log p(x | η(x), a) + λ_CC · -log p(x | x's pseudo-transfer, a)."""
    terms = {"dae": (dae_weight, denoised), "cc": (cc_weight, cycled)}
    parts = {name: lm_loss(scored) for name, (weight, scored) in terms.items() if weight}
    return {"loss": torch.stack([terms[name][0] * parts[name] for name in parts]).sum(), **parts}
