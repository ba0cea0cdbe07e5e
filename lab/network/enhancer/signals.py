"""From the engine's signals to the network's features, and from its outputs to sound, at 16 kHz.

dsp/enhancer/ does the same at every rate. A spectrum is its real and its imaginary part, each
streams by frames by bins, which is several times quicker than PyTorch's complex numbers.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from loss import CENTRES_HZ

from .model import BINS

SIZE, HOP = 512, 128
CONTEXT = SIZE  # samples ahead of the first hop: the rest of its frame, and one more frame
OVERLAP = 111  # of `late`, which is what a delay of 20 ms leaves
TAPS, FADE = 256, 16  # of `now`
MEAN_RATE = 1 / 125
FLOOR = LEAST_PRIOR = 1e-3
MOST_RISE = 0.5  # over a gain of 1, by which `now` can keep the level of a voice that it thins

# The rows that taps.c writes. The network hears the first HEARD.
OUTPUT, SUM, DIFFERENCE, AHEAD, ECHO, FEED, TARGET, KEEP, PRIORS = range(9)
HEARD, ROWS = 6, 9

Spectrum = tuple[Tensor, Tensor]


def power(z: Spectrum) -> Tensor:
    return z[0] * z[0] + z[1] * z[1]


def likeness(a: Spectrum, b: Spectrum, floor: Tensor) -> list[Tensor]:
    """a times the conjugate of b, over their mean power."""
    scale = 2 / (power(a) + power(b) + floor)
    return [(a[0] * b[0] + a[1] * b[1]) * scale, (a[1] * b[0] - a[0] * b[1]) * scale]


def features_of(re: Tensor, im: Tensor, parts: Tensor, level: Tensor, mean: Tensor) -> Tensor:
    """None but the feed's depends on the level."""
    z = list(zip(re.unbind(1), im.unbind(1), strict=True))
    output, removed, difference, past = ((part[:, 0], part[:, 1]) for part in parts.unbind(1))
    floor = 1e-7 * level + 1e-20
    out, total, apart, ahead = ((power(z[row]) + floor).log() for row in range(ECHO))
    below = functional.pad(output[0], (1, -1)), functional.pad(output[1], (1, -1))
    rows = [
        (out - mean) / 3,
        (mean - mean.mean(-1, keepdim=True)) / 3,
        (out - (level + 1e-20).log() + 5) / 4,
        (total - out) / 2,
        (apart - total + 2) / 4,
        (ahead - total) / 1.5,
        (1 + power(z[ECHO]) / (power(output) + floor)).log() / 4,
        *likeness(difference, z[SUM], floor),
        *likeness(removed, output, floor),
        *likeness(output, past, floor),
        *likeness(output, below, floor),
        (1 + power(z[FEED]) / 1e-4).log() / 6,
    ]
    return torch.stack(rows, 1).clamp(-4, 4)


def blended(outputs: Tensor, priors: Tensor) -> Tensor:
    """The logits of the gains of `late` and `now`: its own, or as far as it trusts the priors."""
    return torch.lerp(3 * outputs[:, :2], priors, (3 * outputs[:, -2:]).sigmoid())


