"""Trains the enhancer on scenes that are made afresh, on a GPU or else on every core.

It can be stopped at any time, and goes on from the checkpoint in the work folder. The rate falls to
zero at --frames, so a larger number trains a finished network further.
"""

import argparse
import copy
import multiprocessing
import os
import threading
import time
from collections import deque
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from corpus import Corpus
from rooms import LENGTH
from sources import KINDS

from . import checkpoint, fused
from .examples import write_examples
from .export import imported
from .fused import FRAMES
from .loss import Loss
from .model import BANDS, DEPTH, WIDTH, Network
from .muon import Muon
from .signals import CONTEXT, HOP, KEEP, ROWS, Signals, first_sums

GPU = torch.cuda.is_available()
CORES = len(os.sched_getaffinity(0))
STREAMS = 64 if GPU else 16  # in a step, with FRAMES of each
LIVE = 12 * STREAMS  # of which each step takes some, so that it is unlike the last
POOL, ORDER = 1200, 8  # scenes that are kept, and that are made at a time
HELD_OUT = 48  # scenes
WARM_UP_STEPS, COOLING_SHARE, AVERAGING = 60, 0.6, 0.004
REPORT_S = 300


@dataclass
class Stream:
    """A place in a scene, with all that the enhancer remembers there."""

    scene: np.ndarray
    at: int = 0
    sums: Tensor = field(default_factory=lambda: first_sums(1))
    state: Tensor = field(default_factory=lambda: torch.zeros(1, DEPTH, BANDS, WIDTH))

    def ended(self) -> bool:
        return self.at + FRAMES * HOP > LENGTH

    def take(self) -> Tensor:
        start, self.at = self.at - CONTEXT, self.at + FRAMES * HOP
        taps = torch.from_numpy(self.scene[:, max(0, start) : self.at])
        taps = taps.to(self.sums.device).float()
        return torch.nn.functional.pad(taps, (max(0, -start), 0))[None]


class Scenes:
    """A pool on disk, in which other processes replace the oldest scenes."""

    def __init__(self, options: argparse.Namespace, name: str, size: int, seed: int) -> None:
        self.options, self.path, self.size = options, options.work / name, size
        self.rng, self.drawn = np.random.default_rng(seed), 0
        with self.path.open("ab") as file:
            file.truncate(size * ROWS * LENGTH * 2)
        self.pool = np.memmap(self.path, np.float16, "r").reshape(size, ROWS, LENGTH)
        self.made = self.ordered = sum(bool(scene[0, ::997].any()) for scene in self.pool)
        self.makers = ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn"))
        self.orders: deque[Future[None]] = deque()

    def make(self, count: int, ahead: int) -> None:
        """Until `count` have been made, with `ahead` more on their way."""
        while self.ordered < count + ahead:
            self.ordered -= self.ordered % ORDER
            order = self.path, self.ordered % self.size, ORDER, int(self.rng.integers(2**62))
            self.orders.append(
                self.makers.submit(write_examples, *order, self.options.taps, self.options.extra)
            )
            self.ordered += ORDER
        while self.orders and (self.made < count or self.orders[0].done()):
            self.orders.popleft().result()
            self.made = self.ordered - ORDER * len(self.orders)

    def draw(self) -> np.ndarray:
        self.drawn += 1
        if self.drawn % (ORDER * self.options.uses) == 0:
            self.make(self.ordered - ORDER * (CORES - 1), ORDER * CORES)
        newest = min(self.made, self.size - 2 * ORDER * CORES)
        return np.array(self.pool[(self.made - 1 - self.rng.integers(newest)) % self.size])


