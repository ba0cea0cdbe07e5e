#!/usr/bin/python3
"""Prints the kurtosis ratio, a measure of musical noise, of a command that cleans recordings.

At 1 the noise is only quieter; higher means more stray blips. See docs/measuring.md.
"""

import argparse

import numpy as np
from measured_rooms import RATE, Sound, cafe, parse_arguments, run, steady_noise
from scipy import signal

SECONDS = 20
LEARNING_S = 4
LEVEL = 0.03
FRAME_S = 0.032
BAND_HZ = (200, 7000)


def kurtosis(sound: Sound) -> float:
    """Of the power in all bins and frames, each bin scaled to a mean of 1; moments about zero."""
    hz, _, spectra = signal.stft(
        sound[LEARNING_S * RATE :], RATE, nperseg=round(FRAME_S * RATE), boundary=None, padded=False
    )
    power = np.abs(spectra[(hz >= BAND_HZ[0]) & (hz <= BAND_HZ[1])]) ** 2
    power /= power.mean(1, keepdims=True)
    return float(np.mean(power**4) / np.mean(power**2) ** 2)


def main() -> None:
    arguments, rooms = parse_arguments(argparse.ArgumentParser(description=__doc__))
    print(f"{'':14}{'kurtosis ratio':>16}{'level, dB':>12}   in each room")
    for name, make in (("steady noise", steady_noise), ("café", cafe)):
        ratios, changes_db = [], []
        for room in rooms:
            noise = LEVEL * make(room, SECONDS * RATE)
            before, after = noise.mean(1), run(arguments.command, noise)
            ratios.append(kurtosis(after) / kurtosis(before))
            left = after[LEARNING_S * RATE :].std() / before[LEARNING_S * RATE :].std()
            changes_db.append(20 * np.log10(left))
        each = " ".join(f"{ratio:.1f}" for ratio in ratios)
        print(f"{name:14}{np.mean(ratios):16.1f}{np.mean(changes_db):12.1f}   {each}")


if __name__ == "__main__":
    main()
