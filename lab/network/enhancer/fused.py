"""The network's gradient on a processor, by fused.c: several times as fast as PyTorch's own."""

import ctypes
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from .model import BANDS, BINS, DEPTH, FEATURES, OUTPUTS, WIDTH, Network

FRAMES, LANES = 160, 16  # as in fused.c
HERE = Path(__file__).resolve().parent

Objective = Callable[[Tensor], Tensor]


def compiled(work: Path) -> ctypes.CDLL:
    path = work / f"fused-{os.getpid()}.so"
    flags = ["-O3", "-march=native", "-ffast-math", "-fopenmp-simd", "-fno-strict-aliasing"]
    flags += ["-mprefer-vector-width=512"] * (torch.backends.cpu.get_cpu_capability() == "AVX512")
    sources = [HERE / "fused.c", HERE / "products.c"]
    command = ["cc", *flags, "-D_GNU_SOURCE", "-shared", "-fPIC", "-I", HERE.parents[2], *sources]
    subprocess.run([*map(str, command), "-o", path], check=True)
    library = ctypes.CDLL(str(path))
    path.unlink()
    return library


def padded(rows: Tensor) -> Tensor:
    return functional.pad(rows.detach(), (0, -rows.shape[1] % LANES))


def in_pairs(matrix: Tensor) -> Tensor:
    return matrix.bfloat16().unflatten(0, (-1, 2)).mT.contiguous()


def packed(network: Network) -> list[tuple[Tensor, Tensor, Tensor]]:
    """What `struct layer` points to."""
    matrices = [(padded(layer.weight.T), padded(layer.bias)) for layer in network.layers()]
    return [(in_pairs(weight), in_pairs(weight.T), bias) for weight, bias in matrices]


def addresses(*tensors: Tensor) -> list[ctypes.c_void_p]:
    return [ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors]


class Worker:
    """One thread's memory, and its sum of gradients."""

    def __init__(self, library: ctypes.CDLL, network: Network) -> None:
        self.library, self.network = library, network
        self.tape = torch.zeros(library.tape_size(), dtype=torch.uint8)
        self.gradients = [
            (padded(layer.weight.T).contiguous() * 0, padded(layer.bias) * 0)
            for layer in network.layers()
        ]
        self.keep_gradient = torch.zeros(WIDTH)

    def begin(self, weights: list[tuple[Tensor, Tensor, Tensor]]) -> None:
        words = []
        for (forward, backward, bias), sums in zip(weights, self.gradients, strict=True):
            words += [*sums[0].shape, len(bias)]
            words += [part.data_ptr() for part in (forward, backward, bias, *sums)]
        self.weights = weights
        self.layout = torch.tensor(
            [*words, self.network.keep.data_ptr(), self.keep_gradient.data_ptr()]
        )

    def learn(self, features: Tensor, keep: Tensor, state: Tensor, objective: Objective) -> None:
        """For one stream, whose state it moves on. All three are contiguous."""
        outputs = torch.empty(1, OUTPUTS, FRAMES, BINS)
        self.library.forward(*addresses(self.layout, self.tape, features, keep, state, outputs))
        (gradient,) = torch.autograd.grad(objective(outputs.requires_grad_()), outputs)
        gradient = gradient.contiguous()
        self.library.backward(*addresses(self.layout, self.tape, keep, gradient))

    def hand_over(self) -> None:
        """Moves its gradients into the network's."""
        parts = [(self.network.keep, self.keep_gradient)]
        for layer, (weight, bias) in zip(self.network.layers(), self.gradients, strict=True):
            outputs = len(layer.weight)
            parts += [(layer.weight, weight.T[:outputs]), (layer.bias, bias[:, :outputs])]
        for values, gradient in parts:
            if values.grad is None:
                values.grad = torch.zeros_like(values)
            values.grad += gradient
            gradient.zero_()


def check(library: ctypes.CDLL) -> None:
    """Stops unless fused.c gives the model's gradient, within the precision of bfloat16.

    The network is untrained, since a trained one magnifies rounding on such random features.
    """
    network = Network()
    worker = Worker(library, network)
    features, keep = torch.randn(1, FEATURES, FRAMES, BINS), torch.rand(1, FRAMES).round()
    state, aim = torch.randn(1, DEPTH, BANDS, WIDTH), torch.randn(1, OUTPUTS, 1, BINS)

    def objective(outputs: Tensor) -> Tensor:
        return (outputs - aim).square().mean()

    exact = torch.autograd.grad(
        objective(network(features, keep, state)[0]), [*network.parameters()]
    )
    network.zero_grad()
    worker.begin(packed(network))
    worker.learn(features, keep, state, objective)
    worker.hand_over()
    for (name, values), wanted in zip(network.named_parameters(), exact, strict=True):
        if values.grad is None or not (values.grad - wanted).norm() < 0.12 * wanted.norm():
            raise SystemExit(f"fused.c and model.py disagree on the gradient of {name}.")
