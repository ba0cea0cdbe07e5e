"""Orthogonalised momentum for the matrices (Jordan and others, 2024), and Adam for the rest."""

import torch
from torch import Tensor

from .model import Network

DECAY = 0.05
MOMENTUM = 0.95

# Where the processor has no help for it, bfloat16 is many times slower.
QUICK_BFLOAT = torch.cuda.is_available() or torch.backends.cpu.get_cpu_capability() == "AVX512"


def orthogonalised(matrices: Tensor) -> Tensor:
    """By five steps of a quintic Newton-Schulz iteration."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if QUICK_BFLOAT else x
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.mT if tall else x).float()


class Muon:
    def __init__(self, network: Network) -> None:
        self.stacks: dict[torch.Size, list[Tensor]] = {}
        rest = []
        for name, values in network.named_parameters():
            if name.endswith("weight") and name != "outputs.weight":
                self.stacks.setdefault(values.shape, []).append(values)
            else:
                rest.append(values)
        self.moments = {
            shape: torch.zeros(len(stack), *shape) for shape, stack in self.stacks.items()
        }
        self.adam = torch.optim.Adam(rest, betas=(0.9, 0.98), fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for shape, stack in self.stacks.items():
            gradients = torch.stack([values.grad for values in stack if values.grad is not None])
            ahead = gradients.lerp(self.moments[shape].lerp_(gradients, 1 - MOMENTUM), MOMENTUM)
            for values, change in zip(stack, orthogonalised(ahead), strict=True):
                values.mul_(1 - rate * DECAY).sub_(change, alpha=0.2 * rate * max(shape) ** 0.5)
