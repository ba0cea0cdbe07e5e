"""What the scoring scripts share: measured rooms, sounds to play in them, and the command."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy import signal

Sound = NDArray[np.float64]  # frames, or frames by microphones

RATE = 48000
SPEECH_DIR = Path(os.environ.get("GJBEAM_SPEECH_DIR", "/usr/share/pocketsphinx/test/data"))
SOUND_M_PER_S = 343
HEAD_SPACING_M = 0.22  # the way round a head, as a distance in the open
LEAST_SIDE_DEG = 40
RESPONSE_NAME = re.compile(r"(.+_(?:([\d.]+)cm|head|array))_([\d.]+)m_(-?\d+)\.wav")


@dataclass
class Room:
    name: str
    places_m: Sound  # X, Y and Z of each microphone
    front: Sound  # the responses from the talker's place
    side: Sound  # and from the interferer's


def parse_arguments(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[Room]]:
    parser.add_argument("command", help="such as 'gjbeam process --keep-delay {in} {out}'")
    parser.add_argument(
        "responses",
        type=Path,
        help="a folder of two-channel impulse responses, named as office_6cm_0.5m_-47.wav or "
        "hall_head_1.5m_0.wav: the room, the spacing, the distance and the angle. "
        "Those named as lab_array_2m_0.wav have a channel for each X,Y,Z/X,Y,Z/... in cm "
        "that lab_array.txt holds",
    )
    arguments = parser.parse_args()
    if "{in}" not in arguments.command or "{out}" not in arguments.command:
        parser.error("the command must hold {in} and {out}")
    rooms = find_rooms(arguments.responses)
    if not rooms:
        parser.error(
            f"{arguments.responses} has no room with echoes and with responses "
            f"from 0 and from {LEAST_SIDE_DEG} degrees or more"
        )
    return arguments, rooms


def load(path: Path) -> Sound:
    samples, rate = soundfile.read(path)
    return np.asarray(signal.resample_poly(samples - samples.mean(0), RATE, rate, axis=0))


def find_places(folder: Path, name: re.Match[str]) -> Sound:
    if name[1].endswith("_array"):
        places = (folder / f"{name[1]}.txt").read_text().split("/")
        return np.array([[*map(float, place.split(",")), 0][:3] for place in places]) / 100
    return np.array([[0, 0, 0], [0, float(name[2]) / 100 if name[2] else HEAD_SPACING_M, 0]])


def find_rooms(folder: Path) -> list[Room]:
    """The talker stands nearest in front, and the interferer nearest to 60 degrees."""
    found = [
        m for path in sorted(folder.glob("*.wav")) if (m := RESPONSE_NAME.fullmatch(path.name))
    ]
    rooms = []
    for name in sorted({m[1] for m in found if "anechoic" not in m[1].lower()}):
        fronts = [m for m in found if m[1] == name and int(m[4]) == 0]
        sides = [m for m in found if m[1] == name and abs(int(m[4])) >= LEAST_SIDE_DEG]
        if fronts and sides:
            front = min(fronts, key=lambda m: float(m[3]))
            side = min(sides, key=lambda m: abs(abs(int(m[4])) - 60))
            places_m = find_places(folder, front)
            rooms.append(Room(name, places_m, load(folder / front[0]), load(folder / side[0])))
    return rooms


def play(sound: Sound, response: Sound, n_frames: int) -> Sound:
    """The sound, repeated as needed, at the microphones and with a deviation of 1."""
    heard = signal.oaconvolve(np.resize(sound, n_frames)[:, None], response, axes=0)[:n_frames]
    return np.asarray(heard / heard.std())


def other_voice() -> Sound:
    return np.concatenate([load(path) for path in sorted((SPEECH_DIR / "cards").glob("*.wav"))])


def steady_noise(room: Room, n_frames: int) -> Sound:
    """From the side, falling by 6 dB an octave above 500 Hz."""
    white = np.random.default_rng(1).normal(size=n_frames)
    return play(signal.lfilter(*signal.butter(1, 500, fs=RATE), white), room.side, n_frames)


def cafe(room: Room, n_frames: int) -> Sound:
    """Babble of 16 voices in the room's echoes, with the coherence of sound from all round."""
    random = np.random.default_rng(2)
    voice = other_voice()

    def crowd() -> Sound:
        speeds = random.integers(80, 140, 8)
        voices = (signal.resample_poly(voice, 100, speed) for speed in speeds)
        mixed = np.sum(
            [np.resize(np.roll(v, random.integers(len(v))), n_frames) for v in voices], 0
        )
        return play(mixed, room.side, n_frames)[:, 0]

    crowds = np.fft.rfft([crowd() for _ in room.places_m])
    apart_m = np.linalg.norm(room.places_m[:, None] - room.places_m, axis=2)
    hz = np.fft.rfftfreq(n_frames, 1 / RATE)[:, None, None]
    coherence = np.sinc(2 * hz * apart_m / SOUND_M_PER_S) + 1e-9 * np.eye(len(apart_m))
    heard = np.fft.irfft(np.einsum("fij,jf->if", np.linalg.cholesky(coherence), crowds), n_frames).T
    return np.asarray(heard / heard.std())


def run(command: str, microphones: Sound) -> Sound:
    """The command's output, for a float WAV. The microphones add their own faint noise."""
    hiss = np.random.default_rng(3).normal(0, 3e-4, microphones.shape)
    with tempfile.TemporaryDirectory() as folder:
        paths = {"{in}": f"{folder}/in.wav", "{out}": f"{folder}/out.wav"}
        soundfile.write(paths["{in}"], microphones + hiss, RATE, subtype="FLOAT")
        for field, path in paths.items():
            command = command.replace(field, shlex.quote(path))
        done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{command} failed: {done.stderr}")
        output = load(Path(paths["{out}"]))
    return output if output.ndim == 1 else output.mean(1)
