"""The weights as dsp/enhancer/load.c reads them. Words and floats are 32 bits, little-endian.

After "GJEN" come the version, the depth, the width, and the vector for keeping every voice. Each
layer then has its outputs, inputs and bands; a signed byte for each weight, row by row; a scale for
each row; and a row of biases for each band. The last word is the thousands of frames that it has
been trained on, so that training can go on from the file.
"""

import io
import struct

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .model import BANDS, DEPTH, WIDTH, ZONES, Dense, Network

VERSION, ROWS = 1, 8
HEADER = b"GJEN" + struct.pack("<3I", VERSION, DEPTH, WIDTH)


def floats(values: Tensor) -> bytes:
    return values.detach().numpy().astype("<f4").tobytes()


def steps_of(weight: Tensor) -> Tensor:
    return weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127


def by_channel(values: Tensor, places: int) -> Tensor:
    """PyTorch's last axis has the channels of each band or bin together; C has planes."""
    return values.unflatten(-1, (places, -1)).mT.flatten(-2)


def layer_bytes(layer: Dense, places_in: int, places_out: int) -> bytes:
    weight = by_channel(by_channel(layer.weight.data, places_in).T, places_out).T
    weight = functional.pad(weight, (0, 0, 0, -len(weight) % ROWS))
    bias = by_channel(layer.bias.data, places_out)
    bias, steps = functional.pad(bias, (0, len(weight) - bias.shape[1])), steps_of(weight)
    whole = (weight / steps).round().to(torch.int8).numpy().tobytes()
    return struct.pack("<3I", *weight.shape, len(bias)) + whole + floats(steps) + floats(bias)


def places_of(network: Network) -> list[tuple[Dense, int, int]]:
    """Each layer, with the bands or bins that its inputs and its outputs span."""
    places: dict[object, tuple[int, int]] = {}
    for (_, bins), encoder, decoder in zip(ZONES, network.encoders, network.decoders, strict=True):
        places |= {encoder: (bins, 1), decoder: (1, bins)}
    for block in network.blocks:
        places |= {block.gather: (BANDS, 1), block.spread: (1, BANDS)}
    return [(layer, *places.get(layer, (1, 1))) for layer in network.layers()]


def exported(network: Network, frames: int) -> bytes:
    layers = [layer_bytes(*placed) for placed in places_of(network)]
    return b"".join([HEADER, floats(network.keep), *layers, struct.pack("<I", frames // 1000)])


def imported(weights: bytes) -> tuple[Network, int]:
    file, network = io.BytesIO(weights), Network()

    def read(kind: str, *shape: int) -> Tensor:
        values = np.frombuffer(file.read(int(np.prod(shape)) * np.dtype(kind).itemsize), kind)
        return torch.tensor(values.reshape(shape).astype(np.float32))

    def by_place(values: Tensor, places: int) -> Tensor:
        return by_channel(values, values.shape[-1] // places)

    if file.read(len(HEADER)) != HEADER:
        raise SystemExit("These weights are not of the network in model.py.")
    network.keep.data = read("<f4", WIDTH)
    for layer, places_in, places_out in places_of(network):
        rows, inputs, bands = struct.unpack("<3I", file.read(12))
        weight = (read("i1", rows, inputs) * read("<f4", rows, 1))[: len(layer.weight)]
        layer.weight.data.copy_(by_place(by_place(weight, places_in).T, places_out).T)
        layer.bias.data.copy_(by_place(read("<f4", bands, rows)[:, : len(weight)], places_out))
    return network, 1000 * struct.unpack("<I", file.read())[0]
