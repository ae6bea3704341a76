"""Memory on a device, which other array libraries take through DLPack."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from kalta._arguments import as_choice, as_int
from kalta._core import random as core
from kalta._devices import DeviceLike, native_device
from kalta._input import Values

Shape: TypeAlias = int | Sequence[int]


def as_shape(shape: Any, name: str) -> tuple[int, ...]:
    sizes = shape if isinstance(shape, tuple | list) else [shape]
    return tuple(as_int(size, name, 0) for size in sizes)


def size_of(shape: tuple[int, ...]) -> int:
    return as_int(math.prod(shape), "the number of values")


def host_array(shape: tuple[int, ...], dtype: str) -> Values:
    """Like np.empty, which may grant more memory than there is."""
    core.check_host_count(size_of(shape), dtype)
    return np.empty(shape, dtype)


class DeviceArray:
    """Values in one device's memory, uninitialised until a Generator fills them.

    `torch.from_dlpack`, `cupy.from_dlpack` and the like share the memory, without a copy.
    """

    def __init__(
        self, shape: Shape, dtype: DTypeLike = "float64", device: DeviceLike = None
    ) -> None:
        self._shape = as_shape(shape, "shape")
        self._dtype = as_choice(
            str(np.dtype(dtype)), "dtype", ["float32", "float64", "uint32", "uint64"]
        )
        self._native = core.DeviceArray(size_of(self._shape), self._dtype, native_device(device))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._dtype)

    @property
    def device(self) -> str:
        """The device's id."""
        return self._native.device

    def to_numpy(self) -> Values:
        """A copy in the host's memory."""
        values = host_array(self._shape, self._dtype)
        self._native.copy_to(values)
        return values

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> Values:
        if copy is False:
            raise ValueError("a DeviceArray shares its memory only through DLPack; allow a copy")
        return np.asarray(self.to_numpy(), dtype)

    def __dlpack__(self, **options: Any) -> Any:
        # The consumer's stream has nothing to wait for: a Generator returns when its work is done.
        return self._view().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, number = self._view().__dlpack_device__()
        return kind, number

    def __repr__(self) -> str:
        return f"DeviceArray({self._shape}, {self._dtype!r}, {self.device!r})"

    def _view(self) -> Any:
        return self._native.view(self._shape)
