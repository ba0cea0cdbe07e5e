"""Puts the trained weights into the source tree, with outputs that the C network is held to."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from export import floats, imported
from model import BAND_FEATURES, BANDS, EVERY, FRAME_FEATURES, Network, first_state

TOP = Path(__file__).resolve().parents[2]
FRAMES, RECORDED_EVERY = 200, 26


def test_inputs(count: int) -> Tensor:
    """Slow waves, which tests/engine/test_network.c makes in the same way."""
    frame, index = np.ogrid[:FRAMES, :count]
    return torch.from_numpy(np.sin(0.37 * index + frame * (0.05 + 0.01 * (index % 29)))).float()


@torch.no_grad()
def recorded_outputs(network: Network) -> bytes:
    bands, frame = test_inputs(BAND_FEATURES * BANDS + FRAME_FEATURES).split(
        BAND_FEATURES * BANDS, 1
    )
    bands = bands.reshape(FRAMES, BAND_FEATURES, 1, BANDS).transpose(0, 1)
    band_logits, frame_logits, _ = network(bands, frame[:, None], first_state(1))
    logits = torch.cat([band_logits.transpose(0, 1).flatten(1), frame_logits[:, 0]], 1)
    return floats(logits[:: RECORDED_EVERY // EVERY].sigmoid())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that train.py worked in")
    weights = (parser.parse_args().work / "network.weights").read_bytes()
    (TOP / "dsp/analysis/voice/network.weights").write_bytes(weights)
    (TOP / "tests/engine/network.outputs").write_bytes(recorded_outputs(imported(weights)))


if __name__ == "__main__":
    main()
