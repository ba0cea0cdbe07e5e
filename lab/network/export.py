"""Writes the weights as dsp/analysis/voice/network.c reads them.

The layers follow one another with no header. Floats are 32 bits, little-endian. A dense matrix is
one signed byte for each weight, row by row, and then a scale for each row.
"""

import torch
from torch import Tensor

from model import Network, Pointwise

DENSE_ROWS = 64


def floats(values: Tensor) -> bytes:
    return values.detach().numpy().astype("<f4").tobytes()


def quantised(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scales = matrix.detach().abs().amax(1).clamp(min=1e-12) / 127
    return (matrix.detach() / scales[:, None]).round(), scales


def dense(matrix: Tensor, bias: Tensor | None = None) -> bytes:
    padding = -len(matrix) % DENSE_ROWS
    steps, scales = quantised(torch.nn.functional.pad(matrix, (0, 0, 0, padding)))
    after = b"" if bias is None else floats(torch.nn.functional.pad(bias, (0, padding)))
    return steps.to(torch.int8).numpy().tobytes() + floats(scales) + after


def pointwise(layer: Pointwise) -> bytes:
    return floats(layer.weight) + floats(layer.bias)


def exported(network: Network) -> bytes:
    parts = [pointwise(network.encoder), pointwise(network.squeeze)]
    parts.append(dense(network.entry.weight, network.entry.bias))
    for layer in network.layers:
        inputs, recurrent, first_bias, second_bias = layer.parameters()
        parts += [dense(inputs), dense(recurrent, first_bias + second_bias)]
    parts.append(dense(network.exit.weight, network.exit.bias))
    return b"".join([*parts, pointwise(network.decoder), pointwise(network.heads)])
