"""Cleans a 16-bit stereo WAV file through ctypes, and keeps it in step.

python3 clean.py noisy.wav clean.wav [NAME=VALUE]...
"""

import sys
import wave
from array import array
from ctypes import CDLL, c_char_p, c_double, c_size_t, c_void_p

lib = CDLL("libgjbeam.so.0")
lib.gjbeam_create.argtypes, lib.gjbeam_create.restype = [c_double], c_void_p
lib.gjbeam_set.argtypes = [c_void_p, c_char_p, c_char_p]
lib.gjbeam_error.argtypes, lib.gjbeam_error.restype = [c_void_p], c_char_p
lib.gjbeam_delay.argtypes, lib.gjbeam_delay.restype = [c_void_p], c_size_t
lib.gjbeam_process.argtypes = [c_void_p, c_void_p, c_void_p, c_void_p, c_size_t]
lib.gjbeam_destroy.argtypes = [c_void_p]

FULL_SCALE = 32768


def clean(stereo: "array[int]", rate: int, assignments: list[str]) -> "array[int]":
    beam = lib.gjbeam_create(rate)
    if not beam:
        sys.exit(lib.gjbeam_error(None).decode())
    try:
        for assignment in assignments:
            name, _, value = assignment.encode().partition(b"=")
            if lib.gjbeam_set(beam, name, value) != 0:
                sys.exit(lib.gjbeam_error(beam).decode())
        # Silence after the end pushes out what the delay holds back.
        delay = lib.gjbeam_delay(beam)
        padded = array("f", (x / FULL_SCALE for x in [*stereo, *[0, 0] * delay]))
        left, right = padded[0::2], padded[1::2]
        in_1, in_2 = left.buffer_info()[0], right.buffer_info()[0]
        lib.gjbeam_process(beam, in_1, in_2, in_1, len(left))
        return array("h", (round(x * FULL_SCALE) for x in left[delay:]))
    finally:
        lib.gjbeam_destroy(beam)


def main(source: str, target: str, assignments: list[str]) -> None:
    with wave.open(source) as noisy:
        if (noisy.getnchannels(), noisy.getsampwidth()) != (2, 2):
            sys.exit(f"{source} is not 16-bit stereo")
        rate = noisy.getframerate()
        stereo = array("h", noisy.readframes(noisy.getnframes()))
    voice = clean(stereo, rate, assignments)
    with wave.open(target, "wb") as out:
        out.setparams((1, 2, rate, len(voice), "NONE", ""))
        out.writeframes(voice.tobytes())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
