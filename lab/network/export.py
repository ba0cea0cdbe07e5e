"""The weights as dsp/analysis/voice/network.c reads them.

The layers follow one another with no header. Floats are 32 bits, little-endian. A dense matrix is
one signed byte for each weight, row by row, and then a scale for each row.
"""

import io

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from model import Network

DENSE_ROWS = 64


def floats(values: Tensor) -> bytes:
    return values.detach().numpy().astype("<f4").tobytes()


def stored(network: Network) -> list[tuple[Tensor, bool]]:
    """The parameters in the file's order, and whether each is a dense layer's.

    PyTorch gives an LSTM two biases. One is enough, so `bias_ih_l0` stays at zero.
    """
    return [
        (values.data, name.startswith(("entry", "layers", "exit")))
        for name, values in network.named_parameters()
        if values.requires_grad
    ]


def exported(network: Network) -> bytes:
    parts = []
    for values, dense in stored(network):
        if dense:
            padding = (0, 0) * (values.dim() - 1) + (0, -len(values) % DENSE_ROWS)
            values = functional.pad(values, padding)
        if dense and values.dim() == 2:
            scales = values.abs().amax(1).clamp(min=1e-12) / 127
            parts.append((values / scales[:, None]).round().to(torch.int8).numpy().tobytes())
            values = scales
        parts.append(floats(values))
    return b"".join(parts)


def imported(weights: bytes) -> Network:
    network, source = Network(), io.BytesIO(weights)
    if len(weights) != len(exported(network)):
        raise SystemExit("The weights are those of a network of another shape.")

    def take(kind: str, *shape: int) -> Tensor:
        data = source.read(np.dtype(kind).itemsize * int(np.prod(shape)))
        return torch.from_numpy(np.frombuffer(data, kind).astype(np.float32)).view(shape)

    for values, dense in stored(network):
        rows = len(values) + dense * (-len(values) % DENSE_ROWS)
        if dense and values.dim() == 2:
            read = take("i1", rows, values.shape[1]) * take("<f4", rows, 1)
        else:
            read = take("<f4", rows, *values.shape[1:])
        values.copy_(read[: len(values)])
    return network
