"""Trains the voice network on scenes that are made afresh, with the network itself in the loop.

It can be stopped at any time, and goes on from the work folder when it is run again.
"""

import argparse
import copy
import time
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from corpus import Corpus
from examples import EXAMPLE, FEATURE_STEPS, LEVEL_STEPS, make_example
from export import exported, imported
from loss import intelligibility, losses
from model import EVERY, HINDSIGHT, Network, State, first_state
from scenes import ECHO_SHARE, FRAMES, draw_scene
from soap import Soap
from sources import KINDS

STREAMS, CHUNK = 32, 112  # a step takes this many frames of this many scenes
GROUPS = 12  # of streams take turns, so that one step is unlike the last
ROUND_S = 30  # of making scenes and then training
VALIDATION_SCENES = 64
LEVEL_UNIT = 8.686 * LEVEL_STEPS  # a neper
WARM_UP_STEPS, COOLING_SHARE = 200, 0.75
AVERAGING = 0.004  # of the weights, each step

# Three times as fast, where the processor has it.
STEP_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def evaluate(
    network: Network, frames: NDArray[np.void], state: State, kind: torch.dtype
) -> tuple[dict[str, Tensor], State]:
    """`frames` is time by streams, and its last HINDSIGHT frames give only targets."""

    def field(
        rows: NDArray[np.void], name: str, scale: float, kind: torch.dtype = torch.float32
    ) -> Tensor:
        values = np.moveaxis(rows[name], 2, 0) if rows[name].ndim == 4 else rows[name]
        return torch.from_numpy(np.ascontiguousarray(values)).to(kind).mul_(1 / scale)

    heard = frames[:-HINDSIGHT]
    inputs = (field(heard, name, FEATURE_STEPS, kind) for name in ("bands", "frame"))
    bands, frame, state = network(*inputs, state)
    levels = field(frames[::EVERY], "levels", LEVEL_UNIT)
    shares, active = (field(heard[::EVERY], name, 255) for name in ("shares", "active"))
    return losses(bands, frame, levels, shares, active), state


