"""DNSMOS and PESQ of `gjbeam process`, on scenes from the recordings that training holds out.

It needs onnxruntime, pesq, and the model of DNSMOS P.835 (Reddy, Gopal and Cutler, 2022).
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
from pesq import PesqError, pesq

from corpus import RATE, Corpus, Samples
from scenes import Scene, draw_scene

DNSMOS_SAMPLES = 144160
OVERALL_FIT = -0.06766283, 1.11546468, 0.04602535  # its authors', from the model's third output
LEVEL = 0.03


def draw_plain_scene(rng: np.random.Generator, corpus: Corpus) -> Scene:
    """One talker who is heard for a third of the time or more, and no loudspeakers."""
    while True:
        scene = draw_scene(rng, corpus, echo_share=0)
        if len(scene.voices) == 1 and scene.voices[0].speaks().mean() > 1 / 3:
            return scene


def cleaned(command: list[str], mixture: Samples) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(f"{folder}/in.wav", mixture.T, RATE, "FLOAT")
        subprocess.run(
            [*command, f"{folder}/in.wav", f"{folder}/out.wav"], check=True, capture_output=True
        )
        return soundfile.read(f"{folder}/out.wav", dtype="float32")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that train.py worked in")
    parser.add_argument("dnsmos", type=Path, help="the model, as ONNX")
    parser.add_argument("commands", nargs="+", help="such as 'gjbeam process --keep-delay'")
    parser.add_argument("--scenes", type=int, default=200)
    options = parser.parse_args()
    threads = onnxruntime.SessionOptions()
    threads.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(options.dnsmos, threads)

    def scores(target: Samples, heard: Samples) -> tuple[float, float]:
        opinion = model.run(None, {"input_1": heard[None, :DNSMOS_SAMPLES]})[0][0, 2]
        quality = pesq(RATE, target, heard, "wb", PesqError.RETURN_VALUES)
        return float(np.polyval(OVERALL_FIT, opinion)), quality if quality > 0 else np.nan

    corpus, rng = Corpus(options.work / "material", {}, held_out=True), np.random.default_rng(0)
    rows = []
    for _ in range(options.scenes):
        scene = draw_plain_scene(rng, corpus)
        mixture, target = LEVEL * scene.mixture(), LEVEL * scene.target()[0]
        results = [cleaned(command.split(), mixture) for command in options.commands]
        rows.append([scores(target, heard) for heard in (mixture[0], *results)])
    for name, means in zip(["input", *options.commands], np.nanmean(rows, 0), strict=True):
        print(f"DNSMOS {means[0]:.2f}  PESQ {means[1]:.2f}  {name}")


if __name__ == "__main__":
    main()
