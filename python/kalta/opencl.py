"""OpenCL's platforms, devices, sub-devices, contexts and accelerators.

A failed driver call raises DeviceError. Where there is no OpenCL library, or in a child forked
after the first call, everything raises DeviceUnavailable.

A `handle` is the driver's own, as a number, and is valid while its object lives. `retain()` gives
it with a new reference for the caller to release. `from_handle` makes a reference of its own,
unless it is told to `adopt` the caller's. As in C, any other number may crash the process.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

from kalta._arguments import as_bool, as_choice, as_int
from kalta._core import opencl as core
from kalta._devices import Device, DeviceInfo, device_of
from kalta._partition import Partition, native_partition, partition_of

__all__ = [
    "Accelerator",
    "ComputeDevice",
    "Context",
    "MotionEstimation",
    "Platform",
    "compute_device",
    "platforms",
]

_DEVICE_TYPES = {
    "all": 0xFFFFFFFF,
    "platform_default": 1,
    "cpu": 2,
    "gpu": 4,
    "accelerator": 8,
    "custom": 16,
}


_Made = TypeVar("_Made", bound="_Shared")
OnError: TypeAlias = Callable[[str, bytes], object]


def _type_mask(type: str) -> int:
    return _DEVICE_TYPES[as_choice(type, "type", _DEVICE_TYPES)]


def _address(handle: int) -> int:
    return as_int(handle, "handle", 0, 2**64 - 1)


def _native_of(value: Any, kind: type, name: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{name} is {value!r}; use a kalta.opencl.{kind.__name__}")
    return vars(value)["_native"]


def _pairs(properties: Mapping[int, int] | None) -> list[tuple[int, int]]:
    pairs = (properties or {}).items()
    return [(as_int(name, "a property"), as_int(value, "a property")) for name, value in pairs]


class _Counted:
    """What the objects with a reference count share."""

    _native: Any

    def retain(self) -> int:
        """The handle, with a new reference for the caller to release or to have adopted."""
        return int(self._native.retain())

    def reference_count(self) -> int:
        """The driver's count, which for a root device is always 1."""
        return int(self._native.reference_count())

    def platform(self) -> Platform:
        """The driver that it belongs to."""
        return _platform(self._native.platform())


@dataclass(frozen=True)
class Platform:
    """One vendor's driver."""

    name: str
    vendor: str
    version: tuple[int, int]
    """(0, 0) if the driver's text gives none."""
    version_text: str = field(repr=False)
    profile: str = field(repr=False)
    """Either "FULL_PROFILE" or "EMBEDDED_PROFILE"."""
    extensions: list[str] = field(repr=False, compare=False)
    icd_suffix: str = field(repr=False)
    handle: int = field(repr=False)
    """The cl_platform_id."""
    _native: core.Platform = field(repr=False, compare=False)

    def devices(self, type: str = "all") -> list[ComputeDevice]:
        """The root devices of a type: "cpu", "gpu", "accelerator", "custom", "platform_default"."""
        return [_compute_device(device) for device in self._native.devices(_type_mask(type))]

    @staticmethod
    def from_handle(handle: int) -> Platform:
        """From a cl_platform_id."""
        return _platform(core.Platform.of_handle(_address(handle)))

    def create_context(
        self,
        type: str = "all",
        properties: Mapping[int, int] | None = None,
        on_error: OnError | None = None,
    ) -> Context:
        """A context of the root devices of a type. The other arguments are those of Context."""
        native = core.Context.of_type(self._native, _type_mask(type), _pairs(properties), on_error)
        return Context._of(native)

    def function(self, name: str, prototype: Callable[[int], Any] = int) -> Any:
        """An extension's function as a ctypes.CFUNCTYPE `prototype`, or its address; else None.

        Loaders return functions that the driver lacks, so check for the extension before a call.
        """
        address = self._native.function(name)
        return prototype(address) if address else None

    def unload_compiler(self) -> None:
        """Hints that the driver may free its compiler. A later build loads it again."""
        self._native.unload_compiler()


@dataclass(frozen=True)
class ComputeDevice(_Counted):
    """A root device or a sub-device, whether or not Kalta can compute on it."""

    root_id: str
    """The id of its root device, such as "opencl:0"."""
    name: str
    compute_units: int
    vendor: str = field(repr=False)
    version: tuple[int, int] = field(repr=False)
    driver_version: str = field(repr=False)
    extensions: list[str] = field(repr=False, compare=False)
    partition_types: list[str] = field(repr=False, compare=False)
    """Those of "equally", "by_counts", "by_names" and "by_affinity_domain" that it supports."""
    affinity_domains: list[str] = field(repr=False, compare=False)
    handle: int = field(repr=False)
    """The cl_device_id, which is valid while this object lives."""
    _native: core.ComputeDevice = field(repr=False, compare=False)

    def to_device(self) -> Device:
        """As the device of an operation. Raises DeviceUnavailable if it is unfit."""
        return device_of(self._native.to_device())

    @staticmethod
    def from_handle(handle: int, adopt: bool = False) -> ComputeDevice:
        """From a cl_device_id."""
        return _compute_device(
            core.ComputeDevice.of_handle(_address(handle), as_bool(adopt, "adopt"))
        )

    def is_of_type(self, type: str) -> bool:
        """A device may be of several."""
        return self._native.is_of_type(_type_mask(type))

    def partition_raw(self, properties: Sequence[int]) -> list[ComputeDevice]:
        """Sub-devices from a property list in the driver's constants, with or without its end."""
        words = [as_int(word, "a property") for word in properties]
        return [_compute_device(part) for part in self._native.partition_raw(words)]

    def partition(self, how: Partition | None = None) -> list[ComputeDevice]:
        """Disjoint sub-devices; by default, one for each compute unit."""
        return [_compute_device(part) for part in self._native.partition(native_partition(how))]

    def parent(self) -> ComputeDevice | None:
        """The device that it is a part of; None for a root."""
        parent = self._native.parent()
        return None if parent is None else _compute_device(parent)

    def partition_style(self) -> Partition | None:
        """The partition that made it, as the driver reports it; None for a root."""
        style = self._native.partition_style()
        return None if style is None else partition_of(*style)


