"""Puts the trained weights into the source tree, with outputs that the C network is held to."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from export import exported, floats, quantised
from model import BAND_FEATURES, BANDS, FRAME_FEATURES, Network, first_state

TOP = Path(__file__).resolve().parents[2]
FRAMES, EVERY = 200, 25


def test_inputs(count: int) -> Tensor:
    """Slow waves, which tests/engine/test_network.c makes in the same way."""
    frame, index = np.ogrid[:FRAMES, :count]
    return torch.from_numpy(np.sin(0.37 * index + frame * (0.05 + 0.01 * (index % 29)))).float()


@torch.no_grad()
def recorded_outputs(network: Network) -> bytes:
    """With the dense matrices rounded as they are shipped."""
    for name, matrix in network.named_parameters():
        if matrix.dim() == 2 and name.startswith(("entry", "layers", "exit")):
            steps, scales = quantised(matrix)
            matrix.copy_(steps * scales[:, None])
    bands, frame = test_inputs(BAND_FEATURES * BANDS + FRAME_FEATURES).split(
        BAND_FEATURES * BANDS, 1
    )
    bands = bands.reshape(FRAMES, BAND_FEATURES, 1, BANDS).transpose(0, 1)
    band_logits, frame_logits, _ = network(bands, frame[:, None], first_state(1), EVERY)
    return floats(
        torch.cat([band_logits.transpose(0, 1).flatten(1), frame_logits[:, 0]], 1).sigmoid()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that train.py worked in")
    network = Network()
    network.load_state_dict(torch.load(parser.parse_args().work / "checkpoint")["average"])
    (TOP / "dsp/analysis/voice/network.weights").write_bytes(exported(network))
    (TOP / "tests/engine/network.outputs").write_bytes(recorded_outputs(network))


if __name__ == "__main__":
    main()
