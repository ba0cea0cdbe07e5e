"""A network's weights, with the number of frames that it has been trained on."""

from pathlib import Path

import numpy as np
import torch

from .model import Network


def save(path: Path, network: Network, frames: int) -> None:
    arrays = {name: x.cpu().numpy() for name, x in network.state_dict().items()}
    saving = path.with_name("saving.npz")
    np.savez_compressed(saving, frames=frames, **arrays)
    saving.replace(path)


def load(path: Path) -> tuple[Network, int]:
    network, arrays = Network(), dict(np.load(path))
    frames = int(arrays.pop("frames"))
    network.load_state_dict({name: torch.tensor(x).float() for name, x in arrays.items()})
    return network, frames
