"""Where operations run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from kalta._arguments import as_choice, as_float
from kalta._core import devices as core
from kalta._partition import Partition, native_partition

BACKENDS = {"auto": 0, "cpu": 1, "cuda": 2, "opencl": 4}


@dataclass(frozen=True, eq=False)
class DeviceInfo:
    """What a device is, whether or not Kalta can use it."""

    id: str
    name: str
    backend: str
    """One of "cpu", "cuda" and "opencl"; "auto" for the automatic device or a mixed list."""
    memory_bytes: int
    compute_units: int
    """Hardware threads on the CPU, multiprocessors on CUDA, compute units on OpenCL."""
    has_fp64: bool
    is_gpu: bool
    why_unavailable: str
    """Why no operation can run on it; empty if they can."""


class Device(DeviceInfo):
    """Where an operation runs. Any `device` argument takes one of these, or just its id.

    An id is "auto", "cpu", "cuda:0", "opencl:0", a part such as "cpu/2" or "opencl:0/2", or a comma
    list of devices that share each job. Without one, this is the current device. A device that is
    absent or unfit raises DeviceUnavailable, with the reason. It is pickled as its id.
    """

    _native: core.Device

    def __init__(self, id: DeviceLike = None) -> None:
        native = native_device(id) or core.current_device()
        self.__dict__.update(native.info(), _native=native)

    def members(self) -> list[Device]:
        """The single devices of a list. A single device is its own only member."""
        return [device_of(member) for member in self._native.members()]

    def partition(self, how: Partition | None = None) -> list[Device]:
        """Disjoint parts of the CPU or of an OpenCL device; by default, one for each compute unit.

        Each runs any operation. The parts of separate calls may overlap.
        """
        return [device_of(part) for part in self._native.partition(native_partition(how))]

    def __repr__(self) -> str:
        return f"Device({self.id!r})"

    def __str__(self) -> str:
        return self.id

    def __eq__(self, other: object) -> bool:
        return self.id == other.id if isinstance(other, Device) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.id)

    def __reduce__(self) -> tuple[type[Device], tuple[str]]:
        return Device, (self.id,)


DeviceLike: TypeAlias = str | DeviceInfo | None


def device_of(native: core.Device) -> Device:
    device = Device.__new__(Device)
    device.__dict__.update(native.info(), _native=native)
    return device


def device_id(device: str | DeviceInfo) -> str:
    if isinstance(device, DeviceInfo):
        return device.id
    if not isinstance(device, str):
        raise TypeError(f"device is {device!r}; use an id such as 'cpu' or 'cuda:0', or a Device")
    return device


def native_device(device: DeviceLike) -> core.Device | None:
    """What a binding's std::optional<Device> takes. None stands for the current device."""
    if device is None:
        return None
    return device._native if isinstance(device, Device) else core.open(device_id(device))


def _backend(backend: str) -> int:
    return BACKENDS[as_choice(backend, "backend", BACKENDS)]


def list_devices(backend: str = "auto") -> list[DeviceInfo]:
    """Every whole device, fit or not, of "cpu", "cuda" or "opencl", or of all three for "auto".

    It starts the drivers that it asks.
    """
    return [DeviceInfo(**fields) for fields in core.list_devices(_backend(backend))]


def device_count(backend: str = "auto") -> int:
    """The length of list_devices(backend)."""
    return len(list_devices(backend))


def why_unavailable(backend: str) -> str:
    """Why a back end has no device that Kalta can use; empty if it has one."""
    return core.why_unavailable(_backend(backend))


def available_backends() -> list[str]:
    """The back ends that have a device Kalta can use. "cpu" is always the first."""
    return [name for name in BACKENDS if name != "auto" and not why_unavailable(name)]


def current_device() -> Device:
    """The device of operations given none: the last one set, or KALTA_DEVICE, or else "auto"."""
    return Device()


def set_device(device: str | DeviceInfo) -> None:
    """Sets the current device, for all threads. A job that has begun keeps its own."""
    core.set_device(Device(device)._native)


def current_backend() -> str:
    """The back end of the current device."""
    return Device().backend


def set_backend(backend: str) -> None:
    """Makes a back end's first usable device the current one, or raises DeviceUnavailable."""
    core.set_backend(_backend(backend))


def describe(device: DeviceLike = None) -> str:
    """Kalta's version, then a line for each member of the device."""
    return Device(device)._native.describe()


def memory_budget_gb() -> float:
    """The most memory that a job may hold on each CUDA or OpenCL device, in 10^9 bytes.

    0 means as much as the device can spare.
    """
    return core.memory_budget_gb()


def set_memory_budget_gb(gigabytes: float) -> None:
    """Sets memory_budget_gb(). A larger job is streamed through the device in pieces."""
    core.set_memory_budget_gb(as_float(gigabytes, "gigabytes"))
