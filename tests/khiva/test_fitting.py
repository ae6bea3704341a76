"""Least squares, polynomials, lines and groups, beside NumPy."""

import itertools
import math

import numpy as np
import pytest
from khiva_abi import ARGUMENT, SIZE, by_column, check

AGGREGATES = [np.mean, np.median, np.min, np.max, np.std, np.var, np.mean]


def noise(*shape):
    return np.random.default_rng(shape).normal(size=shape)


@pytest.mark.parametrize(("rows", "columns"), [(7, 3), (3, 3), (3, 7)])
def test_least_squares(khiva, rows, columns):
    a, b = noise(rows, columns), noise(rows, 2)
    check(khiva.lls(a, b), np.linalg.pinv(a) @ b)
    a[:, 1] = a[:, 0]
    check(khiva.lls(a, b), np.linalg.pinv(a) @ b)


def test_polynomial_fit(khiva):
    x, y = noise(9), noise(9, 3)
    check(khiva.polyfit(x, y, 4), np.polyfit(x, y, 4))
    check(khiva.polyfit(np.int32([0, 1, 2]), np.int32([1, 2, 4]), 2), [0.5, 0.5, 1], "f4")


def test_roots_fall_by_real_part(khiva):
    p = noise(6, 3)
    check(khiva.roots(p), by_column(lambda each: np.sort_complex(np.roots(each))[::-1], p), "c8")
    check(khiva.roots([1, 0, -4, 0]), [2, 0, -2], "c8")
    check(khiva.roots([0, 1, -3]), [3, complex(np.nan, np.nan)], "c8")


def line(y, x=None):
    """Slope, intercept, r, p and standard error, with p by integrating Student's density."""
    x = np.arange(len(y)) if x is None else x
    (slope, intercept), r, free = np.polyfit(x, y, 1), np.corrcoef(x, y)[0, 1], len(y) - 2
    nodes, weights = np.polynomial.legendre.leggauss(40)
    half = math.asin(abs(r)) / 2
    area = half * weights @ np.cos(half * (nodes + 1)) ** (free - 1)
    p = 1 - 2 * area * math.gamma((free + 1) / 2) / math.gamma(free / 2) / math.sqrt(math.pi)
    return slope, intercept, r, p, math.sqrt((1 - r * r) * y.var() / x.var() / free)


def check_lines(actual, expected):
    for got, wanted in zip(actual, expected, strict=True):
        check(got, [wanted], tolerance=1e-7)


def test_lines(khiva):
    x, y = noise(12, 3), noise(13, 3)[1:] + np.array([0, 0, 1e6])
    check_lines(
        khiva.linear(x, y), np.transpose([line(*pair) for pair in zip(y.T, x.T, strict=True)])
    )
    check_lines(khiva.linear_trend(y), by_column(line, y)[[3, 2, 1, 0, 4]])
    check_lines(khiva.linear([1, 2, 3], [5, 3, 1]), [[-2], [7], [-1], [0], [0]])


@pytest.mark.parametrize("code", range(7))
def test_the_trend_of_chunks_pads_the_last_with_zeros(khiva, code):
    y, aggregate = 5 + noise(18, 2), np.mean if code == 5 else AGGREGATES[code]
    chunks = aggregate(np.pad(y, [(0, 2), (0, 0)]).reshape(5, 4, 2), axis=1)
    check_lines(khiva.aggregated_linear_trend(y, 4, code), by_column(line, chunks))


@pytest.mark.parametrize("code", range(7))
def test_each_run_of_keys_is_aggregated_over_all_its_rows(khiva, code):
    table = np.random.default_rng(0).integers(0, [2, 2, 50, 50, 50], (20, 5))
    runs = [key for key, _ in itertools.groupby(map(tuple, table[:, :2]))]
    expected = [AGGREGATES[code](table[(table[:, :2] == key).all(1), 2:4], axis=0) for key in runs]
    check(khiva.group_by(table, code, 2, 2), expected, "i8" if code in (2, 3) else "f8")


def test_misfits_are_refused(khiva):
    assert khiva.refusal("lls", noise(3, 2), noise(4)) == SIZE
    assert khiva.refusal("polyfit", noise(4, 2), noise(4, 2), 1) == SIZE
    assert khiva.refusal("linear", noise(4, 2), noise(4, 3)) == SIZE
    assert khiva.refusal("linear_trend", noise(2)) == SIZE
    assert khiva.refusal("aggregated_linear_trend", noise(8), 4, 0) == ARGUMENT
    assert khiva.refusal("group_by", noise(4, 2), 0, 1, 2) == ARGUMENT
