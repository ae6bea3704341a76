"""The exceptions that the library's own become, and the warning that carries a note."""

import inspect
import warnings


class Error(Exception):
    """The base of Kalta's exceptions. An argument of the wrong type raises TypeError instead."""


class InvalidArgument(Error, ValueError):
    """An argument, or the content of a file, that the operation cannot use."""


class DeviceUnavailable(InvalidArgument):
    """A device that was asked for by name is absent, or cannot run the operation."""


class DeviceError(Error, RuntimeError):
    """A driver call failed, with the status `code`, such as -5, whose name is `code_name`."""

    def __init__(self, message: str, code: int = 0, code_name: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.code_name = code_name


class DataWarning(UserWarning):
    """What was assumed or left out of a frame or its times, where a result has no notes."""


def warn(note: str) -> None:
    """Points at the caller's own line."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == "kalta":
        level, frame = level + 1, frame.f_back
    warnings.warn(note, DataWarning, level)
