"""OpenCL's platforms, devices and sub-devices, for going beyond ids such as "opencl:0".

A failed driver call raises DeviceError. Where there is no OpenCL library, or in a child forked
after the first call, everything raises DeviceUnavailable.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from kalta._arguments import as_choice
from kalta._core import opencl as core
from kalta._devices import Device, DeviceInfo, device_of
from kalta._partition import Partition, native_partition, partition_of

__all__ = ["ComputeDevice", "Platform", "compute_device", "platforms"]

_DEVICE_TYPES = {
    "all": 0xFFFFFFFF,
    "platform_default": 1,
    "cpu": 2,
    "gpu": 4,
    "accelerator": 8,
    "custom": 16,
}


@dataclass(frozen=True)
class Platform:
    """One vendor's driver."""

    name: str
    vendor: str
    version: tuple[int, int]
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
        mask = _DEVICE_TYPES[as_choice(type, "type", _DEVICE_TYPES)]
        return [_compute_device(device) for device in self._native.devices(mask)]

    def unload_compiler(self) -> None:
        """Hints that the driver may free its compiler. A later build loads it again."""
        self._native.unload_compiler()


@dataclass(frozen=True)
class ComputeDevice:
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

    def platform(self) -> Platform:
        """The driver that it belongs to."""
        return _platform(self._native.platform())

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