def decode(outputs: Tensor, parts: Tensor, priors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The spectrum of `late`, the power gain that it gives the talker, and the gains of `now`."""
    logits, coming = blended(outputs, priors).unbind(1)
    *weights, rise = outputs[:, 2:-2].unbind(1)
    weights = [weight / (1 + weight.abs()) for weight in weights]
    weights[0] = weights[0] + 1
    re, im = torch.zeros_like(logits), torch.zeros_like(logits)
    for at, part in enumerate(parts.unbind(1)):
        re = re + weights[2 * at] * part[:, 0] - weights[2 * at + 1] * part[:, 1]
        im = im + weights[2 * at] * part[:, 1] + weights[2 * at + 1] * part[:, 0]
    gain = (1 - FLOOR) * logits.sigmoid()
    filtered = [gain * re + FLOOR * parts[:, 0, 0], gain * im + FLOOR * parts[:, 0, 1]]
    passed = gain * gain * power((weights[0], weights[1]))
    gains = coming.sigmoid() * (1 + MOST_RISE * (3 * rise).sigmoid())
    return torch.stack(filtered, -1), passed, FLOOR + (1 - FLOOR) * gains


def quarter_sine(count: int) -> Tensor:
    return torch.sin(math.pi / 2 * (torch.arange(count) + 0.5) / count)


class Signals:
    """For stretches of so many frames. Its tensors are on PyTorch's default device."""

    def __init__(self, frames: int) -> None:
        self.window = torch.cat([quarter_sine(SIZE - HOP), quarter_sine(HOP).flip(0)])
        edge = quarter_sine(OVERLAP) ** 2
        synthesis = torch.cat([torch.zeros(HOP - OVERLAP), edge, torch.ones(HOP - OVERLAP)])
        self.synthesis = torch.cat([synthesis, edge.flip(0)]) / self.window[-2 * HOP :]
        age = torch.arange(frames)[:, None] - torch.arange(-1, frames)
        self.forgetting = torch.where(age >= 0, (1 - MEAN_RATE) ** age.clamp(min=0), 0)
        turns = torch.arange(BINS) * 2 * math.pi * HOP / SIZE
        self.advance = turns.cos().round(), turns.sin().round()
        self.lifter = torch.cat([torch.ones(1), torch.full([SIZE // 2 - 1], 2), torch.ones(1)])
        self.taper = torch.cat([torch.ones(TAPS // 2), quarter_sine(TAPS // 2).flip(0) ** 2])
        along = torch.arange(FADE) / FADE
        self.fade = along * along * (3 - 2 * along)
        hz = torch.arange(BINS) * 8000 / BINS
        centres = CENTRES_HZ.to(hz.device)[:, None]
        rising = ((hz - centres[:-1]) / centres.diff(dim=0)).clamp(0, 1)
        self.spreading = -functional.pad(
            functional.pad(rising, (0, 0, 1, 0), value=1), (0, 0, 0, 1)
        ).diff(dim=0)
        self.features_of, self.decode = features_of, decode

    def spectra(self, samples: Tensor) -> Spectrum:
        whole = torch.fft.rfft(samples.unfold(-1, SIZE, HOP) * self.window)[..., :BINS]
        return whole.real.contiguous(), whole.imag.contiguous()

    def running_mean(self, values: Tensor, sums: Tensor) -> tuple[Tensor, Tensor]:
        """`sums` is what it returned for the stretch before, or zero. Its last is the weight."""
        counted = functional.pad(values, (0, 1), value=1)
        totals = self.forgetting @ torch.cat([sums[:, None], counted], 1)
        return totals[..., :-1] / totals[..., -1:], totals[:, -1]

    @torch.no_grad()
    def hear(self, taps: Tensor, sums: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The features, the four spectra that `late` mixes, and the new sums of the means.

        `taps` is streams by rows by samples, and starts with CONTEXT.
        """
        re, im = self.spectra(taps[:, :HEARD])
        last, turn = (re[:, OUTPUT, :-1], im[:, OUTPUT, :-1]), self.advance
        past = last[0] * turn[0] - last[1] * turn[1], last[0] * turn[1] + last[1] * turn[0]
        re, im = re[:, :, 1:], im[:, :, 1:]
        output = re[:, OUTPUT], im[:, OUTPUT]
        removed = re[:, SUM] - output[0], im[:, SUM] - output[1]
        parts = torch.stack([*output, *removed, re[:, DIFFERENCE], im[:, DIFFERENCE], *past], 1)
        parts, powers = parts.unflatten(1, (4, 2)), power(output)
        level, level_sums = self.running_mean(powers.mean(-1, keepdim=True), sums[:, :2])
        mean, mean_sums = self.running_mean((powers + 1e-7 * level + 1e-20).log(), sums[:, 2:])
        features = self.features_of(re, im, parts, level, mean)
        return features, parts, torch.cat([level_sums, mean_sums], 1)

    def priors(self, taps: Tensor) -> Tensor:
        """The logits of the voice network's gains, for `late` and for `now`, in each bin."""
        now, past = taps[:, PRIORS, CONTEXT:].unflatten(1, (-1, 2, HOP // 2)).unbind(2)
        gains = torch.stack([(now + past) / 2, now], 1)[..., : len(self.spreading)]
        return ((gains + LEAST_PRIOR) / (1 - gains + LEAST_PRIOR)).log() @ self.spreading

    def late(self, filtered: Tensor) -> Tensor:
        """By overlap-add. It gives all hops but the first and the last."""
        halves = torch.fft.irfft(torch.view_as_complex(filtered), SIZE)[..., -2 * HOP :]
        rising, falling = (halves * self.synthesis).chunk(2, -1)
        return (rising[:, 2:] + falling[:, 1:-1]).flatten(1)

    def now(self, taps: Tensor, gains: Tensor) -> Tensor:
        """Each frame's gains filter the next hop, at minimum phase. The same hops as `late`."""
        logs = gains[:, :-2].log()
        logs = torch.cat([logs, logs[..., -1:]], -1)
        cepstra = torch.fft.irfft(torch.complex(logs, torch.zeros_like(logs)))
        phases = torch.fft.rfft(cepstra[..., : BINS + 1] * self.lifter, SIZE).imag.contiguous()
        sizes = logs.exp()
        responses = torch.fft.irfft(torch.complex(sizes * phases.cos(), sizes * phases.sin()))
        responses = torch.fft.rfft(responses[..., :TAPS] * self.taper, SIZE)
        frames = taps[:, OUTPUT, CONTEXT + 2 * HOP + FADE - SIZE :].unfold(-1, SIZE, HOP)
        heard = torch.fft.irfft(responses * torch.fft.rfft(frames))[..., -HOP - FADE :]
        start, rest, beyond = heard.split([FADE, HOP - FADE, FADE], -1)
        start = torch.lerp(torch.cat([start[:, :1], beyond[:, :-1]], 1), start, self.fade)
        return torch.cat([start, rest], -1).flatten(1)


def first_sums(streams: int) -> Tensor:
    return torch.zeros(streams, 2 + BINS + 1)


def hops_given(taps: Tensor) -> Tensor:
    """The part that lines up with `now` and `late`."""
    return taps[..., CONTEXT + HOP : -HOP]
