"""The network of dsp/analysis/voice/network.h."""

from typing import TypeAlias

import torch
from torch import Tensor, nn

BANDS, BAND_FEATURES, FRAME_FEATURES = 48, 14, 4
BAND_OUTPUTS, FRAME_OUTPUTS, HINDSIGHT = 5, 3, 2
ENCODED, SQUEEZED, CONTEXT, DECODED = 16, 4, 6, 16
CELLS, LAYERS = 128, 2

# Each layer's hidden state and cell: layers, 2, streams, CELLS.
State: TypeAlias = Tensor


class Pointwise(nn.Module):
    """One matrix for all bands, and a bias for each. Signals are channels by frames by bands."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs, BANDS))

    def forward(self, *parts: Tensor) -> Tensor:
        frames = parts[0][0].numel() // BANDS
        total = self.bias.repeat(1, frames)
        weights = self.weight.split([len(part) for part in parts], 1)
        for weight, part in zip(weights, parts, strict=True):
            total = total.addmm_(weight, part.flatten(1))
        return total


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Pointwise(BAND_FEATURES, ENCODED)
        self.squeeze = Pointwise(ENCODED, SQUEEZED)
        self.entry = nn.Linear(SQUEEZED * BANDS + FRAME_FEATURES, CELLS)
        self.layers = nn.ModuleList(nn.LSTM(CELLS, CELLS) for _ in range(LAYERS))
        self.exit = nn.Linear(CELLS, CONTEXT * BANDS + FRAME_OUTPUTS)
        self.decoder = Pointwise(ENCODED + CONTEXT, DECODED)
        self.heads = Pointwise(DECODED, BAND_OUTPUTS)
        # Forget gates that start with memories from one frame to a second.
        for layer in self.layers:
            memory = torch.linspace(0, 4, CELLS) ** 2 / 4
            layer.get_parameter("bias_hh_l0").data[: 2 * CELLS] = torch.cat([-memory / 2, memory])

    def forward(
        self, bands: Tensor, frame: Tensor, state: State, every: int = 1
    ) -> tuple[Tensor, Tensor, State]:
        """`bands` is features by time by streams by bands. Gives logits for `every` nth frame."""
        time, streams = frame.shape[:2]
        encoded = self.encoder(bands).relu_()
        squeezed = (
            self.squeeze(encoded)
            .view(SQUEEZED, -1, BANDS)
            .transpose(0, 1)
            .reshape(time, streams, -1)
        )
        total = self.entry(torch.cat([squeezed, frame], 2)).relu()
        states = []
        for layer, (hidden, cell) in zip(self.layers, state, strict=True):
            output, after = layer(total, (hidden[None], cell[None]))
            total = total + output
            states.append(torch.cat(after))
        context, frame_logits = self.exit(total[::every]).split(CONTEXT * BANDS, 2)
        context = context.reshape(-1, CONTEXT, BANDS).transpose(0, 1)
        encoded = encoded.view(ENCODED, time, -1)[:, ::every]
        band_logits = self.heads(self.decoder(encoded, context).relu_())
        return band_logits.view(BAND_OUTPUTS, -1, streams, BANDS), frame_logits, torch.stack(states)


def first_state(streams: int) -> State:
    return torch.zeros(LAYERS, 2, streams, CELLS)
