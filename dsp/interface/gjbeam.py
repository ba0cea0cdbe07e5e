"""One to eight microphones in, one clean voice out: libgjbeam for NumPy arrays.

    voice = gjbeam.clean(samples, 48000, width_deg=90)      # a whole recording

    with gjbeam.Beam(48000, preset="calls") as beam:        # a stream
        voice = beam.process(block)

Samples have the shape (frames,) or (frames, channels); more than two channels need `array`, such
as "ring:4:6.5". Floats have full scale at 1, and 16- and 32-bit integers at their limits.
What comes back is float32, of the shape (frames,).
The parameters are those of parameters.md. A wrong name or value raises ValueError.
"""

import ctypes
import itertools
import math
import threading
import weakref
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["Beam", "clean", "presets"]

_Floats = NDArray[np.float32]
_Value = str | float

_MOST_CHANNELS = 16  # of a device: its microphones, and what else it sends
_REHEARSAL_S = 20
_REST_S = 0.2  # for the filters to let go of the rehearsal's last sound

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "create_array": (c_void_p, c_double, c_char_p),
    "microphones": (c_size_t, c_void_p),
    "first_channel": (c_int, c_void_p, c_int),
    "destroy": (None, c_void_p),
    "error": (c_char_p, c_void_p),
    "process_array": (None, *[c_void_p] * 4, c_size_t),
    "delay": (c_size_t, c_void_p),
    "reset": (None, c_void_p),
    "set": (c_int, c_void_p, c_char_p, c_char_p),
    "get": (c_char_p, c_void_p, c_char_p),
    "load_preset": (c_int, c_void_p, c_char_p),
    "preset_name": (c_char_p, c_size_t),
    "preset_summary": (c_char_p, c_size_t),
    "meter": (c_int, c_void_p, c_char_p, POINTER(c_double)),
    "meter_name": (c_char_p, c_size_t),
    "save_calibration": (c_char_p, c_void_p),
    "load_calibration": (c_int, c_void_p, c_char_p),
}


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL("libgjbeam.so.0")
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, f"gjbeam_{name}")
        function.restype, function.argtypes = result, arguments
    return library


_lib = _load()
__version__: str = _lib.gjbeam_version().decode()


def _listed(function: Any) -> list[str]:  # noqa: ANN401
    return [text.decode() for text in itertools.takewhile(bool, map(function, itertools.count()))]


def _encode(value: _Value) -> bytes:
    if "\0" in (text := str(value)):
        raise ValueError(f"{text!r} holds a NUL")
    return text.encode()


def _channels(samples: ArrayLike, what: str, most: int) -> list[_Floats]:
    array = np.asarray(samples)
    if array.ndim == 1:
        array = array[:, np.newaxis]
    if array.ndim != 2 or not 1 <= array.shape[1] <= most:
        hint = "; transpose it" if array.ndim == 2 and array.shape[0] <= most else ""
        raise ValueError(
            f"{what} must have the shape (frames,) or (frames, channels), with up to {most} "
            f"channels, not {array.shape}{hint}"
        )
    if array.dtype.kind == "i" and array.itemsize in (2, 4):
        array = array.astype(np.float32) / np.float32(2 ** (8 * array.itemsize - 1))
    elif array.dtype.kind != "f":
        raise TypeError(f"{what} must be floats, int16 or int32, not {array.dtype}")
    return [np.require(channel, np.float32, ["C", "A"]) for channel in array.T]


def _addresses(channels: list[_Floats], count: int) -> "ctypes.Array[c_void_p]":
    """Those past the last channel are NULL."""
    return (c_void_p * count)(*(channel.ctypes.data for channel in channels))


def presets() -> dict[str, str]:
    """The built-in presets, and what each is for."""
    names, summaries = _listed(_lib.gjbeam_preset_name), _listed(_lib.gjbeam_preset_summary)
    return dict(zip(names, summaries, strict=True))