class Trainer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.work = options, options.work
        self.extra = {kind: getattr(options, kind) for kind in KINDS}
        self.corpus = Corpus(self.work / "material", self.extra)
        torch.manual_seed(0)
        self.network = imported(options.start.read_bytes()) if options.start else Network()
        self.average = copy.deepcopy(self.network)
        self.optimiser = Soap(p for p in self.network.parameters() if p.requires_grad)
        self.scenes, self.elapsed_s = 0, 0.0
        if (self.work / "checkpoint").exists():
            self.restore(torch.load(self.work / "checkpoint"))
        self.rng = np.random.default_rng(self.scenes)
        mode: Literal["r+", "w+"] = "r+" if self.scenes else "w+"
        self.pool = np.memmap(self.work / "pool", EXAMPLE, mode, shape=(options.pool, FRAMES))
        self.places = np.tile([0, FRAMES], (GROUPS, STREAMS, 1))  # scene and frame
        self.states = [first_state(STREAMS) for _ in range(GROUPS)]
        self.save()

    def restore(self, saved: dict[str, Any]) -> None:
        self.network.load_state_dict(saved["network"])
        self.average.load_state_dict(saved["average"])
        self.optimiser.states, self.optimiser.steps = saved["moments"], saved["steps"]
        self.scenes, self.elapsed_s = saved["scenes"], saved["elapsed_s"]

    def save(self) -> None:
        saved = {
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "moments": self.optimiser.states,
            "steps": self.optimiser.steps,
            "scenes": self.scenes,
            "elapsed_s": self.elapsed_s,
        }
        torch.save(saved, self.work / "saving")
        (self.work / "saving").replace(self.work / "checkpoint")
        (self.work / "saving").write_bytes(exported(self.average))
        (self.work / "saving").replace(self.work / "network.weights")

    def example(self, rng: np.random.Generator, corpus: Corpus) -> NDArray[np.void]:
        scene = draw_scene(rng, corpus, self.options.echo_share)
        return make_example(
            scene, self.options.extract.resolve(), self.work / "network.weights", rng
        )

    def add_scene(self) -> None:
        self.pool[self.scenes % len(self.pool)] = self.example(self.rng, self.corpus)
        self.scenes += 1

    def next_frames(self, group: int) -> NDArray[np.void]:
        """Half of the streams keep their state into the next scene, to learn to run for ever."""
        places = self.places[group]
        for stream in np.flatnonzero(places[:, 1] + CHUNK + HINDSIGHT > FRAMES):
            # The newer scenes come from a better network, and have been seen less often.
            age = int(min(self.scenes, len(self.pool)) * self.rng.random() ** 1.5)
            start = (
                self.rng.integers(FRAMES - 2 * CHUNK)
                if self.rng.random() < 0.2 or not places[stream, 0]
                else self.rng.integers(EVERY)
            )
            places[stream] = (self.scenes - 1 - age) % len(self.pool), start
            if self.rng.random() < 0.5:
                for part in self.states[group]:
                    part[:, :, stream] = 0
        raw = np.asarray(self.pool).view(f"V{EXAMPLE.itemsize}")
        frames = raw[places[:, 0], places[:, 1] + np.arange(CHUNK + HINDSIGHT)[:, None]]
        places[:, 1] += CHUNK
        return np.asarray(frames.view(EXAMPLE))

    def step(self) -> dict[str, Tensor]:
        group = self.optimiser.steps % GROUPS
        frames = self.next_frames(group)
        parts, (cells, memories) = evaluate(self.network, frames, self.states[group], STEP_TYPE)
        self.states[group] = cells.detach(), memories.detach()
        self.network.zero_grad()
        parts["loss"].backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2, error_if_nonfinite=True)
        left = 1 - self.elapsed_s / (60 * self.options.minutes)
        steps = self.optimiser.steps + 1
        self.optimiser.step(
            self.options.rate * min(1, steps / WARM_UP_STEPS, left / COOLING_SHARE + 0.01)
        )
        for mean, weights in zip(self.average.parameters(), self.network.parameters(), strict=True):
            mean.data.lerp_(weights.data, max(AVERAGING, min(1, 10 / steps)))
        return parts

    def validate(self) -> dict[str, Tensor]:
        """On voices and noises that training never draws."""
        corpus = Corpus(self.work / "material", self.extra, held_out=True)
        seeds = (np.random.default_rng([1, index]) for index in range(VALIDATION_SCENES))
        frames = np.stack([self.example(rng, corpus) for rng in seeds], 1)
        with torch.no_grad():
            parts = evaluate(self.average, frames, first_state(VALIDATION_SCENES), torch.float32)[0]
        levels = torch.from_numpy(np.moveaxis(frames["levels"][::EVERY], 2, 0) / LEVEL_UNIT).float()
        return {**parts, "estoi_with_no_gains": intelligibility(torch.zeros(()), *levels)}

    def report(self, what: str, results: list[dict[str, Tensor]]) -> None:
        means = " ".join(
            f"{name} {np.mean([r[name].item() for r in results]):.4f}" for name in results[0]
        )
        progress = f"{self.elapsed_s / 60:5.1f} min, {self.scenes} scenes"
        print(f"{progress}, {self.optimiser.steps} steps, {what}: {means}", flush=True)

    def run(self) -> None:
        while self.elapsed_s < 60 * self.options.minutes:
            began = time.monotonic()
            while time.monotonic() < began + self.options.scene_share * ROUND_S:
                self.add_scene()
            results: list[dict[str, Tensor]] = []
            while not results or time.monotonic() < began + ROUND_S:
                results.append({name: part.detach() for name, part in self.step().items()})
            self.elapsed_s += time.monotonic() - began
            self.save()
            self.report("training", results)
        self.report("held out", [self.validate()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "work", type=Path, help="a folder for the material, the scenes and the weights"
    )
    parser.add_argument(
        "--extract", type=Path, required=True, help="the program built from extract.c"
    )
    for kind in KINDS:
        parser.add_argument(
            f"--{kind}", type=Path, action="append", default=[], help=f"a folder of {kind}"
        )
    parser.add_argument(
        "--start", type=Path, help="weights to start from, such as the shipped ones"
    )
    parser.add_argument("--minutes", type=float, default=100, help="in all, with earlier runs")
    parser.add_argument("--rate", type=float, default=0.003, help="the highest learning rate")
    parser.add_argument("--pool", type=int, default=8000, help="scenes kept, at 1.2 MB each")
    parser.add_argument(
        "--scene-share", type=float, default=0.4, help="of the time, for making scenes"
    )
    parser.add_argument(
        "--echo-share", type=float, default=ECHO_SHARE, help="of the scenes, with loudspeakers"
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    Trainer(options).run()


if __name__ == "__main__":
    main()
