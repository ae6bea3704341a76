"""Every function, called wrongly in each argument, answers with a code and a message."""

import ctypes
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from khiva_abi import ARGUMENT, HANDLE, INTERNAL, SIGNATURES, KhivaError, check

SERIES = np.random.default_rng(0).normal(size=(24, 2))
WHOLE = np.int32([[1, 2], [3, 4]])
FUNCTIONS = [name for name in SIGNATURES if name != "from_arrayfire"]
TEXT = ctypes.create_string_buffer(1000)

# Good arguments by the parameter's name, where the default for its type will not do.
GOOD = {
    "backend": 1,
    "data": (ctypes.c_double * 64)(),
    "deg": 2,
    "device": 0,
    "dim": 1,
    "dims": (ctypes.c_longlong * 4)(1, 1, 1, 1),
    "first": 0,
    "index": 0,
    "info": ctypes.c_void_p(ctypes.addressof(TEXT)),
    "last": 1,
    "memory": 0,
    "n_columns_key": 1,
    "n_columns_value": 1,
    "q": 0.5,
    "segment_focus": 1,
}
GOOD_ARRAYS = {
    "array": WHOLE,
    "index": np.arange(48, dtype="u4").reshape(24, 2),
    "lags": WHOLE,
    "lhs": WHOLE,
    "q": [0.1, 0.9, 0.4],
    "rhs": WHOLE,
    "widths": WHOLE,
    "x": SERIES[:, 0],
}


def inputs_of(name):
    return [each for each in SIGNATURES[name] if not each.gives_handle and each.type != "int*"]


def good_arguments(name):
    def good(parameter):
        if name == "khiva_matmul":
            return 1.0 * WHOLE
        if parameter.takes_handle:
            return GOOD_ARRAYS.get(parameter.name, SERIES)
        return GOOD["info"] if parameter.type == "char**" else GOOD.get(parameter.name, 3)

    return [good(parameter) for parameter in inputs_of(name)]


def with_each(name, is_wanted, values):
    """The good arguments, with one of the wanted parameters at a time given one of the values."""
    for position, parameter in enumerate(inputs_of(name)):
        for value in values(parameter) if is_wanted(parameter) else ():
            arguments = good_arguments(name)
            arguments[position] = value
            yield arguments


def succeeds_or_is_refused(khiva, name, arguments):
    try:
        khiva.call(name, *arguments)
    except KhivaError as error:
        if error.code == INTERNAL:
            raise


@pytest.mark.parametrize("name", FUNCTIONS)
def test_bad_handles_and_null_pointers(khiva, name):
    khiva.call(name, *good_arguments(name))
    freed = khiva.create(SERIES)
    khiva.delete(freed)
    bad = [None, ctypes.c_void_p(), freed, ctypes.c_void_p(8), ctypes.c_void_p(id(SERIES))]
    for arguments in with_each(name, lambda p: p.takes_handle, lambda _: bad):
        assert khiva.refusal(name, *arguments) == HANDLE
    for arguments in with_each(
        name, lambda p: "*" in p.type and not p.takes_handle, lambda _: [None]
    ):
        assert khiva.refusal(name, *arguments) == ARGUMENT
    if any("*" in parameter.type for parameter in SIGNATURES[name]):
        zeros = [None if "*" in p.type else p.scalar(0) for p in SIGNATURES[name]]
        with pytest.raises(KhivaError, match="null"):
            khiva.raw(name, *zeros)
        khiva.library[name](*zeros, None, None)


def test_null_places_for_results(khiva):
    handle, slot = khiva.create(SERIES), ctypes.c_void_p()
    for name, arguments in [
        ("mean", [None]),
        ("get_type", [None]),
        ("stomp_self_join", [ctypes.c_long(4), ctypes.byref(slot), None]),
    ]:
        with pytest.raises(KhivaError, match=r"202 .* null pointer"):
            khiva.raw(name, ctypes.byref(handle), *arguments)
    assert slot.value is None
    khiva.delete(handle)


ODD_ARRAYS = [
    np.zeros(0),
    np.zeros((3, 0)),
    np.ones(1),
    np.ones((1, 2)),
    np.ones((2, 2), bool),
    np.zeros((24, 2)),
    np.full((24, 2), np.nan),
    np.where(SERIES > 1, np.inf, SERIES),
    SERIES * 1e300,
    SERIES * 1j,
    SERIES.T,
    SERIES.reshape(6, 2, 2, 2),
    np.full((24, 2), -(2**63)),
    np.full((24, 2), 2**64 - 1, "u8"),
]


def odd_numbers(parameter):
    if parameter.scalar in (ctypes.c_float, ctypes.c_double):
        return [-np.inf, -1, 0, 1e-40, 0.5, 1e6, 3e38, np.inf, np.nan]
    half = 2 ** (8 * ctypes.sizeof(parameter.scalar) - 1)
    return [-half, -1, 0, 1, 2, 12, 23, 24, 25, 2**31 - 1, half - 1]


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "get_data"])
def test_odd_arrays_and_numbers(khiva, name):
    for arguments in with_each(name, lambda p: p.takes_handle, lambda _: ODD_ARRAYS):
        succeeds_or_is_refused(khiva, name, arguments)
    for arguments in with_each(name, lambda p: p.scalar and p.name != "memory", odd_numbers):
        succeeds_or_is_refused(khiva, name, arguments)


def test_messages_name_the_function_the_fault_and_the_cure(khiva):
    with pytest.raises(KhivaError) as caught:
        khiva.stomp_self_join(SERIES, 30)
    assert caught.value.message == "stomp_self_join: m is 30; use a value from 3 to 24"


def test_threads_share_arrays_and_keep_their_own_errors(khiva):
    names = [name for name in FUNCTIONS if any(p.gives_handle for p in SIGNATURES[name])]
    expected = {name: khiva.call(name, *good_arguments(name)) for name in names}
    shared = khiva.create(SERIES)

    def work(turn):
        for name in names[turn::2] + names[: turn * 20]:
            arguments = [shared if each is SERIES else each for each in good_arguments(name)]
            np.testing.assert_equal(khiva.call(name, *arguments), expected[name])
            assert khiva.refusal("mean", ctypes.c_void_p(8)) == HANDLE

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    khiva.delete(shared)


def test_an_array_may_be_replaced_or_deleted_while_others_use_it(khiva):
    x = np.random.default_rng(1).normal(size=(4000, 4))
    x = (x - x.mean(0)) / x.std(0)
    for _ in range(20):
        handle, barrier = khiva.create(x), threading.Barrier(5)

        def attempt(name, handle=handle, barrier=barrier):
            barrier.wait()
            try:
                result = khiva.call(name, handle, *[0] * name.startswith("znorm"))
            except KhivaError as error:
                return error.code
            if name == "median":
                check(result, np.median(x, axis=0, keepdims=True))
            return 0

        with ThreadPoolExecutor(5) as pool:
            calls = ["median", "delete_array", "znorm_in_place", "median", "delete_array"]
            codes = list(pool.map(attempt, calls))
        assert set(codes) <= {0, HANDLE}
        assert sorted(codes[1::3]) == [0, HANDLE]
