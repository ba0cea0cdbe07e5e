"""The weights as dsp/enhancer/load.c reads them. Words and floats are 32 bits, little-endian.

After "GJEN" come the version, the depth, the width, and the vector for keeping every voice. Each
layer then has its outputs, inputs and bands; a signed byte for each weight, row by row; a scale for
each row; and a row of biases for each band.
"""

import copy
import struct

import torch
from torch import Tensor
from torch.nn import functional

from .model import BANDS, DEPTH, WIDTH, ZONES, Dense, Network

VERSION, ROWS = 1, 8


def floats(values: Tensor) -> bytes:
    return values.detach().numpy().astype("<f4").tobytes()


def steps_of(weight: Tensor) -> Tensor:
    return weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127


def rounded(network: Network) -> Network:
    """The network that the file holds."""
    network = copy.deepcopy(network)
    for layer in network.layers():
        steps = steps_of(layer.weight.data)
        layer.weight.data = (layer.weight.data / steps).round() * steps
    return network


def by_channel(values: Tensor, places: int) -> Tensor:
    """PyTorch's last axis has the channels of each band or bin together; C has planes."""
    return values.unflatten(-1, (places, -1)).mT.flatten(-2)


def layer_bytes(layer: Dense, places_in: int = 1, places_out: int = 1) -> bytes:
    weight = by_channel(by_channel(layer.weight.data, places_in).T, places_out).T
    weight = functional.pad(weight, (0, 0, 0, -len(weight) % ROWS))
    bias = by_channel(layer.bias.data, places_out)
    bias, steps = functional.pad(bias, (0, len(weight) - bias.shape[1])), steps_of(weight)
    whole = (weight / steps).round().to(torch.int8).numpy().tobytes()
    return struct.pack("<3I", *weight.shape, len(bias)) + whole + floats(steps) + floats(bias)


def exported(network: Network) -> bytes:
    places: dict[object, tuple[int, int]] = {}
    for (_, bins), encoder, decoder in zip(ZONES, network.encoders, network.decoders, strict=True):
        places |= {encoder: (bins, 1), decoder: (1, bins)}
    for block in network.blocks:
        places |= {block.gather: (BANDS, 1), block.spread: (1, BANDS)}
    layers = [layer_bytes(layer, *places.get(layer, ())) for layer in network.layers()]
    header = b"GJEN" + struct.pack("<3I", VERSION, DEPTH, WIDTH)
    return b"".join([header, floats(network.keep), *layers])
