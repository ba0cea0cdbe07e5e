"""What training minimises. Scenes are scaled so that the talker's level is about 1."""

import torch
from torch import Tensor

from .model import BINS
from .signals import CONTEXT, HOP, KEEP, OUTPUT, SIZE, TARGET, Signals, blended, hops_given, power

LOST = 1.5  # how much more a lost talker counts than noise that is left
DIP_DB, RISE_DB = 0.8, 0.3  # by which the talker's level may move in a second at no further cost
DEEP_DB = 4  # a dip that counts double
CLEAN = 1e-4  # of the talker's power: an error that is not worth lowering
STEADY = 200  # the talker over the rest, from which a band is clean enough to be held steady
PAUSE, SILENT = 3e-4, 1e-5  # of the talker's power: a frame without them, and one without noise
SEGMENT = 24  # frames of 16 ms in ESTOI

# `now` has little say in its phase, so only `late` is held to the waveform itself.
WEIGHTS = {
    "now": 22,
    "late": 24,
    "phase": 5,
    "snr": -0.02,
    "estoi_now": -2.6,
    "estoi_late": -2.2,
    "dip_now": 0.08,
    "dip_late": 0.04,
    "bands_now": -0.1,
    "steady_now": -0.28,
    "bands_late": -0.03,
    "pause_now": 0.012,
    "pause_late": 0.008,
    "dissent": 40,
}


