"""Where operations run."""

from kalta._core import devices as core


class Device:
    """One device, a part of one, several, or "auto"."""

    def __init__(self, id: str) -> None:
        self._native = core.Device(id)

    @property
    def id(self) -> str:
        return self._native.id


DeviceLike = Device | str | None


def native_device(device: DeviceLike) -> core.Device | None:
    """What a binding's std::optional<Device> takes. None stands for the current device."""
    if device is None:
        return None
    if isinstance(device, str):
        return core.Device(device)
    if isinstance(device, Device):
        return device._native
    raise TypeError(f"device is {device!r}; use an id such as 'cpu' or 'cuda:0', or a Device")
