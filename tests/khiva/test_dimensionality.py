"""Shorter forms of series, beside naive forms of Khiva's definitions."""

import itertools
import math
from fractions import Fraction
from statistics import NormalDist

import numpy as np
import pytest
from khiva_abi import ARGUMENT, SIZE, by_column, check


@pytest.fixture(params=[2, 3, 24, 25])
def points(request):
    generator = np.random.default_rng(request.param)
    steps = generator.uniform(0.5, 2, request.param), generator.normal(size=request.param)
    return np.cumsum(steps, axis=1).T


def gaps(points, first, last):
    """How far the points of a stretch lie above its chord."""
    x, y = points[first : last + 1].T
    return y - np.interp(x, x[[0, -1]], y[[0, -1]])


def cost(points, first, last):
    return sum(gaps(points, first, last) ** 2)


def twice_the_area(a, b, c):
    return abs((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]))


@pytest.mark.parametrize("bins", [1, 3, 4, 5, 8, 9, 12])
def test_paa(khiva, bins):
    def means(x):
        if len(x) % bins == 0:
            return x.reshape(bins, -1).mean(1)
        ends = [Fraction((j + 1) * len(x), bins) - 1 for j in range(bins)]
        return [
            x[math.ceil(a) : math.floor(b) + 1].mean() for a, b in itertools.pairwise([0, *ends])
        ]

    x = np.random.default_rng(0).integers(0, 50, (12, 3))
    check(khiva.paa(x, bins), by_column(means, x))
    check(khiva.paa(x.astype("i2"), bins), by_column(means, x), "f4")


def test_pip(khiva, points):
    kept = [0, len(points) - 1]
    while len(kept) < min(7, len(points)):
        x, y = points.T
        kept = sorted([*kept, abs(y - np.interp(x, x[kept], y[kept])).argmax()])
    check(khiva.pip(points, 7), points[kept])


def test_ramer_douglas_peucker(khiva, points):
    def between(first, last):
        a, b = points[first], points[last]
        away = [twice_the_area(a, b, p) / math.dist(a, b) for p in points[first:last]]
        split = first + np.argmax(away)
        return [*between(first, split), split, *between(split, last)] if max(away) > 0.6 else []

    last = len(points) - 1
    check(khiva.ramer_douglas_peucker(points, 0.6), points[[0, *between(0, last), last]])


def test_visvalingam(khiva, points):
    kept = list(points)
    while len(kept) > 6:
        del kept[1 + np.argmin([twice_the_area(*kept[i : i + 3]) for i in range(len(kept) - 2)])]
    check(khiva.visvalingam(points, 6), kept)


@pytest.mark.parametrize("max_error", [0.5, 4, 1e6])
def test_pla_bottom_up(khiva, points, max_error):
    ends = list(range(len(points) // 2 * 2))
    while len(ends) > 4:
        least, at = min((cost(points, ends[i], ends[i + 3]), i) for i in range(0, len(ends) - 2, 2))
        if least >= max_error:
            break
        del ends[at + 1 : at + 3]
    check(khiva.pla_bottom_up(points, max_error), points[ends])


@pytest.mark.parametrize("max_error", [1e-6, 0.5, 4, 1e6])
def test_pla_sliding_window(khiva, points, max_error):
    ends, first, n = [], 0, len(points)
    while first < n:
        last = first
        while last + 1 < n and cost(points, first, last + 1) < max_error:
            last += 1
        last += last == n - 2
        ends += [first, last]
        first = last + 1
    check(khiva.pla_sliding_window(points, max_error), points[ends])


def test_sax(khiva, points):
    x, y = points.T
    breakpoints = [NormalDist(y.mean(), y.std()).inv_cdf(k / 5) for k in range(1, 5)]
    symbols = [sum(edge < value for edge in breakpoints) for value in y]
    check(khiva.sax(points, 5), np.transpose([x, symbols]))


def test_sax_on_a_breakpoint_and_of_awkward_series(khiva):
    for y, symbols in [([4, 5, 6], [0, 0, 1]), ([5] * 3, [0] * 3), ([1, np.nan, 2], [np.nan] * 3)]:
        check(khiva.sax(np.float32([[1, 2, 3], y]).T, 2), np.transpose([[1, 2, 3], symbols]), "f4")


def test_misfits_are_refused(khiva):
    assert khiva.refusal("pip", np.ones((5, 3)), 3) == SIZE
    assert khiva.refusal("pla_bottom_up", np.ones((1, 2)), 1) == SIZE
    assert khiva.refusal("visvalingam", np.ones((5, 2)), 1) == ARGUMENT
    assert khiva.refusal("paa", np.ones(5), 6) == ARGUMENT