class _Shared(_Counted):
    """One that is equal to any other with its handle."""

    @classmethod
    def _of(cls: type[_Made], native: Any) -> _Made:
        made = cls.__new__(cls)
        made._native = native
        return made

    @property
    def handle(self) -> int:
        return int(self._native.handle())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other.handle == self.handle

    def __hash__(self) -> int:
        return hash(self.handle)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(handle={self.handle:#x})"


class Context(_Shared):
    """A context of root devices or sub-devices, all of one platform.

    `properties` are further names and values. `on_error` takes the text and the binary detail of
    each error that the driver reports, on any thread.
    """

    def __init__(
        self,
        devices: Sequence[ComputeDevice],
        properties: Mapping[int, int] | None = None,
        on_error: OnError | None = None,
    ) -> None:
        natives = [_native_of(device, ComputeDevice, "a device") for device in devices]
        self._native = core.Context.of_devices(natives, _pairs(properties), on_error)

    @staticmethod
    def from_handle(handle: int, adopt: bool = False) -> Context:
        """From a cl_context."""
        return Context._of(core.Context.of_handle(_address(handle), as_bool(adopt, "adopt")))

    def devices(self) -> list[ComputeDevice]:
        return [_compute_device(device) for device in self._native.devices()]


# The codes of cl_intel_motion_estimation, in the order of its descriptor.
_MOTION_CODES = {
    "block": {"16x16": 0, "8x8": 1, "4x4": 2},
    "subpixel": {"integer": 0, "half": 1, "quarter": 2},
    "sad_adjustment": {"none": 0, "haar": 1},
    "search_radius": {"2x2": 0, "4x4": 1, "16x12": 5},
}


@dataclass(frozen=True)
class MotionEstimation:
    """The descriptor of cl_intel_motion_estimation."""

    block: Literal["16x16", "8x8", "4x4"] = "16x16"
    subpixel: Literal["integer", "half", "quarter"] = "integer"
    sad_adjustment: Literal["none", "haar"] = "none"
    search_radius: Literal["2x2", "4x4", "16x12"] = "2x2"

    def __bytes__(self) -> bytes:
        given = zip(_MOTION_CODES.items(), astuple(self), strict=True)
        return struct.pack("4I", *(codes[as_choice(x, name, codes)] for (name, codes), x in given))


class Accelerator(_Shared):
    """A fixed-function unit of cl_intel_accelerator, for a driver's built-in kernels.

    `descriptor` may be raw bytes, for a `type` other than motion estimation's 0. If no device of
    the context has the extension, the error is CL_INVALID_OPERATION.
    """

    def __init__(
        self, context: Context, descriptor: MotionEstimation | bytes | None = None, type: int = 0
    ) -> None:
        if not isinstance(descriptor, MotionEstimation | bytes | None):
            raise TypeError(f"descriptor is {descriptor!r}; use a MotionEstimation or bytes")
        self._native = core.Accelerator.of_descriptor(
            _native_of(context, Context, "context"),
            as_int(type, "type", 0, 2**32 - 1),
            bytes(MotionEstimation() if descriptor is None else descriptor),
        )

    @staticmethod
    def is_supported(context: Context) -> bool:
        return core.Accelerator.is_supported(_native_of(context, Context, "context"))

    @staticmethod
    def from_handle(platform: Platform, handle: int, adopt: bool = False) -> Accelerator:
        """From a cl_accelerator_intel, whose functions are found through its platform."""
        native = _native_of(platform, Platform, "platform")
        return Accelerator._of(
            core.Accelerator.of_handle(native, _address(handle), as_bool(adopt, "adopt"))
        )

    def type(self) -> int:
        return int(self._native.type())

    def descriptor(self) -> bytes:
        return bytes(self._native.descriptor())

    def motion_estimation(self) -> MotionEstimation | None:
        """The typed descriptor; None for an accelerator of another type."""
        if self.type() != 0:
            return None
        given = zip(_MOTION_CODES.values(), struct.unpack("4I", self.descriptor()), strict=True)
        names: list[Any] = [{v: k for k, v in codes.items()}.get(x, x) for codes, x in given]
        return MotionEstimation(*names)

    def context(self) -> Context:
        return Context._of(self._native.context())


def _platform(native: core.Platform) -> Platform:
    return Platform(**native.fields(), _native=native)


def _compute_device(native: core.ComputeDevice) -> ComputeDevice:
    return ComputeDevice(**native.fields(), _native=native)


def platforms() -> list[Platform]:
    """The installed platforms; there may be none."""
    return [_platform(platform) for platform in core.platforms()]


def compute_device(device: str | DeviceInfo) -> ComputeDevice:
    """The OpenCL device behind a Device or an id."""
    return _compute_device(core.ComputeDevice(Device(device)._native))
