"""SOAP (Vyas and others, 2024): Adam in the eigenbasis of each matrix's gradients.

On one core the extra matrix products cost little beside the steps that they save.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from model import CELLS

MOMENTUM, MEMORY, DECAY = 0.95, 0.99, 0.01
REFRESH_STEPS = 40


def blocks(values: Tensor) -> Tensor:
    """An LSTM's gates are taken apart, and a vector is a matrix of one column."""
    if values.dim() == 1:
        return values.view(-1, 1, 1)
    return values.view(4 if len(values) == 4 * CELLS else 1, -1, values.shape[1])


class Soap:
    def __init__(self, parameters: Iterable[Tensor]) -> None:
        self.parameters = list(parameters)
        self.steps = 0
        self.states: list[dict[str, Tensor]] = []
        for parameter in self.parameters:
            count, rows, columns = blocks(parameter).shape
            state = {name: torch.zeros(count, rows, columns) for name in ("mean", "square")}
            for side, size in ("left", rows), ("right", columns):
                state[side] = torch.zeros(count, size, size)
                state[f"{side}_basis"] = torch.eye(size).repeat(count, 1, 1)
            self.states.append(state)

    def refresh(self, state: dict[str, Tensor]) -> None:
        """One power iteration. The second moments are carried over to the new basis."""
        turns = []
        for side in "left", "right":
            old = state[f"{side}_basis"]
            moved = state[side] @ old + 1e-12 * old
            order = (old * moved).sum(1, keepdim=True).argsort(2, descending=True)
            state[f"{side}_basis"] = torch.linalg.qr(moved.take_along_dim(order, 2)).Q
            turns.append((old.mT @ state[f"{side}_basis"]).square())
        state["square"] = turns[0].mT @ state["square"] @ turns[1]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.steps += 1
        unbiased = (1 - MEMORY**self.steps) ** 0.5 / (1 - MOMENTUM**self.steps)
        for parameter, state in zip(self.parameters, self.states, strict=True):
            assert parameter.grad is not None
            gradient = blocks(parameter.grad.contiguous())
            state["mean"].lerp_(gradient, 1 - MOMENTUM)
            if parameter.dim() == 1:
                state["square"].lerp_(gradient.square(), 1 - MEMORY)
                move = state["mean"] / (state["square"].sqrt() + 1e-9)
            else:
                left, right = state["left_basis"], state["right_basis"]
                state["square"].lerp_((left.mT @ gradient @ right).square(), 1 - MEMORY)
                turned = left.mT @ state["mean"] @ right / (state["square"].sqrt() + 1e-9)
                move = left @ turned @ right.mT + DECAY * blocks(parameter)
                if self.steps % 2:
                    state["left"].lerp_(gradient @ gradient.mT, 1 - MEMORY)
                    state["right"].lerp_(gradient.mT @ gradient, 1 - MEMORY)
                if self.steps % REFRESH_STEPS == 3:
                    self.refresh(state)
            blocks(parameter).sub_(move, alpha=rate * unbiased)
