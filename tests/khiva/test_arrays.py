import ctypes
import itertools
import operator

import numpy as np
import pytest
from khiva_abi import (
    ARGUMENT,
    DTYPES,
    MEMORY,
    MIXED_TYPES,
    SIZE,
    TYPE,
    UNSUPPORTED,
    KhivaError,
    check,
)

RISING = [np.dtype(code) for code in "? u1 i2 u2 i4 u4 i8 u8 f4 f8 c8 c16".split()]  # noqa: SIM905


def sample(dtype, shape=(3, 4, 2, 2), seed=0):
    """Small positive values, with fractions and imaginary parts where the type has them."""
    real, imaginary = np.random.default_rng(seed).integers(4, 20, (2, *shape)) / 4
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def promoted(a, b):
    if {a, b} == {np.dtype("f8"), np.dtype("c8")}:
        return np.dtype("c16")
    return max(a, b, key=RISING.index)


def ordering(comparison):
    return lambda a, b: comparison(abs(a), abs(b))


# Each operator's reference, and the kinds of type that it takes.
OPERATORS = {
    "add": (operator.add, "biufc"),
    "sub": (operator.sub, "biufc"),
    "mul": (operator.mul, "biufc"),
    "div": (lambda a, b: a // b if a.dtype.kind == "i" else a / b, "biufc"),
    "mod": (np.fmod, "biuf"),
    "pow": (operator.pow, "biufc"),
    "lt": (ordering(operator.lt), "biufc"),
    "gt": (ordering(operator.gt), "biufc"),
    "le": (ordering(operator.le), "biufc"),
    "ge": (ordering(operator.ge), "biufc"),
    "eq": (operator.eq, "biufc"),
    "ne": (operator.ne, "biufc"),
    "bitand": (operator.and_, "biu"),
    "bitor": (operator.or_, "biu"),
    "bitxor": (operator.xor, "biu"),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_operators_on_every_pair_of_types(khiva, name):
    reference, kinds = OPERATORS[name]
    for left, right in itertools.product(DTYPES, repeat=2):
        a, b, dtype = sample(left, (4, 3), 1), sample(right, (4, 3), 2), promoted(left, right)
        if dtype.kind not in kinds:
            assert khiva.refusal(f"khiva_{name}", a, b) == TYPE
            continue
        wide = {"f": "f8", "c": "c16"}.get(dtype.kind, "i8")
        expected = reference(a.astype(wide), b.astype(wide))
        dtype = bool if expected.dtype == bool else dtype
        check(khiva.call(f"khiva_{name}", a, b), expected.astype(dtype), dtype)
    assert khiva.refusal(f"khiva_{name}", np.int32([1, 2]), np.int32([[1, 2]])) == SIZE


def test_integers_truncate_wrap_and_keep_every_bit(khiva):
    least, most = -(2**63), 2**63 - 1
    check(khiva.khiva_div([-7, 7, least], [2, -1, -1]), [-3, -7, least], "i8")
    check(khiva.khiva_mod([-7, 7, least], [2, -4, -1]), [-1, 3, 0], "i8")
    check(khiva.khiva_add([most, most - 2], [1, 1]), [least, most - 1], "i8")
    check(khiva.khiva_pow([3, 2, -1, 0], [39, -1, -3, 0]), [3**39, 0, -1, 1], "i8")
    check(khiva.khiva_lt(np.int32([-1]), np.uint32([1])), [False], bool)
    check(khiva.khiva_div([1.0, 0.0], [0.0, 0.0]), [np.inf, np.nan])
    for name, right in [("div", 0), ("mod", 0), ("pow", -1)]:
        assert khiva.refusal(f"khiva_{name}", [0], [right]) == ARGUMENT


def test_shifts_and_negation(khiva):
    check(khiva.khiva_bitshiftl(np.uint8([1, 255]), 4), [16, 4080], "i4")
    check(khiva.khiva_bitshiftl([1, -1], 40), [2**40, -(2**40)], "i8")
    check(khiva.khiva_bitshiftr(np.int32([-9, 9]), 1), [-5, 4], "i4")
    check(khiva.khiva_bitshiftr(np.uint64([2**63]), 63), [1], "u8")
    check(khiva.khiva_not([0.0, 0.5, np.nan]), [True, False, False], bool)
    check(khiva.khiva_not([0j, 1j]), [True, False], bool)
    assert khiva.refusal("khiva_bitshiftl", np.int32([1]), 32) == ARGUMENT
    assert khiva.refusal("khiva_bitshiftr", [1.0], 1) == TYPE


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_rearranging(khiva, dtype):
    a = sample(dtype)
    check(khiva.copy(a), a, dtype)
    check(khiva.khiva_transpose(a, False), a.swapaxes(0, 1), dtype)
    check(khiva.khiva_transpose(a, True), a.swapaxes(0, 1).conj(), dtype)
    check(khiva.khiva_col(a, -1), a[:, 3:], dtype)
    check(khiva.khiva_cols(a, 1, -2), a[:, 1:3], dtype)
    check(khiva.khiva_row(a, 1), a[1:2], dtype)
    check(khiva.khiva_rows(a, -3, 1), a[:2], dtype)
    for dim in range(4):
        b = sample(dtype, seed=1).take([1], dim)
        check(khiva.join(dim, a, b), np.concatenate([a, b], dim), dtype)
    for code, target in enumerate(DTYPES):
        check(khiva.khiva_as(a, code), (a if target.kind == "c" else a.real).astype(target), target)


def test_conversions_that_c_leaves_undefined(khiva):
    check(khiva.khiva_as([-1.9, 300.5, np.nan, np.inf], DTYPES.index("u1")), [255, 44, 0, 0], "u1")


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_matrix_product(khiva, dtype):
    a, b = sample(dtype, (3, 4, 2)), sample(dtype, (4, 5, 2), 1)
    check(khiva.khiva_matmul(a, b), np.einsum("iks,kjs->ijs", a, b), dtype)


def test_empty_arrays(khiva):
    empty, full = np.zeros(0), np.ones((2, 3))
    check(khiva.khiva_add(empty, empty), empty)
    check(khiva.khiva_transpose(empty, False), np.zeros((1, 0)))
    check(khiva.join(1, empty, full), full)


def test_misfits_are_refused(khiva):
    a = sample("f8", (3, 4))
    assert khiva.refusal("join", 0, a, a.T) == SIZE
    assert khiva.refusal("join", 4, a, a) == ARGUMENT
    assert khiva.refusal("join", 0, a, a.astype("f4")) == MIXED_TYPES
    assert khiva.refusal("khiva_matmul", a, a) == SIZE
    assert khiva.refusal("khiva_matmul", [1], [1]) == TYPE
    assert khiva.refusal("khiva_col", a, 4) == ARGUMENT
    assert khiva.refusal("khiva_row", a, -4) == ARGUMENT
    assert khiva.refusal("khiva_rows", a, 2, 1) == ARGUMENT
    assert khiva.refusal("khiva_as", a, 12) == TYPE
    assert khiva.refusal("from_arrayfire", ctypes.c_void_p(8)) == UNSUPPORTED


@pytest.mark.parametrize(
    ("dims", "code", "expected"),
    [
        ([], 0, ARGUMENT),
        ([1] * 5, 0, ARGUMENT),
        ([-1], 0, SIZE),
        ([2**32] * 2, 0, MEMORY),
        ([1], -1, TYPE),
    ],
)
def test_bad_descriptions_are_refused(khiva, dims, code, expected):
    extents = (ctypes.c_longlong * 5)(*dims)
    with pytest.raises(KhivaError) as caught:
        khiva.create_array(ctypes.c_double(), len(dims), extents, code)
    assert caught.value.code == expected


def test_display_prints_a_line_for_each_row(khiva, capfd):
    khiva.display([[1.5, 2], [3, 4], [5, 6]])
    lines = [line.split() for line in capfd.readouterr().out.strip().splitlines()]
    assert lines == [["f64", "[3", "2", "1", "1]"], ["1.5", "2"], ["3", "4"], ["5", "6"]]
