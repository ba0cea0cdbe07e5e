"""One or two microphones in, one clean voice out: libgjbeam for NumPy arrays.

    voice = gjbeam.clean(samples, 48000, width_deg=90)      # a whole recording

    with gjbeam.Beam(48000, preset="calls") as beam:        # a stream
        voice = beam.process(block)

Samples have the shape (frames,) or (frames, channels). Floats have full scale at 1, and 16- and
32-bit integers at their limits. What comes back is float32, of the shape (frames,). The
parameters are those of parameters.md. A wrong name or value raises ValueError.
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

_REHEARSAL_S = 20
_REST_S = 0.2  # for the filters to let go of the rehearsal's last sound

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "create": (c_void_p, c_double),
    "destroy": (None, c_void_p),
    "error": (c_char_p, c_void_p),
    "process_with_speakers": (None, *[c_void_p] * 6, c_size_t),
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


def _channels(samples: ArrayLike, what: str) -> list[_Floats]:
    array = np.asarray(samples)
    if array.ndim == 1:
        array = array[:, np.newaxis]
    if array.ndim != 2 or array.shape[1] not in (1, 2):
        hint = "; transpose it" if array.ndim == 2 and array.shape[0] in (1, 2) else ""
        raise ValueError(
            f"{what} must have the shape (frames,), (frames, 1) or (frames, 2), "
            f"not {array.shape}{hint}"
        )
    if array.dtype.kind == "i" and array.itemsize in (2, 4):
        array = array.astype(np.float32) / np.float32(2 ** (8 * array.itemsize - 1))
    elif array.dtype.kind != "f":
        raise TypeError(f"{what} must be floats, int16 or int32, not {array.dtype}")
    return [np.require(channel, np.float32, ["C", "A"]) for channel in array.T]


def _inputs(samples: ArrayLike, speakers: ArrayLike | None) -> list[_Floats | None]:
    """The two microphones and the two feeds, with None for those that are not there."""
    microphones = _channels(samples, "the samples")
    feeds = [] if speakers is None else _channels(speakers, "the speakers' samples")
    if feeds and len(feeds[0]) != len(microphones[0]):
        raise ValueError(
            f"the speakers have {len(feeds[0])} frames, and the microphones {len(microphones[0])}"
        )
    return [*[*microphones, None][:2], *[*feeds, None, None][:2]]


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
        preset: str | None = None,
        calibration: str | None = None,
        **parameters: _Value,
    ) -> None:
        self._handle = _lib.gjbeam_create(rate)
        if not self._handle:
            raise ValueError(_lib.gjbeam_error(None).decode())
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
        return self._process(_inputs(samples, speakers))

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

    def _process(self, inputs: list[_Floats | None]) -> _Floats:
        out = np.empty_like(inputs[0], dtype=np.float32)
        addresses = [None if channel is None else channel.ctypes.data for channel in inputs]
        with self._audio:
            _lib.gjbeam_process_with_speakers(self._open(), *addresses, out.ctypes.data, len(out))
        return out


def clean(
    samples: ArrayLike,
    rate: float,
    /,
    *,
    speakers: ArrayLike | None = None,
    preset: str | None = None,
    calibration: str | None = None,
    **parameters: _Value,
) -> _Floats:
    """Cleans a whole recording. The result is as long as it, and in step with it.

    The engine first hears the opening once, so that the first sentence is as clean as later ones.
    """
    inputs = _inputs(samples, speakers)

    def part(end: int | None, n_silent: int) -> list[_Floats | None]:
        return [None if x is None else np.pad(x[:end], (0, n_silent)) for x in inputs]

    with Beam(rate, preset=preset, calibration=calibration, **parameters) as beam:
        beam._process(part(round(_REHEARSAL_S * rate), round(_REST_S * rate)))
        return beam._process(part(None, beam.delay))[beam.delay :]
