"""Turns a scene into the signals that the enhancer hears, by way of the C engine."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corpus import Corpus
from rooms import LENGTH
from scenes import FRAME, draw_scene

TICK, ROWS = 64, 9
OUTPUT, FEED, TARGET = 0, 5, 6  # rows, as in signals.py, which would bring PyTorch along
LEVEL = np.float32(0.03)

# The input of taps.c.
SCENE_TICK = np.dtype([("sounds", "f4", (6, TICK)), ("lead_s", "f4"), ("keep_every_voice", "f4")])


def make_example(rng: np.random.Generator, corpus: Corpus, taps: Path) -> NDArray[np.float16]:
    scene = draw_scene(rng, corpus)
    mixture, ticks = scene.mixture(), np.zeros(LENGTH // TICK, SCENE_TICK)
    sounds = np.vstack([LEVEL * mixture, LEVEL * (mixture - scene.target()), scene.feed])
    ticks["sounds"] = sounds.reshape(6, -1, TICK).swapaxes(0, 1)
    ticks["lead_s"] = np.repeat(scene.steering_s, FRAME // TICK)
    ticks["keep_every_voice"] = np.repeat(scene.keep_every_voice, FRAME // TICK)
    canceller = rng.choice(["spectral", "sum", "fir"], p=[0.95, 0.03, 0.02])
    delay_ms = rng.uniform(0, 4) if rng.random() < 0.04 and canceller != "fir" else 4.95
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as result:
        ticks.tofile(source)
        source.seek(0)
        subprocess.run([taps, canceller, str(delay_ms)], stdin=source, stdout=result, check=True)
        result.seek(0)
        by_tick = np.fromfile(result, np.float32).reshape(-1, ROWS, TICK)
    rows = by_tick.swapaxes(0, 1).reshape(ROWS, LENGTH)
    # The level that the loss goes by: the talker's or, without one, some way under the noise's.
    level = np.sqrt(np.mean(rows[TARGET] ** 2) + 0.05 * np.mean(rows[OUTPUT] ** 2)) + 1e-9
    rows[[*range(FEED), TARGET]] /= level
    if not np.abs(rows).max() < np.finfo(np.float16).max:
        return make_example(rng, corpus, taps)
    return rows.astype(np.float16)


def write_examples(
    path: Path, first: int, count: int, seed: int, taps: Path, extra: dict[str, list[Path]]
) -> None:
    """Into the pool at `path`, from its place `first` on."""
    corpus = Corpus(path.parent / "material", extra, held_out=path.name == "held-out")
    rng = np.random.default_rng(seed)
    pool = np.memmap(path, np.float16, "r+").reshape(-1, ROWS, LENGTH)
    for place in range(first, first + count):
        pool[place] = make_example(rng, corpus, taps)