def spectra(samples: Tensor, window: Tensor) -> Tensor:
    frames = samples.unfold(-1, len(window), len(window) // 2)
    return torch.view_as_real(torch.fft.rfft(frames * window))


def spectral_errors(now: Tensor, late: Tensor, target: Tensor, tilt: Tensor) -> Tensor:
    """Of magnitudes to the power 0.3 (Braun and Tashev, 2021); the last with the phases too."""
    logs = [(power((z[..., 0], z[..., 1])) * tilt + 1e-7).log() for z in (now, late, target)]
    errors = [(0.15 * log).exp() - (0.15 * logs[2]).exp() for log in logs[:2]]
    sizes = [(error * error * torch.where(error < 0, LOST, 1.0)).mean() for error in errors]
    scale, wanted = (-0.35 * logs[1]).exp(), (-0.35 * logs[2]).exp()
    apart = [late[..., part] * scale - target[..., part] * wanted for part in (0, 1)]
    return torch.stack([*sizes, (power((apart[0], apart[1])) * tilt).mean()])


def estoi(heard: Tensor, clean: Tensor) -> Tensor:
    """Of third-octave powers, with the silent frames weighed out (Jensen and Taal, 2016)."""

    def segments(thirds: Tensor) -> Tensor:
        return (thirds + 1e-9).sqrt().unfold(-2, SEGMENT, SEGMENT // 2)

    heard, clean = segments(heard), segments(clean)
    speech = (clean.square().sum(-2, keepdim=True) > 0.2).float()
    count = speech.sum(-1, keepdim=True)
    speech = speech * (count > SEGMENT / 4)

    def normalised(rows: Tensor) -> Tensor:
        rows = (rows - (rows * speech).sum(-1, keepdim=True) / count.clamp(min=1)) * speech
        rows = rows * (rows.square().sum(-1, keepdim=True) + 1e-3).rsqrt()
        rows = rows - rows.mean(-2, keepdim=True)
        return rows * (rows.square().sum(-2, keepdim=True) + 1e-3).rsqrt()

    # Less what is perfect, so that a stretch counts by how much speech it holds.
    return ((normalised(heard) - normalised(clean)) * normalised(clean)).flatten(1).sum(1) / (
        0.7 * speech.numel()
    )


def pauses_db(heard: Tensor, clean: Tensor) -> Tensor:
    """What is left while the talker is silent, of third-octave powers."""
    heard, clean = heard.sum(-1) / BINS, clean.sum(-1) / BINS
    return (10 * (1 + heard / (clean + SILENT)).log10() / (1 + clean / PAUSE)).flatten(1).mean(1)


def dissent(taps: Tensor, outputs: Tensor, priors: Tensor) -> Tensor:
    """From the voice network's gains, which are the better ones for a talker over a rival."""
    talker = taps[:, TARGET, CONTEXT:].unflatten(1, (-1, HOP)).square().mean(-1)
    contested = (1 - taps[:, KEEP, CONTEXT + HOP - 1 :: HOP]) * talker / (talker + 30 * PAUSE)
    apart = blended(outputs, priors)[:, 1].sigmoid() - priors[:, 1].sigmoid()
    return (contested * apart.abs().mean(-1)).mean()


class Loss:
    def __init__(self, signals: Signals) -> None:
        hz = torch.arange(BINS + 1) * 8000 / BINS
        edges = 150 * 2 ** ((torch.arange(17) - 0.5) / 3)
        self.thirds = ((edges - hz[:, None]) * BINS / 8000 + 0.5).clamp(0, 1).diff()
        # Roughly the bands' importance for intelligibility, which peaks near 1.6 kHz.
        self.importance = (-((torch.arange(16) - 10) / 5.0).square() / 2).softmax(0)
        self.windows = [torch.hann_window(size) / (3 * size / 8) ** 0.5 for size in (SIZE, HOP)]
        # The treble counts for more than its power would give it.
        self.tilts = [(1 + (steps / 1500) ** 2) ** 0.75 for steps in (hz, hz[:: SIZE // HOP])]
        self.signals, self.spectral_errors, self.estoi = signals, spectral_errors, estoi

    def weighted_db(self, above: Tensor, below: Tensor) -> Tensor:
        """The ratio of two powers over a stretch, in third octaves weighted for intelligibility."""
        above, below = (x.mean(-2)[..., :BINS] @ self.thirds[:BINS] + 1e-5 for x in (above, below))
        return 10 * (above / below).log10() @ self.importance

    def dips_and_ratio(
        self, taps: Tensor, parts: Tensor, passed: Tensor, gains: Tensor
    ) -> list[Tensor]:
        """The dB by which each output moves the talker too far, and the SNR after `now`."""
        re, im = (part[:, 2:] for part in self.signals.spectra(taps[:, TARGET]))
        talker, noise = power((re, im)), power((parts[:, 0, 0, 1:] - re, parts[:, 0, 1, 1:] - im))
        now = gains[:, :-1].square()
        kept = [now * talker, passed[:, 1:] * talker]
        falls = [self.weighted_db(talker, part) for part in kept]
        dips = [
            (fall - DIP_DB).relu() * (1 + (fall / DEEP_DB).clamp(max=3)) + (-fall - RISE_DB).relu()
            for fall in falls
        ]
        return [*dips, self.weighted_db(kept[0], now * (noise + CLEAN * talker))]

    def explained_and_rest(self, heard: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """In third octaves: what a fixed filter on the talker explains, and all else."""
        (re, im), (target_re, target_im) = heard.unbind(-1), target.unbind(-1)
        cross = re * target_re + im * target_im, im * target_re - re * target_im
        explained = power((cross[0].mean(1), cross[1].mean(1)))
        explained = explained / (power((target_re, target_im)).mean(1) + 1e-7)
        rest = (power((re, im)).mean(1) - explained).relu()
        return explained @ self.thirds + 1e-5, rest @ self.thirds + 1e-5

    def steady_ratio(self, heard: Tensor, given: Tensor, target: Tensor) -> Tensor:
        """The talker over noise and gains that move, in the bands that came in clean."""
        explained, rest = self.explained_and_rest(given, target)
        clean = 1 / (1 + (STEADY * rest / explained).square())
        explained, rest = self.explained_and_rest(heard, target)
        return (clean * 10 * (explained / (rest + CLEAN * explained)).log10()) @ self.importance

    def __call__(self, taps: Tensor, outputs: Tensor, parts: Tensor) -> dict[str, Tensor]:
        priors = self.signals.priors(taps)
        filtered, passed, gains = self.signals.decode(outputs, parts, priors)
        now, late = self.signals.now(taps, gains), self.signals.late(filtered)
        target = hops_given(taps[:, TARGET])
        long, short = ([spectra(x, w) for x in (now, late, target)] for w in self.windows)
        errors = 0.75 * self.spectral_errors(long[0], long[1], long[2], self.tilts[0])
        errors = errors + 0.25 * self.spectral_errors(short[0], short[1], short[2], self.tilts[1])
        thirds = [z.square().flatten(-2) @ self.thirds.repeat_interleave(2, 0) for z in long]
        scores = self.estoi(torch.stack(thirds[:2]), thirds[2])
        snr = -10 * ((late - target).square().mean(1) + CLEAN).log10().mean()
        talker, error = (power((z[..., 0], z[..., 1])) for z in (long[2], long[1] - long[2]))
        in_speech = self.dips_and_ratio(taps, parts, passed, gains)
        given = spectra(hops_given(taps[:, OUTPUT]), self.windows[0])
        # Gains that are held steady would let a rival through.
        in_speech.append(taps[:, KEEP].mean(1) * self.steady_ratio(long[0], given, long[2]))
        in_speech.append(self.weighted_db(talker, error + CLEAN * talker))
        speaking = (target.square().mean(1) / 0.25).clamp(max=1)
        terms = [*errors, snr, *scores, *((speaking * term).mean() for term in in_speech)]
        terms += [*pauses_db(torch.stack(thirds[:2]), thirds[2]), dissent(taps, outputs, priors)]
        losses = dict(zip(WEIGHTS, terms, strict=True))
        total = torch.stack([WEIGHTS[name] * term for name, term in losses.items()]).sum()
        return {"loss": total, **losses}
