#!/usr/bin/python3
"""Prints how many words pocketsphinx gets wrong after a command has cleaned a recording.

Needs the packages pocketsphinx, pocketsphinx-en-us and pocketsphinx-testdata. See docs/rooms.md.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
from measured_rooms import (
    RATE,
    SPEECH_DIR,
    Room,
    Sound,
    cafe,
    load,
    other_voice,
    parse_arguments,
    play,
    run,
    steady_noise,
)
from scipy import signal

MODEL = Path("/usr/share/pocketsphinx/model/en-us")
MODEL_RATE = 16000
TALKER_LEVEL = 0.03
INTERFERER_DB = -5
PAUSE_S = 0.3

INTERFERERS: dict[str, Callable[[Room, int], Sound]] = {
    "The talker alone": lambda _, n_frames: np.zeros((n_frames, 2)),
    "With a rival talker": lambda room, n_frames: play(other_voice(), room.side, n_frames),
    "With noise": steady_noise,
    "In a café": cafe,
}


def read_book() -> tuple[list[Sound], list[list[str]]]:
    """Each sentence's sound, with a pause after it, and its words."""
    folder = SPEECH_DIR / "librivox"
    lines = re.findall(r"<s> (.*) </s> \((.*)\)", (folder / "transcription").read_text())
    pause = (0, round(PAUSE_S * RATE))
    sounds = [np.pad(load(folder / f"{name}.wav"), pause) for _, name in lines]
    return sounds, [words.split() for words, _ in lines]


def recognise(sentences: list[Sound]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for i, sentence in enumerate(sentences):
            sound = signal.resample_poly(sentence, MODEL_RATE, RATE)
            soundfile.write(
                folder / f"{i}.wav", 0.5 * sound / (np.abs(sound).max() or 1), MODEL_RATE
            )
        (folder / "list").write_text("".join(f"{i}\n" for i in range(len(sentences))))
        options = {
            "-hmm": MODEL / "en-us",
            "-lm": MODEL / "en-us.lm.bin",
            "-dict": MODEL / "cmudict-en-us.dict",
            "-adcin": "yes",
            "-adchdr": 44,
            "-cepdir": folder,
            "-cepext": ".wav",
            "-ctl": folder / "list",
            "-hyp": folder / "heard",
        }
        arguments = [str(word) for option in options.items() for word in option]
        subprocess.run(["pocketsphinx_batch", *arguments], capture_output=True, check=True)
        heard = (folder / "heard").read_text().splitlines()
    return [line.rpartition("(")[0].split() for line in heard]


def count_errors(said: list[str], heard: list[str]) -> int:
    """The fewest words to replace, leave out or put in."""
    row = list(range(len(heard) + 1))
    for i, word in enumerate(said, 1):
        above, row = row, [i]
        for j, guess in enumerate(heard):
            row.append(min(above[j] + (word != guess), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def share_wrong(sentences: list[Sound], words: list[list[str]]) -> float:
    pairs = zip(words, recognise(sentences), strict=True)
    return sum(count_errors(said, heard) for said, heard in pairs) / sum(map(len, words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--average",
        action="store_true",
        help="also score the microphones' plain average, which takes longer than all the rest",
    )
    arguments, rooms = parse_arguments(parser)
    sounds, words = read_book()
    print(f"With no room: {share_wrong(sounds, words):.0%} of {sum(map(len, words))} words wrong")
    # The last sentence comes first too, as a lead-in that is not scored.
    reading = np.concatenate([sounds[-1], *sounds])
    starts = np.cumsum([len(sound) for sound in (sounds[-1], *sounds[:-1])])
    print(
        f"{'Words wrong':22}{'command':>9}{'average' if arguments.average else '':>9}", flush=True
    )
    for name, make in INTERFERERS.items():
        before: list[Sound] = []
        after: list[Sound] = []
        for room in rooms:
            interferer = 10 ** (INTERFERER_DB / 20) * make(room, len(reading))
            microphones = TALKER_LEVEL * (play(reading, room.front, len(reading)) + interferer)
            before += np.split(microphones.mean(1), starts)[1:]
            after += np.split(run(arguments.command, microphones), starts)[1:]
        columns = (after, before) if arguments.average else (after,)
        shares = (share_wrong(sentences, words * len(rooms)) for sentences in columns)
        print(f"{name:22}" + "".join(f"{share:9.0%}" for share in shares), flush=True)


if __name__ == "__main__":
    main()
