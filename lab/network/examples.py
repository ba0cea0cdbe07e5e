"""Turns a scene into the network's inputs and targets, by way of the C engine."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, special

from corpus import RATE, Samples
from model import BAND_FEATURES, BANDS, FRAME_FEATURES, HINDSIGHT
from rooms import delayed
from scenes import FRAME, FRAMES, Scene, Voice

VOICES = 3
LEVEL = np.float32(0.03)

# The two structs of extract.c.
SCENE_FRAME = np.dtype(
    [
        ("mixture", "f4", (2, FRAME)),
        ("unwanted", "f4", (2, FRAME)),
        ("feed", "f4", (2, FRAME)),
        ("voices", "f4", (VOICES, FRAME)),
        ("lead_s", "f4"),
        ("keep_every_voice", "f4"),
    ]
)
TRAINING_FRAME = np.dtype(
    [
        ("bands", "f4", (BAND_FEATURES, BANDS)),
        ("frame", "f4", FRAME_FEATURES),
        ("output", "f4", BANDS),
        ("unwanted", "f4", BANDS),
        ("wanted", "f4", BANDS),
        ("sum", "f4", BANDS),
        ("voices", "f4", (VOICES, BANDS)),
        ("lead_s", "f4"),
    ]
)

# One frame in bytes. The levels and shares are those of HINDSIGHT frames ago.
EXAMPLE = np.dtype(
    [
        ("bands", "i1", (BAND_FEATURES, BANDS)),
        ("frame", "i1", FRAME_FEATURES),
        ("levels", "i1", (2, BANDS)),  # the canceller's output, and the target
        ("shares", "u1", (3, BANDS)),
        ("active", "u1", 3),
    ]
)
FEATURE_STEPS = 31.75  # to a unit
LEVEL_STEPS = 1.6  # to a decibel

STEERED_S = 55e-6  # a voice this near the steering counts as steered to


def steered_sum(voice: Voice) -> Samples:
    """Its early sound, as the sum of the microphones hears it when steered there."""
    half = np.repeat(voice.lead_s, FRAME) * RATE / 2
    return np.mean([delayed(voice.early[0], -half), delayed(voice.early[1], half)], 0)


def run_engine(scene: Scene, extract: list[str]) -> NDArray[np.void]:
    def framed(samples: np.ndarray) -> np.ndarray:
        return samples.reshape(len(samples), FRAMES, FRAME).swapaxes(0, 1)

    frames = np.zeros(FRAMES, SCENE_FRAME)
    mixture, unwanted = scene.mixture(), scene.unwanted()
    frames["mixture"], frames["unwanted"] = framed(LEVEL * mixture), framed(LEVEL * unwanted)
    frames["feed"] = framed(scene.feed)
    frames["voices"][:, : len(scene.voices)] = framed(
        LEVEL * np.array([steered_sum(voice) for voice in scene.voices])
    )
    frames["lead_s"], frames["keep_every_voice"] = scene.steering_s, scene.keep_every_voice
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as result:
        frames.tofile(source)
        source.seek(0)
        subprocess.run(extract, stdin=source, stdout=result, check=True)
        result.seek(0)
        return np.fromfile(result, TRAINING_FRAME)


def activity(powers: np.ndarray) -> np.ndarray:
    """By frame and voice: whether it is within 20 dB or so of its own mean."""
    loudness = np.sqrt(powers).sum(2) ** 2 + 1e-20
    return np.asarray(special.expit((np.log10(loudness / (loudness.mean(0) + 1e-12)) + 1.8) * 4))


def make_example(
    scene: Scene, engine: Path, weights: Path, rng: np.random.Generator
) -> NDArray[np.void]:
    canceller = rng.choice(["spectral", "sum", "fir"], p=[0.93, 0.04, 0.03])
    delay_ms = rng.uniform(1, 4) if rng.random() < 0.04 and canceller != "fir" else 4.95
    frames = run_engine(scene, [str(engine), str(weights), canceller, str(delay_ms)])
    voices = frames["voices"][:, : len(scene.voices)]
    offsets_s = np.array([voice.lead_s for voice in scene.voices]).T - frames["lead_s"][:, None]
    steered = np.exp(-np.minimum((offsets_s / STEERED_S) ** 4, 30)).astype(np.float32)
    kept = np.c_[np.ones(FRAMES), np.tile(scene.keep_every_voice[:, None], len(scene.voices) - 1)]
    target = (voices * kept[..., None].astype(np.float32)).sum(1)

    # Partly whitened, so that the treble counts about as much as it does for intelligibility.
    usual = ndimage.gaussian_filter1d((target + 0.03 * frames["output"]).mean(0), 3) + 1e-14
    usual = usual**0.6 * usual.mean() ** 0.4
    levels_db = 10 * np.log10(np.stack([frames["output"], target], 1) / usual + 1e-10)

    in_sum = voices / (np.maximum(frames["sum"], voices.sum(1))[:, None] + 1e-20)
    shares = [
        frames["wanted"] / (frames["wanted"] + frames["unwanted"] + 1e-20),
        (in_sum * steered[..., None]).sum(1),
        (in_sum * (1 - steered[..., None])).sum(1),
    ]
    sounding = activity(voices)
    audible = sounding * np.minimum(1, in_sum.mean(2) / 0.12)
    active = np.c_[
        (sounding * kept).max(1), (audible * steered).max(1), (audible * (1 - steered)).max(1)
    ]

    example = np.zeros(FRAMES, EXAMPLE)
    for name in "bands", "frame":
        example[name] = np.rint(np.clip(frames[name], -4, 4) * FEATURE_STEPS)
    example["levels"] = np.rint(np.clip(levels_db * LEVEL_STEPS, -127, 127))
    example["shares"] = np.rint(255 * np.stack(shares, 1))
    example["active"][: 1 - HINDSIGHT] = np.rint(255 * active[HINDSIGHT - 1 :])
    return example
