"""Feeds and their echo, with all that real devices do to keep the echo from being linear."""

import numpy as np
from scipy import fft, signal

import noises
from corpus import RATE, Corpus, Samples
from rooms import (
    LENGTH,
    Room,
    colouring,
    decibels,
    delayed,
    from_blocks,
    log_uniform,
    through,
    to_blocks,
)
from voices import LONG_HZ, draw_voice, swell, turns, unit


def draw_feed(rng: np.random.Generator, corpus: Corpus) -> Samples:
    if rng.random() < 0.8:
        far = draw_voice(rng, corpus, odd_share=0.05)[0]
        far = far * turns(rng, far, 5, 1, rng.random() < 0.7) if rng.random() < 0.5 else far
        if rng.random() < 0.5:
            far = far + noises.steady(rng, corpus) * np.float32(decibels(-rng.uniform(15, 50)))
        feed = np.array([far, far])
    else:
        tune = noises.music(rng, corpus)
        feed = np.array([tune, tune + np.float32(rng.uniform(0, 0.8)) * np.roll(tune, LENGTH // 3)])
    return np.asarray(feed * np.float32(rng.uniform(0.2, 0.9) / (np.abs(feed).max() + 1e-9)))


def gain_control(rng: np.random.Generator, samples: Samples, exponent: float) -> Samples:
    """The gains of a compressor, or with a positive exponent of an expander."""
    envelope = signal.lfilter([1], [1, -np.exp(-1 / log_uniform(rng, 30, 3000))], np.abs(samples))
    return np.asarray((envelope / (envelope.mean() + 1e-9) + 0.3) ** exponent, np.float32)


def played(rng: np.random.Generator, channel: Samples, drive: np.float32) -> Samples:
    sound = np.tanh(drive * (channel + np.float32(rng.uniform(0, 0.05)) * drive * channel**2))
    if rng.random() < 0.4:
        sound = sound * gain_control(rng, sound, -rng.uniform(0.2, 0.9))
    corner_hz = log_uniform(rng, 150, 600) if rng.random() < 0.6 else 30
    response = (LONG_HZ / np.hypot(LONG_HZ, corner_hz)) ** 3 * colouring(rng, LONG_HZ, 4, 20)
    return np.asarray(fft.irfft(fft.rfft(sound) * response), np.float32)


def draw_echo(rng: np.random.Generator, room: Room, feed: Samples) -> Samples:
    """At unit level."""
    drive = np.float32(log_uniform(rng, 1, 10) if rng.random() < 0.55 else 0.05)
    late = int(RATE * log_uniform(rng, 0.005, 0.25)) + np.zeros(LENGTH)
    late += rng.uniform(-200e-6, 200e-6) * (rng.random() < 0.4) * np.arange(LENGTH)
    if rng.random() < 0.15:  # a buffer is lost
        late[rng.integers(LENGTH) :] += log_uniform(rng, 2, 600)
    if rng.random() < 0.4:  # a path that never keeps still
        late += log_uniform(rng, 0.2, 8) * np.log(swell(rng, 8, log_uniform(rng, 0.05, 1)))
    echo = np.zeros((2, LENGTH), np.float32)
    for channel in feed[: rng.integers(1, 3)]:
        blocks, heard = to_blocks(delayed(played(rng, channel, drive), late)), 0 * echo
        for start in [0, rng.integers(LENGTH)][: 1 + (rng.random() < 0.15)]:  # it may be moved
            response = room.response(rng, rng.uniform(-45, 45), rng.uniform(-3, 15))
            heard[:, start:] = from_blocks(through(blocks, response))[:, start:]
        echo += heard
    if rng.random() < 0.55:  # a gain control after the microphones
        echo *= swell(rng, rng.uniform(1, 6), log_uniform(rng, 0.05, 0.5))
    if rng.random() < 0.3:
        echo *= gain_control(rng, echo[0], rng.uniform(-0.6, 0.6))
    return unit(echo)