class Beam:
    """The engine, for a stream. Any thread may use it; processing lets other threads run."""

    def __init__(
        self,
        rate: float,
        /,
        *,
        array: str | None = None,
        preset: str | None = None,
        calibration: str | None = None,
        **parameters: _Value,
    ) -> None:
        self._handle = _lib.gjbeam_create_array(rate, None if array is None else _encode(array))
        if not self._handle:
            raise ValueError(_lib.gjbeam_error(None).decode(errors="replace"))
        self._has_array = array is not None
        self._n_microphones: int = _lib.gjbeam_microphones(self._handle)
        self._destroy = weakref.finalize(self, _lib.gjbeam_destroy, self._handle)
        # A daemon thread may still be processing when the program exits.
        self._destroy.atexit = False  # type: ignore[misc, unused-ignore]
        self._audio, self._control = threading.Lock(), threading.Lock()
        if preset is not None:
            self.load_preset(preset)
        # Other names address the running filter, so it comes first.
        for name in sorted(parameters, key=lambda name: name != "filter"):
            self.set(name, parameters[name])
        if calibration is not None:
            self._change(_lib.gjbeam_load_calibration, calibration)

    def __enter__(self) -> "Beam":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._audio, self._control:
            self._destroy()

    def process(self, samples: ArrayLike, speakers: ArrayLike | None = None) -> _Floats:
        """Cleans the next block, `delay` frames late. `speakers` is what the loudspeakers play."""
        return self._process(*self._inputs(samples, speakers))

    @property
    def delay(self) -> int:
        """The frames by which the output lags the input."""
        with self._control:
            return int(_lib.gjbeam_delay(self._open()))

    def set(self, name: str, value: _Value) -> None:
        """Takes a number, a bool, or text such as "2 min"."""
        self._change(_lib.gjbeam_set, name, value)

    def get(self, name: str) -> str:
        """The value, as text that `set` takes."""
        return self._ask(_lib.gjbeam_get, name)

    def load_preset(self, name: str) -> None:
        self._change(_lib.gjbeam_load_preset, name)

    def reset(self) -> None:
        """Forgets all that has been learned, and keeps the parameters."""
        with self._control:
            _lib.gjbeam_reset(self._open())

    def meters(self) -> dict[str, float | None]:
        """The newest readings, with None for what is not known. The first call turns them on."""
        readings: dict[str, float | None] = {}
        reading = c_double()
        with self._control:
            for name in _listed(_lib.gjbeam_meter_name):
                _lib.gjbeam_meter(self._open(), name.encode(), reading)
                readings[name] = None if math.isnan(reading.value) else reading.value
        return readings

    def calibration(self) -> str:
        """What has been learned of the microphones, to start another Beam from."""
        return self._ask(_lib.gjbeam_save_calibration)

    def _open(self) -> int:
        if not self._destroy.alive:
            raise ValueError("this Beam is closed")
        return int(self._handle)

    def _refusal(self) -> ValueError:
        return ValueError(_lib.gjbeam_error(self._handle).decode(errors="replace"))

    def _change(self, function: Any, *arguments: _Value) -> None:  # noqa: ANN401
        with self._control:
            if function(self._open(), *map(_encode, arguments)) != 0:
                raise self._refusal()

    def _ask(self, function: Any, *arguments: str) -> str:  # noqa: ANN401
        with self._control:
            if (answer := function(self._open(), *map(_encode, arguments))) is None:
                raise self._refusal()
            return str(answer.decode())

    def _inputs(
        self, samples: ArrayLike, speakers: ArrayLike | None
    ) -> tuple[list[_Floats], list[_Floats]]:
        if self._has_array:
            channels = _channels(samples, "the samples", _MOST_CHANNELS)
            with self._control:
                if (first := _lib.gjbeam_first_channel(self._open(), len(channels))) < 0:
                    raise self._refusal()
            microphones = channels[first : first + self._n_microphones]
        else:
            microphones = _channels(samples, "without an array, the samples", 2)
        feeds = [] if speakers is None else _channels(speakers, "the speakers' samples", 2)
        if feeds and len(feeds[0]) != len(microphones[0]):
            raise ValueError(
                f"the speakers have {len(feeds[0])} frames, "
                f"and the microphones {len(microphones[0])}"
            )
        return microphones, feeds

    def _process(self, microphones: list[_Floats], feeds: list[_Floats]) -> _Floats:
        out = np.empty_like(microphones[0])
        inputs = _addresses(microphones, self._n_microphones), _addresses(feeds, 2)
        with self._audio:
            _lib.gjbeam_process_array(self._open(), *inputs, out.ctypes.data, len(out))
        return out


def clean(
    samples: ArrayLike,
    rate: float,
    /,
    *,
    speakers: ArrayLike | None = None,
    array: str | None = None,
    preset: str | None = None,
    calibration: str | None = None,
    **parameters: _Value,
) -> _Floats:
    """Cleans a whole recording. The result is as long as it, and in step with it.

    The engine first hears the opening once, so that the first sentence is as clean as later ones.
    """
    with Beam(rate, array=array, preset=preset, calibration=calibration, **parameters) as beam:
        inputs = beam._inputs(samples, speakers)

        def play(end: int | None, n_silent: int) -> _Floats:
            parts = ([np.pad(x[:end], (0, n_silent)) for x in channels] for channels in inputs)
            return beam._process(*parts)

        play(round(_REHEARSAL_S * rate), round(_REST_S * rate))
        return play(None, beam.delay)[beam.delay :]
