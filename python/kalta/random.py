"""Random streams that equal cuRAND's, with the same bytes on every device.

>>> generator = kalta.random.Generator("philox", seed=1)
>>> generator.normal(1000, dtype="float32")
"""

import threading
from collections.abc import Callable
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from kalta._arguments import as_choice, as_float, as_int
from kalta._core import random as core
from kalta._device_array import DeviceArray, Shape, as_shape, host_array
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Values
from kalta._job import job
from kalta._surrogates import surrogate, surrogates

__all__ = [
    "DeviceArray",
    "Generator",
    "StatusError",
    "direction_vectors",
    "scramble_constants",
    "surrogate",
    "surrogates",
]

Scramble = Literal["kalta", "curand"]


class StatusError(InvalidArgument):
    """A refusal, with cuRAND's `status`, such as 104, whose name is `status_name`."""

    def __init__(self, message: str, status: int = 0, status_name: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.status_name = status_name


def _as_word(value: Any, name: str) -> int:
    return as_int(value, name, 0, 2**64 - 1)


def _as_name(value: Any, name: str, example: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is {value!r}; use a name such as {example!r}")
    return value


def _is_curands(scramble: Any) -> bool:
    return as_choice(scramble, "scramble", ["kalta", "curand"]) == "curand"


def _real_type(dtype: DTypeLike) -> str | None:
    if dtype is None:
        return None
    return as_choice(str(np.dtype(dtype)), "dtype", ["float32", "float64"])


class Generator:
    """One stream on one device. Its values never depend on the device or the number of threads.

    `algorithm` is "xorwow", "mrg32k3a", "mtgp32", "mt19937", "philox", "sobol32", "sobol64",
    "scrambled_sobol32" or "scrambled_sobol64". `offset` skips raw words or Sobol points.
    `ordering` is "default", "best", "seeded", "legacy" or "dynamic". The dynamic ordering and the
    scramble "kalta" are Kalta's own, so their values are not cuRAND's.

    Each draw takes a `count` or a shape, and returns a new NumPy array. Or it fills and returns
    `out`: a NumPy array, a DeviceArray, or a CUDA array that has DLPack. Sobol's points have the
    shape (dimensions, points). A refused call leaves the stream where it was. Calls from several
    threads take turns.
    """

    def __init__(
        self,
        algorithm: str = "xorwow",
        seed: int = 0,
        *,
        offset: int = 0,
        ordering: str | None = None,
        dimensions: int = 1,
        scramble: Scramble = "kalta",
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self._native = core.Generator(
            _as_name(algorithm, "algorithm", "philox"),
            _as_word(seed, "seed"),
            _as_word(offset, "offset"),
            None if ordering is None else _as_name(ordering, "ordering", "legacy"),
            as_int(dimensions, "dimensions"),
            _is_curands(scramble),
            job(device, threads),
        )
        self._lock = threading.Lock()
        self._settings: dict[str, Any] = self._native.settings()

    @property
    def algorithm(self) -> str:
        return str(self._settings["algorithm"])

    @property
    def seed(self) -> int:
        return int(self._settings["seed"])

    @property
    def offset(self) -> int:
        """Where the stream starts, not how far it has come."""
        return int(self._settings["offset"])

    @property
    def ordering(self) -> str:
        return str(self._settings["ordering"])

    @property
    def dimensions(self) -> int:
        return int(self._settings["dimensions"])

    @property
    def device(self) -> str:
        """The id of the device that does the work. For "auto" it is the CPU."""
        return str(self._settings["device"])

    def set_seed(self, seed: int) -> None:
        """Like every setter, it restarts the stream at the offset."""
        self._set(self._native.set_seed, _as_word(seed, "seed"))

    def set_offset(self, offset: int) -> None:
        self._set(self._native.set_offset, _as_word(offset, "offset"))

    def set_ordering(self, ordering: str) -> None:
        self._set(self._native.set_ordering, _as_name(ordering, "ordering", "legacy"))

    def set_dimensions(self, dimensions: int) -> None:
        self._set(self._native.set_dimensions, as_int(dimensions, "dimensions"))

    def bits(self, count: Shape | None = None, *, out: Any = None) -> Any:
        """The generator's own words: uint64 from 64-bit Sobol, and uint32 from the others."""
        dtype = "uint64" if self.algorithm.endswith("sobol64") else "uint32"
        return self._draw(core.bits(), count, dtype, out)

    def uniform(
        self, count: Shape | None = None, *, dtype: DTypeLike = None, out: Any = None
    ) -> Any:
        """Values above 0 and at most 1. `dtype` is float64, the default, or float32."""
        return self._draw(core.uniform(), count, _real_type(dtype), out)

    def normal(
        self,
        count: Shape | None = None,
        mean: float = 0,
        stddev: float = 1,
        *,
        dtype: DTypeLike = None,
        out: Any = None,
    ) -> Any:
        """Normal values. `dtype` is float64, the default, or float32."""
        distribution = core.normal(as_float(mean, "mean"), as_float(stddev, "stddev"))
        return self._draw(distribution, count, _real_type(dtype), out)

    def lognormal(
        self,
        count: Shape | None = None,
        mean: float = 0,
        stddev: float = 1,
        *,
        dtype: DTypeLike = None,
        out: Any = None,
    ) -> Any:
        """The exponentials of normal values with this mean and standard deviation."""
        distribution = core.lognormal(as_float(mean, "mean"), as_float(stddev, "stddev"))
        return self._draw(distribution, count, _real_type(dtype), out)

    def poisson(self, count: Shape | None = None, lam: float = 1, *, out: Any = None) -> Any:
        """uint32 values whose mean, `lam`, is above 0 and at most 400,000."""
        return self._draw(core.poisson(as_float(lam, "lam")), count, "uint32", out)

    def __repr__(self) -> str:
        return f"Generator({', '.join(f'{k}={v!r}' for k, v in self._settings.items())})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Generator cannot be copied or pickled; pass its seed and offset instead")

    def _set(self, setter: Callable[[Any], None], value: object) -> None:
        with self._lock:
            setter(value)
            self._settings = self._native.settings()

    def _draw(
        self, distribution: core.Distribution, count: Shape | None, dtype: str | None, out: Any
    ) -> Any:
        if out is not None:
            _check_out(out, count, dtype)
        elif count is not None:
            out = host_array(as_shape(count, "count"), dtype or "float64")
        else:
            raise TypeError("random: give a count, or an array as out")
        with self._lock:
            if self.dimensions > 1 and len(out.shape) > 1 and out.shape[0] != self.dimensions:
                raise InvalidArgument(
                    f"random: the shape is {tuple(out.shape)}, but Sobol points come dimension by "
                    f"dimension; use ({self.dimensions}, points)"
                )
            self._native.fill(out._native if isinstance(out, DeviceArray) else out, distribution)
        return out


def _check_out(out: Any, count: Shape | None, dtype: str | None) -> None:
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"out is a {type(out).__name__}; use a NumPy array or a DeviceArray")
    if count is not None and as_shape(count, "count") != tuple(out.shape):
        raise InvalidArgument(
            f"random: count is {count} but out has the shape {tuple(out.shape)}; give only one"
        )
    # PyTorch spells its types "torch.float32".
    if dtype is not None and not str(out.dtype).endswith(dtype):
        raise InvalidArgument(f"random: out holds {out.dtype}; use an array of {dtype}")


def _is_wide(bits: Any) -> bool:
    if as_int(bits, "bits") not in (32, 64):
        raise InvalidArgument(f"bits is {bits}; use 32 or 64")
    return bool(bits == 64)


def direction_vectors(bits: int = 32, scramble: Scramble | None = None, seed: int = 0) -> Values:
    """Joe and Kuo's Sobol direction numbers, plain or scrambled, in the shape (20000, bits)."""
    is_scrambled = scramble is not None
    vectors: Any = core.direction_vectors(
        _is_wide(bits), is_scrambled, is_scrambled and _is_curands(scramble), _as_word(seed, "seed")
    )
    return np.reshape(vectors, (-1, bits))


def scramble_constants(bits: int = 32, scramble: Scramble = "kalta", seed: int = 0) -> Values:
    """Scrambled Sobol's first point, in each of the 20,000 dimensions."""
    return np.asarray(
        core.scramble_constants(_is_wide(bits), _is_curands(scramble), _as_word(seed, "seed"))
    )
