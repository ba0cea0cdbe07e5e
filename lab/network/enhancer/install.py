"""Puts the trained enhancer into the source tree, with sound that the C enhancer is held to."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from . import checkpoint
from .export import exported, floats, imported
from .model import BANDS, DEPTH, WIDTH, Network
from .signals import CONTEXT, HEARD, HOP, PRIORS, ROWS, Signals, first_sums

TOP = Path(__file__).resolve().parents[3]
FRAMES, RECORDED = 80, 4096  # and the last samples of each output


def test_signals() -> Tensor:
    """A gliding vowel in noise, in several mixes. tests/engine/test_enhancer.c makes the same."""
    row, at = np.ogrid[:HEARD, : FRAMES * HOP]
    cycles = at * (0.008 + 2e-7 * at)
    vowel = sum(np.sin(2 * np.pi * order * cycles) / order for order in range(1, 25))
    vowel = vowel * np.sin(at / 600) ** 2
    noise = (at * at * (7919 + 104729 * row) + 12345 * at) % 65521 / 65521 - 0.5
    shares = np.array([1, 1.1, 0.1, 0.9, 0.02, 0.03])[:, None]
    rows = np.zeros((ROWS, FRAMES * HOP))
    rows[:HEARD], rows[PRIORS] = 0.05 * shares * vowel + 0.01 * noise, np.sin(0.03 * at[0]) ** 2
    return torch.from_numpy(rows).float()


@torch.no_grad()
def recorded_sound(network: Network) -> bytes:
    """Every voice is kept in the second half."""
    taps, signals = functional.pad(test_signals(), (CONTEXT, 0))[None], Signals(FRAMES)
    features, parts, _ = signals.hear(taps, first_sums(1))
    keep = (torch.arange(FRAMES)[None] >= FRAMES // 2).float()
    outputs, _ = network(features, keep, torch.zeros(1, DEPTH, BANDS, WIDTH))
    filtered, _, gains = signals.decode(outputs, parts, signals.priors(taps))
    return floats(torch.cat([signals.now(taps, gains), signals.late(filtered)])[:, -RECORDED:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that train.py worked in")
    weights = exported(*checkpoint.load(parser.parse_args().work / "average.npz"))
    (TOP / "dsp/enhancer/enhancer.weights").write_bytes(weights)
    (TOP / "tests/engine/enhancer.outputs").write_bytes(recorded_sound(imported(weights)[0]))


if __name__ == "__main__":
    main()
