"""libkhiva_c through ctypes, with the signatures read from its header.

NumPy arrays have Khiva's own extents here, so a column is a series.
"""

import ctypes
import os
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
HEADER = ROOT / "compat" / "khiva" / "khiva_c.h"
LIBRARIES = Path(os.environ.get("KALTA_BUILD_DIR", ROOT / "build" / "release")).resolve() / "lib"
LIBRARY = LIBRARIES / os.environ.get("KHIVA_TEST_LIBRARY", "libkhiva_c.so")

# In the order of their codes.
DTYPES = [np.dtype(code) for code in "f4 c8 f8 c16 ? i4 u4 u1 i8 u8 i2 u2".split()]  # noqa: SIM905
SCALARS = {
    "bool": ctypes.c_bool,
    "double": ctypes.c_double,
    "float": ctypes.c_float,
    "int": ctypes.c_int,
    "long": ctypes.c_long,
    "unsigned": ctypes.c_uint,
}
MEMORY, HANDLE, ARGUMENT, SIZE, TYPE, MIXED_TYPES = 101, 201, 202, 203, 204, 205
UNSUPPORTED, BACKEND, INTERNAL = 301, 501, 998
INPUT, OUTPUT = "const khiva_array*", "khiva_array*"


class Parameter(NamedTuple):
    type: str
    name: str

    @property
    def scalar(self):
        """The ctypes type of a number that is passed in, by value or by address."""
        return SCALARS.get(re.sub(r"^const (\w+)\*$", r"\1", self.type))

    @property
    def takes_handle(self):
        return self.type == INPUT or (self.type == OUTPUT and self.name in ("tss", "array"))

    @property
    def gives_handle(self):
        return self.type == OUTPUT and not self.takes_handle


SIGNATURES = {
    name: [Parameter(*each.strip().rsplit(" ", 1)) for each in parameters.split(",")[:-1]]
    for name, parameters in re.findall(r"^void (\w+)\((.*?)\);", HEADER.read_text(), re.M | re.S)
}


class KhivaError(Exception):
    def __init__(self, code, message):
        super().__init__(f"{code} {message}")
        self.code, self.message = code, message


class Khiva:
    """`khiva.mean(x)` makes handles of arrays, and arrays of the handles that come back."""

    def __init__(self):
        self.library = ctypes.CDLL(LIBRARY)

    def raw(self, name, *arguments):
        code, message = ctypes.c_int(-1), ctypes.create_string_buffer(b"\xff" * 300, 300)
        self.library[name](*arguments, ctypes.byref(code), message)
        assert message.raw[256:] == b"\xff" * 44
        if code.value != 0:
            assert message.value.decode().startswith(f"{name}: ")
            raise KhivaError(code.value, message.value.decode())

    def create(self, values):
        values = np.asfortranarray(values)
        handle, dims = ctypes.c_void_p(), (ctypes.c_longlong * values.ndim)(*values.shape)
        data, code = ctypes.c_void_p(values.ctypes.data), DTYPES.index(values.dtype)
        self.raw("create_array", data, values.ndim, dims, ctypes.byref(handle), code)
        return handle

    def read(self, handle):
        """The array, without the extents of 1 at the end."""
        dims, code = (ctypes.c_longlong * 4)(), ctypes.c_int()
        self.raw("get_dims", ctypes.byref(handle), dims)
        self.raw("get_type", ctypes.byref(handle), ctypes.byref(code))
        values = np.empty(trimmed(dims), DTYPES[code.value], order="F")
        self.raw("get_data", ctypes.byref(handle), ctypes.c_void_p(values.ctypes.data))
        return values

    def delete(self, handle):
        self.raw("delete_array", ctypes.byref(handle))

    def call(self, name, *inputs):
        """A handle or a ctypes buffer is passed as it is, and None as a null pointer."""
        inputs, arguments, made, slots, numbers = list(inputs), [], [], [], []
        for parameter in SIGNATURES[name]:
            if parameter.gives_handle:
                slots.append(value := ctypes.c_void_p(7))
            elif parameter.type == "int*":
                numbers.append(value := ctypes.c_int(-1))
            elif (value := inputs.pop(0)) is None:
                pass
            elif parameter.takes_handle and not isinstance(value, ctypes.c_void_p):
                made.append(value := self.create(value))
            elif parameter.scalar:
                value = parameter.scalar(value)
            by_address = "*" in parameter.type and value is not None
            arguments.append(ctypes.byref(value) if by_address else value)
        assert not inputs
        try:
            self.raw(name, *arguments)
            made += slots
            results = [*map(self.read, slots), *(number.value for number in numbers)]
            return results[0] if len(results) == 1 else results
        except KhivaError:
            assert all(slot.value == 7 for slot in slots)
            raise
        finally:
            if name != "delete_array":
                for handle in made:
                    self.delete(handle)

    def __getattr__(self, name):
        if name not in SIGNATURES:
            raise AttributeError(name)
        return lambda *inputs: self.call(name, *inputs)

    def refusal(self, name, *inputs):
        """The code of a call that must fail."""
        try:
            self.call(name, *inputs)
        except KhivaError as error:
            return error.code
        raise AssertionError(f"{name} accepted {inputs}")

    def text(self, name, size):
        buffer = ctypes.create_string_buffer(b"\xff" * size, size)
        self.call(name, ctypes.c_void_p(ctypes.addressof(buffer)))
        return buffer.value.decode()


def trimmed(shape):
    shape = list(shape)
    while len(shape) > 1 and shape[-1] == 1:
        shape.pop()
    return tuple(shape)


def check(actual, expected, dtype=np.float64, tolerance=1e-9):
    """Compares extents, type and values; f32 results only as far as f32 goes."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (trimmed(expected.shape or [1]), np.dtype(dtype))
    expected = expected.reshape(actual.shape)
    if actual.dtype.kind in "biu":
        np.testing.assert_array_equal(actual, expected)
    else:
        tolerance = max(tolerance, 4 * np.finfo(dtype).eps)
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def by_column(reference, x, *arguments):
    """A naive function of one series, applied to each: [1, N] for numbers, else [rows, N]."""
    columns = np.asarray(x, np.float64).T
    with np.errstate(all="ignore"):
        return np.stack([np.atleast_1d(reference(each, *arguments)) for each in columns], axis=-1)


def z_normalised(x):
    return np.zeros(len(x)) if np.ptp(x) == 0 else (x - x.mean()) / x.std()
