#!/usr/bin/python3
"""Prints how many words pocketsphinx gets wrong after a command has cleaned a recording.

Needs the packages pocketsphinx, pocketsphinx-en-us and pocketsphinx-testdata. See docs/rooms.md.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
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
PAUSE_S = 0.3


@dataclass
class Scene:
    title: str
    interferer: Callable[[Room, int], Sound]
    interferer_db: float = -5
    is_talker_aside: bool = False

    def record(self, reading: Sound, room: Room) -> Sound:
        talker = play(reading, room.side if self.is_talker_aside else room.front, len(reading))
        gain = 10 ** (self.interferer_db / 20)
        return np.asarray(TALKER_LEVEL * (talker + gain * self.interferer(room, len(reading))))


SCENES = {
    "alone": Scene("The talker alone", lambda _, n_frames: np.zeros((n_frames, 1))),
    "rival": Scene(
        "With a rival talker", lambda room, n_frames: play(other_voice(), room.side, n_frames)
    ),
    "noise": Scene("With noise", steady_noise),
    "cafe": Scene("In a café", cafe),
    "aside": Scene(
        "Aside, with a television ahead",
        lambda room, n_frames: play(other_voice(), room.front, n_frames),
        interferer_db=-15,
        is_talker_aside=True,
    ),
}


def run_array(command: str, room: Room, microphones: Sound) -> Sound:
    places = "/".join(",".join(f"{100 * m:g}" for m in place) for place in room.places_m)
    return run(command.replace("{in}", f"--array={places} {{in}}"), microphones)


# What is recognised, from the command, the room and the microphones.
COLUMNS: dict[str, Callable[[str, Room, Sound], Sound]] = {
    "raw": lambda _, __, microphones: microphones[:, 0],
    "average": lambda _, __, microphones: microphones.mean(1),
    "single": lambda command, _, microphones: run(command, microphones[:, 0]),
    "pair": lambda command, _, microphones: run(command, microphones[:, :2]),
    "array": run_array,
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
    for name, text in (
        ("raw", "the first microphone as it is, which takes long in noise"),
        ("average", "the microphones' plain average, which takes as long"),
        ("single", "the command on the first microphone alone"),
        ("array", "the command on all microphones, with --array before {in}"),
    ):
        parser.add_argument(f"--{name}", action="store_true", help=f"also score {text}")
    parser.add_argument(
        "--scene", action="append", choices=SCENES, help="only this one; may be repeated"
    )
    arguments, rooms = parse_arguments(parser)
    sounds, words = read_book()
    print(f"With no room: {share_wrong(sounds, words):.0%} of {sum(map(len, words))} words wrong")
    # The last sentence comes first too, as a lead-in that is not scored.
    reading = np.concatenate([sounds[-1], *sounds])
    starts = np.cumsum([len(sound) for sound in (sounds[-1], *sounds[:-1])])
    columns = [name for name in COLUMNS if name == "pair" or getattr(arguments, name)]
    print(f"{'Words wrong':32}" + "".join(f"{name:>9}" for name in columns), flush=True)
    for scene in (SCENES[name] for name in arguments.scene or SCENES):
        recordings = [(room, scene.record(reading, room)) for room in rooms]
        print(f"{scene.title:32}", end="", flush=True)
        for name in columns:
            results = (COLUMNS[name](arguments.command, *recording) for recording in recordings)
            sentences = [part for result in results for part in np.split(result, starts)[1:]]
            print(f"{share_wrong(sentences, words * len(rooms)):9.0%}", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
