"""The installed Python module. Runs in a folder with in.f32, and with the file tool's kept.f32."""

import threading
import unittest

import gjbeam
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

RATE = 48000
PAIR = np.fromfile("in.f32", np.float32).reshape(-1, 2)


def level_db(samples: np.ndarray) -> float:
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)) + 1e-20)


class Module(unittest.TestCase):
    def test_a_stream_gives_what_the_file_tool_does(self) -> None:
        with gjbeam.Beam(RATE, taps=64, filter="fir", gain_db=np.float32(-3), freeze=False) as beam:
            voice = np.concatenate([beam.process(block) for block in np.array_split(PAIR, 7)])
        assert_allclose(voice, np.fromfile("kept.f32", np.float32), atol=1e-4)

    def test_every_layout_and_type_gives_the_same(self) -> None:
        pair = PAIR[: RATE // 2]
        expected = gjbeam.Beam(RATE).process(pair)
        for form in (
            pair.astype(">f8"),
            np.asfortranarray(pair),
            np.repeat(pair, 2, axis=0)[::2],
            (pair * 2**15).astype(np.int16),
            (pair * 2**31).astype(np.int32),
            pair.tolist(),
        ):
            assert_array_equal(gjbeam.Beam(RATE).process(form), expected)

    def test_a_recording_comes_out_whole_and_in_step(self) -> None:
        single = PAIR[:, 0].copy()
        voice = gjbeam.clean(single, RATE, delay_ms=20)
        self.assertEqual((voice.shape, voice.dtype), (single.shape, np.float32))
        assert_array_equal(single, PAIR[:, 0])
        lags = range(-20, 21)
        self.assertLessEqual(abs(max(lags, key=lambda lag: np.roll(voice, lag) @ single)), 1)
        self.assertEqual(gjbeam.clean(np.zeros((0, 2)), RATE).shape, (0,))

    def test_the_loudspeakers_are_removed_from_the_first_frames(self) -> None:
        far = np.random.default_rng(1).normal(0, 0.05, 3 * 16000)
        heard = np.roll(far, 300)
        left = [gjbeam.clean(heard, 16000, speakers=feed, wanted="any") for feed in (None, far)]
        self.assertGreater(level_db(left[0][1000:8000]) - level_db(left[1][1000:8000]), 10)

    def test_parameters_meters_and_calibration(self) -> None:
        with gjbeam.Beam(RATE, preset="calls") as beam:
            self.assertEqual(beam.delay, 960)
            beam.set("memory_ms", "2 min")
            self.assertEqual(beam.get("memory_ms"), "120000")
            self.assertIsNone(beam.meters()["talker_deg"])
            surest = 0.0
            for block in np.array_split(PAIR, 40):
                beam.process(block)
                surest = max(surest, beam.meters()["talker"])
            self.assertGreater(surest, 0.5)
            saved = beam.calibration()
        self.assertNotEqual(saved, gjbeam.Beam(RATE).calibration())
        gjbeam.Beam(16000, calibration=saved).reset()
        self.assertIn("calls", gjbeam.presets())

    def test_a_devices_other_channels_are_no_microphones(self) -> None:
        ring = np.column_stack([PAIR, PAIR[:, ::-1] / 2])[:RATE]
        hiss = np.random.default_rng(2).normal(0, 0.3, (RATE, 1))
        voices = [
            gjbeam.Beam(RATE, array="respeaker-usb", steer_deg=120).process(samples)
            for samples in (ring, np.hstack([hiss, ring, hiss]))
        ]
        self.assertTrue(voices[0].any())
        assert_array_equal(*voices)
        with self.assertRaisesRegex(ValueError, "4"):
            gjbeam.clean(PAIR, RATE, array="ring:4:6")
        with self.assertRaisesRegex(ValueError, "without an array"):
            gjbeam.clean(ring, RATE)

    def test_bad_input_is_refused_with_the_cause(self) -> None:
        beam = gjbeam.Beam(RATE)
        for error, cause, call in (
            (ValueError, "8000 to 192000", lambda: gjbeam.Beam(100)),
            (ValueError, "did you mean 'width_deg'", lambda: gjbeam.Beam(RATE, widht_deg=9)),
            (ValueError, "unknown preset", lambda: gjbeam.Beam(RATE, preset="none")),
            (ValueError, "mu must be from", lambda: beam.set("mu", 99)),
            (ValueError, "NUL", lambda: beam.set("mu", "1\0 or so")),
            (ValueError, "transpose", lambda: beam.process(PAIR.T)),
            (ValueError, "have 5 frames", lambda: beam.process(PAIR, np.zeros(5))),
            (TypeError, "not int64", lambda: beam.process(np.zeros(5, np.int64))),
        ):
            with self.assertRaisesRegex(error, cause):
                call()

    def test_closing_waits_for_the_audio(self) -> None:
        beam = gjbeam.Beam(RATE)
        closer = threading.Timer(0.01, beam.close)
        closer.start()
        with self.assertRaisesRegex(ValueError, "closed"):
            for _ in range(1000):
                beam.process(PAIR)
        closer.join()


if __name__ == "__main__":
    unittest.main()
