"""The network of dsp/analysis/voice/network.h. It computes in the type of its inputs."""

from typing import Protocol, TypeAlias

import torch
from torch import Tensor, nn
from torch.nn import functional

BANDS, BAND_FEATURES, FRAME_FEATURES = 48, 14, 4
BAND_OUTPUTS, FRAME_OUTPUTS, HINDSIGHT = 5, 3, 2
ENCODED, SQUEEZED, CONTEXT = 16, 4, 6
CELLS, LAYERS = 128, 2
DECODED, SHARED, REMEMBERED, MIXERS = 24, 8, 8, 3

# Frames apart that are decoded. Those between say much the same, and would double the work.
EVERY = HINDSIGHT

# The LSTMs' hidden states and cells, and the mixers' memories. The third axis is the streams.
State: TypeAlias = tuple[Tensor, Tensor]


class Pointwise(nn.Module):
    """One matrix for all bands, and a bias for each. Signals are channels, time, streams, bands."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs, BANDS))

    def forward(self, signals: Tensor) -> Tensor:
        mixed = self.weight.to(signals.dtype) @ signals.flatten(1)
        return mixed.view(-1, *signals.shape[1:]) + self.bias.to(signals.dtype)[:, None, None]


def scan(keep: Tensor, add: Tensor, value: Tensor, order: range) -> Tensor:
    values = torch.empty_like(add)
    keeps, adds, rows = keep.unbind(1), add.unbind(1), values.unbind(1)
    for at in order:
        value = torch.addcmul(adds[at], keeps[at], value, out=rows[at])
    return values


class Context(Protocol):
    saved_tensors: tuple[Tensor, ...]

    def save_for_backward(self, *tensors: Tensor) -> None: ...


class GatedAverage(torch.autograd.Function):
    """The minimal GRU (Feng and others, 2024). Autograd would be slow over so many small steps."""

    @staticmethod
    def forward(context: Context, rates: Tensor, values: Tensor, first: Tensor) -> Tensor:
        means = scan(1 - rates, rates * values, first, range(rates.shape[1]))
        context.save_for_backward(rates, values, first, means)
        return means

    @staticmethod
    def backward(context: Context, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        rates, values, first, means = context.saved_tensors
        order = range(rates.shape[1])[::-1]
        total = scan(1 - rates.roll(-1, 1), gradients[0], torch.zeros_like(first), order)
        before = torch.cat([first[:, None], means[:, :-1]], 1)
        return total * (values - before), total * rates, None


def surroundings(decoded: Tensor, memory: Tensor, reach: int) -> tuple[Tensor, Tensor]:
    """Each band's channels, some of those `reach` bands below and above it, and its memory."""
    shared, own, gates, values = decoded.split([SHARED, DECODED - SHARED, REMEMBERED, REMEMBERED])
    shared = shared.relu()
    below, above = (functional.pad(shared, (shift, -shift)) for shift in (reach, -reach))
    means = GatedAverage.apply(gates.float().sigmoid(), values.float(), memory)  # type: ignore[no-untyped-call, unused-ignore]
    return torch.cat([shared, own.relu(), below, above, means.to(own.dtype)]), means[:, -1]


def affine(layer: nn.Linear, inputs: Tensor) -> Tensor:
    return functional.linear(inputs, layer.weight.to(inputs.dtype), layer.bias.to(inputs.dtype))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Pointwise(BAND_FEATURES, ENCODED)
        self.squeeze = Pointwise(ENCODED, SQUEEZED)
        self.entry = nn.Linear(SQUEEZED * BANDS + FRAME_FEATURES, CELLS)
        self.layers = nn.ModuleList(nn.LSTM(CELLS, CELLS) for _ in range(LAYERS))
        self.exit = nn.Linear(CELLS, CONTEXT * BANDS + FRAME_OUTPUTS)
        mixed, gated = DECODED + 2 * SHARED + REMEMBERED, DECODED + 2 * REMEMBERED
        self.decoder = Pointwise(ENCODED + CONTEXT, gated)
        mixers = [Pointwise(mixed, outputs) for outputs in [gated] * (MIXERS - 1) + [DECODED]]
        self.mixers = nn.ModuleList(mixers)
        self.heads = Pointwise(DECODED, BAND_OUTPUTS)

        # Memories start at lengths from one frame to a second, and mixers by changing nothing.
        for layer in self.layers:
            memory = torch.linspace(0, 4, CELLS) ** 2 / 4
            layer.get_parameter("bias_hh_l0").data[: 2 * CELLS] = torch.cat([-memory / 2, memory])
            layer.get_parameter("bias_ih_l0").requires_grad_(False).zero_()
        for before, mixer in zip([self.decoder, *mixers], mixers, strict=False):
            before.bias.data[DECODED:-REMEMBERED] = torch.linspace(-4, 1, REMEMBERED)[:, None]
            mixer.weight.data[:DECODED] = torch.eye(DECODED, mixed)

    def recur(self, total: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Each layer adds to what it was given."""
        states = []
        for layer, before in zip(self.layers, state.to(total.dtype), strict=True):
            weights = {name: value.to(total.dtype) for name, value in layer.named_parameters()}
            output, after = torch.func.functional_call(layer, weights, (total, before.split(1)))
            total = total + output
            states.append(torch.cat(after))
        return total, torch.stack(states).float()

    def forward(self, bands: Tensor, frame: Tensor, state: State) -> tuple[Tensor, Tensor, State]:
        """`bands` is features by time by streams by bands. Gives logits for EVERY nth frame."""
        encoded = self.encoder(bands).relu_()
        squeezed = self.squeeze(encoded).permute(1, 2, 0, 3).flatten(2)
        total = affine(self.entry, torch.cat([squeezed, frame], 2)).relu_()
        total, cells = self.recur(total, state[0])
        context, frame_logits = affine(self.exit, total[::EVERY]).split(CONTEXT * BANDS, 2)
        context = context.unflatten(2, (CONTEXT, BANDS)).permute(2, 0, 1, 3)
        decoded = self.decoder(torch.cat([encoded[:, ::EVERY], context]))
        memories = []
        for index, mixer in enumerate(self.mixers):
            mixed, memory = surroundings(decoded, state[1][index], 2**index)
            decoded = mixer(mixed)
            memories.append(memory)
        band_logits = self.heads(decoded.relu_())
        return band_logits.float(), frame_logits.float(), (cells, torch.stack(memories))


def first_state(streams: int) -> State:
    return torch.zeros(LAYERS, 2, streams, CELLS), torch.zeros(MIXERS, REMEMBERED, streams, BANDS)
