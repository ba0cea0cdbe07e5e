"""The enhancer's network. dsp/enhancer/network.c runs it, and fused.c trains it on a processor.

The bins are cut into bands, which share all weights but the biases. Each block mixes over time, by
a minimal GRU (Feng and others, 2024), and then over the whole spectrum and the two neighbours.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

BINS, FEATURES, OUTPUTS = 256, 16, 13
ZONES = ((16, 4), (8, 8), (8, 16))  # bands, and the bins in each
BANDS, WIDTH, DEPTH = 32, 64, 5
SQUEEZED, GATHERED, SIDE, HIDDEN, DECODED, HEAD = 8, 256, 16, 128, 16, 32
SLOWEST = 1 / 400  # the least rate of a memory, each frame


class Dense(nn.Module):
    """With a bias for each of `bands` rows in turn."""

    def __init__(self, inputs: int, outputs: int, bands: int = 1, gain: float = 1) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * gain / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(bands, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight) + self.bias


def normalised(x: Tensor) -> Tensor:
    return x * (x.square().mean(-1, keepdim=True) + 1e-5).rsqrt()


def remembered(rates: Tensor, values: Tensor, state: Tensor) -> Tensor:
    """state += rate * (value - state) along the second axis, as a parallel prefix scan."""
    kept, states, reach = 1 - rates, rates * values, 1
    while reach < rates.shape[1]:
        added = kept[:, reach:] * states[:, :-reach]
        states = torch.cat([states[:, :reach], states[:, reach:] + added], 1)
        kept = torch.cat([kept[:, :reach], kept[:, reach:] * kept[:, :-reach]], 1)
        reach *= 2
    return states + kept * state[:, None]


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gates, self.merge = Dense(WIDTH, 3 * WIDTH), Dense(WIDTH, WIDTH, gain=0.3)
        self.squeeze = Dense(WIDTH, SQUEEZED)
        self.gather = Dense(BANDS * SQUEEZED, GATHERED)
        self.spread = Dense(GATHERED, BANDS * SIDE)
        self.expand = Dense(WIDTH + 3 * SIDE, HIDDEN, BANDS)
        self.reduce = Dense(HIDDEN, WIDTH, gain=0.3)
        self.gates.bias.data[0, :WIDTH] = torch.linspace(-5, 2, WIDTH)
        self.gates.weight.data[:WIDTH] *= 0.5

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        rates, values, valves = self.gates(normalised(x)).chunk(3, -1)
        states = remembered(SLOWEST + (1 - SLOWEST) * rates.sigmoid(), values, state)
        x = x + self.merge(states * valves.relu())
        own = normalised(x)
        whole = self.spread(self.gather(self.squeeze(own).flatten(2)).relu())
        below = functional.pad(own[:, :, :-1, :SIDE], (0, 0, 1, 0))
        above = functional.pad(own[:, :, 1:, SIDE : 2 * SIDE], (0, 0, 0, 1))
        joined = torch.cat([own, below, above, whole.unflatten(2, (BANDS, SIDE))], -1)
        return x + self.reduce(self.expand(joined).relu()), states[:, -1]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.keep = nn.Parameter(torch.randn(WIDTH) * 0.3)
        self.encoders = nn.ModuleList(Dense(n * FEATURES, WIDTH, bands) for bands, n in ZONES)
        self.blocks = nn.ModuleList(Block() for _ in range(DEPTH))
        self.decoders = nn.ModuleList(Dense(WIDTH, n * DECODED) for _, n in ZONES)
        self.head, self.outputs = Dense(DECODED + FEATURES, HEAD), Dense(HEAD, OUTPUTS, gain=0.1)

    def layers(self) -> list[Dense]:
        """In the order of the weights file."""
        return [module for module in self.modules() if isinstance(module, Dense)]

    def forward(self, features: Tensor, keep: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Features and outputs are streams by channels by frames by bins.

        `keep` is 1 in the frames in which every voice is wanted. The state is streams by blocks by
        bands by channels.
        """
        heard = features.permute(0, 2, 3, 1)
        shape = heard.shape[:2]
        zones = heard.split([bands * bins for bands, bins in ZONES], 2)
        encoded = [
            encoder(zone.reshape(*shape, bands, -1))
            for encoder, zone, (bands, _) in zip(self.encoders, zones, ZONES, strict=True)
        ]
        x, states = torch.cat(encoded, 2) + keep[..., None, None] * self.keep, []
        for block, before in zip(self.blocks, state.unbind(1), strict=True):
            x, after = block(x, before)
            states.append(after.detach())
        zones = normalised(x).split([bands for bands, _ in ZONES], 2)
        decoded = [
            decoder(zone).reshape(*shape, -1, DECODED)
            for decoder, zone in zip(self.decoders, zones, strict=True)
        ]
        hidden = self.head(torch.cat([torch.cat(decoded, 2), heard], -1)).relu()
        return self.outputs(hidden).permute(0, 3, 1, 2), torch.stack(states, 1)