class Trainer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.path = options, options.work / "checkpoint.npz"
        self.network, self.frames = Network(), 0
        if self.path.exists():
            self.network, self.frames = checkpoint.load(self.path)
        elif options.start:
            self.network, self.frames = imported(options.start.read_bytes())
        self.average, self.optimiser = copy.deepcopy(self.network), Muon(self.network)
        self.signals = Signals(FRAMES)
        self.loss = Loss(self.signals)
        for owner, name in (
            (self.signals, "features_of"),
            (self.signals, "decode"),
            (self.loss, "spectral_errors"),
            (self.loss, "estoi"),
            (self.loss, "steady_ratio"),
        ):
            setattr(owner, name, torch.compile(getattr(owner, name), dynamic=False))
        self.workers: list[fused.Worker] = []
        if options.fused:
            library = fused.compiled(options.work)
            self.workers = [fused.Worker(library, self.network) for _ in range(CORES)]
            fused.check(library)
        self.threads, self.lock = ThreadPoolExecutor(CORES), threading.Lock()
        self.losses: list[dict[str, Tensor]] = []

    def learn(self, streams: list[Stream], worker: fused.Worker | None) -> None:
        taps = torch.cat([stream.take() for stream in streams])
        features, parts, sums = self.signals.hear(taps, torch.cat([s.sums for s in streams]))
        keep = taps[:, KEEP, CONTEXT + HOP - 1 :: HOP].contiguous()
        state = torch.cat([stream.state for stream in streams])

        def objective(outputs: Tensor) -> Tensor:
            losses = self.loss(taps, outputs, parts)
            self.losses.append({name: value.detach() for name, value in losses.items()})
            return losses["loss"] * len(streams) / STREAMS

        if worker:
            worker.learn(features.contiguous(), keep, state, objective)
        else:
            with torch.autocast(taps.device.type, torch.bfloat16):
                outputs, state = self.network(features, keep, state)
            objective(outputs.float()).backward()
        for stream, *memory in zip(streams, sums.split(1), state.split(1), strict=True):
            stream.sums, stream.state = memory

    def find_gradient(self, streams: list[Stream]) -> None:
        self.network.zero_grad(set_to_none=False)
        if not self.workers:
            self.learn(streams, None)
            return
        waiting, weights = deque(streams), fused.packed(self.network)

        def work(worker: fused.Worker) -> None:
            torch.set_flush_denormal(True)
            worker.begin(weights)
            while True:
                with self.lock:
                    if not waiting:
                        return
                    stream = waiting.pop()
                self.learn([stream], worker)

        # The first call compiles, which two threads must not do at once.
        list(self.threads.map(work, self.workers[: None if self.losses else 1]))
        for worker in self.workers:
            worker.hand_over()

    def step(self, streams: list[Stream], warmth: float) -> None:
        self.find_gradient(streams)
        if torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1).isfinite():
            left = 1 - self.frames / (1e6 * self.options.frames)
            self.optimiser.step(self.options.rate * min(warmth, left / COOLING_SHARE + 0.01))
        with torch.no_grad():
            for mean, values in zip(
                self.average.parameters(), self.network.parameters(), strict=True
            ):
                mean.lerp_(values, AVERAGING)
        self.frames += STREAMS * FRAMES

    def report(self, label: str) -> None:
        means = {
            name: torch.stack([losses[name] for losses in self.losses]).nanmean()
            for name in self.losses[0]
        }
        figures = " ".join(f"{name} {mean:.4f}" for name, mean in means.items())
        print(f"{self.frames / 1e6:6.1f} M frames, {label}: {figures}", flush=True)
        self.losses.clear()

    @torch.no_grad()
    def validate(self, held_out: Scenes) -> None:
        """The first halves of the held-out scenes, with the averaged weights."""
        signals = Signals(4 * FRAMES)
        loss = Loss(signals)
        for scene in held_out.pool:
            taps = torch.tensor(scene[None, :, : 4 * FRAMES * HOP + CONTEXT]).float()
            features, parts, _ = signals.hear(taps, first_sums(1))
            keep, state = taps[:, KEEP, CONTEXT + HOP - 1 :: HOP], Stream(scene).state
            self.losses.append(loss(taps, self.average(features, keep, state)[0], parts))
        self.report("held out")

    def save(self) -> None:
        checkpoint.save(self.path, self.network, self.frames)
        checkpoint.save(self.path.with_name("average.npz"), self.average, self.frames)

    def run(self) -> None:
        scenes = Scenes(self.options, "pool", POOL, self.frames + 1)
        held_out = Scenes(self.options, "held-out", HELD_OUT, 0)
        held_out.make(HELD_OUT, 0)
        held_out.makers.shutdown()
        scenes.make(LIVE, 0)
        # At first the streams are spread over their scenes, or they would all end together.
        live = [Stream(scenes.draw(), at * FRAMES * HOP % LENGTH) for at in range(LIVE)]
        steps, reports, due = 0, 0, time.monotonic() + REPORT_S
        while self.frames < 1e6 * self.options.frames:
            chosen = scenes.rng.choice(LIVE, STREAMS, replace=False)
            for at in chosen:
                # Some keep their memory into the next scene, to learn to run for ever.
                if live[at].ended() and scenes.rng.random() < 0.3:
                    live[at].scene, live[at].at = scenes.draw(), 0
                elif live[at].ended():
                    live[at] = Stream(scenes.draw())
            steps += 1
            self.step([live[at] for at in chosen], min(1, steps / WARM_UP_STEPS))
            if time.monotonic() > due:
                self.save()
                self.report("training")
                if (reports := reports + 1) % 4 == 0:
                    self.validate(held_out)
                due = time.monotonic() + REPORT_S
        self.save()
        self.losses.clear()
        self.validate(held_out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("work", type=Path, help="a folder for the material, the scenes and the checkpoint")
    add("--taps", type=Path, required=True, help="the program made of taps.c")
    add("--frames", type=float, default=100, help="millions in all, with those of --start")
    add("--rate", type=float, default=0.002)
    add("--uses", type=int, default=2, help="of each scene")
    add("--start", type=Path, help="weights to go on from, if the work folder has no checkpoint")
    add("--fused", action=argparse.BooleanOptionalAction, default=not GPU, help="use fused.c")
    for kind in KINDS:
        add(f"--{kind}", type=Path, action="append", default=[], help="a folder of recordings")
    options = parser.parse_args()
    options.extra = {kind: getattr(options, kind) for kind in KINDS}
    Corpus(options.work / "material", options.extra)
    torch.manual_seed(0)
    if GPU:
        torch.set_default_device("cuda")
    else:
        torch.set_num_threads(1 if options.fused else CORES)
    Trainer(options).run()


if __name__ == "__main__":
    main()
