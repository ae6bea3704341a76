"""Lines, least squares and polynomials."""

import dataclasses
import math
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kalta
from kalta import polynomial
from kalta.linalg import least_squares
from kalta.regression import linear


def noise(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def exact_line(x, y):
    """For an even number of points, where Student's law is a finite sum."""
    x, y = (np.array([Fraction(value) for value in values.tolist()]) for values in (x, y))
    dx, dy = x - x.mean(), y - y.mean()
    slope = (dx @ dy) / (dx @ dx)
    left = 1 - (dx @ dy) ** 2 / ((dx @ dx) * (dy @ dy))
    freedom = len(x) - 2
    r = math.copysign(math.sqrt(1 - left), slope)
    terms = sum(math.comb(2 * k, k) * (left / 4) ** k for k in range(freedom // 2))
    error = math.sqrt(left * (dy @ dy) / (dx @ dx) / freedom)
    return float(slope), float(y.mean() - slope * x.mean()), r, 1 - abs(r) * terms, error


def fields(line):
    return np.array(dataclasses.astuple(line))


def test_lines_follow_the_definition():
    xs = [noise(4), np.arange(30.0), 1.7e9 + np.arange(50.0), noise(12)]
    ys = [
        noise(4, 1)[:, 0],
        noise(30) + 0.05 * xs[1],
        1e9 + noise(50),
        1e-7 * noise(12)[::-1] - xs[3],
    ]
    expected = np.array([exact_line(x, y) for x, y in zip(xs, ys, strict=True)]).T
    assert_allclose(fields(linear(xs, ys)), expected, rtol=1e-8, atol=1e-15)
    assert_array_equal(fields(linear(None, ys[1])), fields(linear(xs, ys))[:, 1])


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ([1, 2, 3, 4], [3, 5, 7, 9], [2, 1, 1, 0, 0]),
        ([1, 2, 3], [0.1, 0.1, 0.1], [0, 0.1, 0, 1, 0]),
        ([0, 2], [1, 0], [-0.5, 1, -1, np.nan, np.nan]),
        ([2, 2, 2], [1, 2, 3], np.nan),
        ([1, 2, 3], [1, np.nan, 3], np.nan),
        ([1], [1], np.nan),
        (None, np.empty(0), np.nan),
    ],
)
def test_degenerate_lines(x, y, expected):
    assert_array_equal(fields(linear(x, y)), expected)


def test_lines_against_scipy():
    stats = import_module("scipy.stats")
    x, y = noise(201), noise(3, 201) + np.outer([0, 0.2, 3], noise(201))
    expected = np.array([tuple(stats.linregress(x, row)) for row in y]).T
    assert_allclose(fields(linear(x, y)), expected, rtol=1e-10)


@pytest.mark.parametrize(
    "a",
    [noise(30, 4), noise(3, 7), noise(9, 2) @ noise(2, 5), np.zeros((3, 2)), 1e200 * noise(5, 5)],
    ids=["tall", "wide", "singular", "zero", "huge"],
)
def test_least_squares(a):
    b = noise(3, len(a))
    expected = np.linalg.lstsq(a, b.T)[0].T
    b[1, 0], expected[1] = np.inf, np.nan
    assert_allclose(least_squares(a, b), expected, rtol=1e-10)
    assert_allclose(least_squares(a, b[0]), expected[0], rtol=1e-10)


@pytest.mark.filterwarnings("ignore:Polyfit may be poorly conditioned")
@pytest.mark.parametrize("degree", [0, 1, 3, 6])
def test_polynomial_fit(degree):
    xs = [noise(40), 5 + noise(9), noise(3), np.array([2.0, 2, 2, 5]), np.array([3.0])]
    ys = [np.cos(np.arange(len(x))) for x in xs]
    expected = [np.polyfit(x, y, degree) for x, y in zip(xs, ys, strict=True)]
    assert_allclose(polynomial.fit(xs, ys, degree), expected, rtol=1e-6)


def test_a_fit_far_from_zero_keeps_its_digits():
    time = np.arange(100.0)
    found = polynomial.fit(1e9 + time, 1e9 + 2 * time**2, 2)
    assert_allclose(found, [2, -4e9, 2e18 + 1e9], rtol=1e-12)


def test_degenerate_fits():
    found = polynomial.fit(None, [[7, 7, 7], [1, np.nan, 3], []], 1)
    assert_array_equal(found, [[0, 7], [np.nan] * 2, [np.nan] * 2])


@pytest.mark.parametrize(
    "roots",
    [[], [3], [2 + 1j, 2 - 1j, 0, 0, -4], [1e8, 1e3, 1, 1e-4, 1e-9], [1j, -1j], range(8, 0, -1)],
    ids=str,
)
def test_roots(roots):
    coefficients = np.append([0, 0], 3 * np.poly(roots))
    assert_allclose(polynomial.roots(coefficients), list(roots), rtol=1e-9)


def test_roots_of_a_batch():
    rows = [noise(41), [1, 0, 0, 0, 0, 0, -1], [0, 0], []]
    for row, found in zip(rows, polynomial.roots(rows), strict=True):
        assert_allclose(found, np.sort_complex(np.roots(row))[::-1], atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: linear([1, 2], [1, 2, 3]), "3 points but x has 2"),
        (lambda: least_squares(np.ones((2, 2)), [1, 2, 3]), "a has 2 rows"),
        (lambda: least_squares([[np.nan]], [1]), "NaN"),
        (lambda: least_squares(np.ones((2, 0)), [1, 2]), "empty"),
        (lambda: polynomial.fit(None, [1, 2], -1), "degree is -1"),
        (lambda: polynomial.roots([1, np.inf]), "NaN or infinity"),
        (lambda: polynomial.roots([1e-300, 1e300]), "overflow"),
        (lambda: polynomial.roots(np.ones(1002)), "at most 1000"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(kalta.InvalidArgument, match=message):
        call()
