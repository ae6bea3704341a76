import itertools
import math
import statistics
from fractions import Fraction
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kalta
from kalta import dimensionality


def lines():
    """Each is (x, y). Whole numbers give exact ties."""
    random = np.random.default_rng(0)
    plain = {
        "walk": random.normal(size=101).cumsum(),
        "whole numbers": random.integers(-2, 3, 70).cumsum(),
        "square wave": np.tile([0, 0, 0, 4, 4, 4], 14),
        "constant": np.full(9, 0.1),
        "large offset": 1e9 + random.normal(size=40),
        "steep": 1e5 * np.arange(40) + random.normal(size=40),
        **{f"{n} points": random.normal(size=n) * 3 for n in range(4)},
    }
    found = {name: (np.arange(len(y)), y) for name, y in plain.items()}
    found["timestamps"] = (1.7e9 + random.integers(1, 9, 50).cumsum(), random.normal(size=50))
    found["repeated x"] = (random.integers(0, 2, 30).cumsum(), random.normal(size=30))
    found["loop"] = (np.array([0, 3, 4, 1, -2, 0]), np.array([0, 1, 5, 6, 2, 0]))
    return found


def cross(points, a, b, i):
    (xa, ya), (xb, yb), (x, y) = points[a], points[b], points[i]
    return abs((y - ya) * (xb - xa) - (x - xa) * (yb - ya))


def vertical_gap(points, a, b, i):
    run = points[b][0] - points[a][0]
    return cross(points, a, b, i) / abs(run) if run else abs(points[i][1] - points[a][1])


def error(points, first, last):
    return sum(vertical_gap(points, first, last, i) ** 2 for i in range(first, last + 1))


def pip(points, count):
    kept = sorted({0, len(points) - 1}) if points else []
    while len(kept) < min(count, len(points)):
        stretches = itertools.pairwise(kept)
        gaps = {i: vertical_gap(points, a, b, i) for a, b in stretches for i in range(a + 1, b)}
        kept = sorted([*kept, max(gaps, key=gaps.get)])
    return kept


def ramer_douglas_peucker(points, epsilon):
    if len(points) < 3:
        return list(range(len(points)))
    length = math.dist(points[0], points[-1])
    gaps = [
        cross(points, 0, -1, i) / length if length else math.dist(points[0], points[i])
        for i in range(len(points))
    ]
    if max(gaps) <= epsilon:
        return [0, len(points) - 1]
    split = gaps.index(max(gaps))
    rest = ramer_douglas_peucker(points[split:], epsilon)[1:]
    return ramer_douglas_peucker(points[: split + 1], epsilon) + [split + i for i in rest]


def visvalingam(points, count):
    kept = list(range(len(points)))
    while len(kept) > count:
        areas = [cross(points, a, b, i) for a, i, b in zip(kept, kept[1:], kept[2:], strict=False)]
        del kept[1 + areas.index(min(areas))]
    return kept


def pla_sliding_window(points, max_error):
    segments = []
    for i in range(len(points)):
        if segments and error(points, segments[-1][0], i) < max_error:
            segments[-1][1] = i
        else:
            segments.append([i, i])
    return segments


def pla_bottom_up(points, max_error, min_segments=1):
    segments = [[i, min(i + 1, len(points) - 1)] for i in range(0, len(points), 2)]
    while len(segments) > min_segments:
        errors = [error(points, a[0], b[1]) for a, b in itertools.pairwise(segments)]
        if min(errors) >= max_error:
            break
        i = errors.index(min(errors))
        segments[i][1] = segments.pop(i + 1)[1]
    return segments


SIMPLIFICATIONS = [
    (pip, (12,)),
    (ramer_douglas_peucker, (0,)),
    (ramer_douglas_peucker, (1.3,)),
    (visvalingam, (12,)),
    (pla_sliding_window, (5,)),
    (pla_bottom_up, (5,)),
    (pla_bottom_up, (math.inf, 3)),
]


@pytest.mark.parametrize(("naive", "settings"), SIMPLIFICATIONS)
def test_simplifications_follow_their_definitions(naive, settings):
    xs, ys = zip(*lines().values(), strict=True)
    found = getattr(dimensionality, naive.__name__)(ys, *settings, x=xs)
    for name, x, y, result in zip(lines(), xs, ys, found, strict=True):
        exact = [(Fraction(a), Fraction(b)) for a, b in zip(x.tolist(), y.tolist(), strict=True)]
        assert result.tolist() == naive(exact, *settings), name


@pytest.mark.parametrize(("naive", "settings"), SIMPLIFICATIONS)
def test_one_series_and_its_x(naive, settings):
    simplify = getattr(dimensionality, naive.__name__)
    x, y = lines()["walk"]
    assert_array_equal(simplify(y, *settings), simplify([-y, y], *settings, x=x)[1])
    with pytest.raises(kalta.InvalidArgument, match="series 1 or its x holds NaN"):
        simplify([[1, 2], [1, np.nan]], *settings)
    with pytest.raises(kalta.InvalidArgument, match="has 101 points but x has 100"):
        simplify(y, *settings, x=x[1:])
    with pytest.raises(kalta.InvalidArgument, match="is -1; use at least"):
        simplify(y, -1)


def test_long_regular_series_are_not_quadratic():
    zigzag = np.arange(300_000) % 2
    assert len(dimensionality.ramer_douglas_peucker(zigzag, 0.1)) == len(zigzag)
    for pla in (dimensionality.pla_sliding_window, dimensionality.pla_bottom_up):
        assert pla(np.arange(300_000), 1).tolist() == [[0, 299_999]]


def naive_paa(series, segments):
    return series[0] + np.repeat(series - series[0], segments).reshape(segments, -1).mean(axis=1)


@pytest.mark.parametrize("segments", [1, 2, 7, 9])
def test_paa(segments):
    rows = [y for _, y in lines().values() if len(y) >= segments]
    expected = [naive_paa(y, segments) for y in rows]
    assert_allclose(dimensionality.paa(rows, segments), expected, rtol=1e-15, atol=1e-13)


def test_a_frame_of_one_column_is_one_series():
    table = pd.DataFrame({"time": pd.date_range("2024", periods=4), "level": [1, 3, 5, 9]})
    assert_array_equal(dimensionality.paa(table, 2), [2, 7])


def test_a_gap_spoils_only_its_own_segments():
    assert_array_equal(dimensionality.paa([1, 3, np.inf, 0, 5, 5], 3), [2, np.nan, 5])
    assert_array_equal(dimensionality.sax([[1, np.nan], [1, 2]], 4), [[-1, -1], [0, 3]])


@pytest.mark.parametrize("alphabet_size", [1, 2, 5, 26])
@pytest.mark.parametrize("segments", [None, 7])
def test_sax(alphabet_size, segments):
    rows = [lines()[name][1] for name in ("walk", "large offset", "timestamps")]
    quantile = statistics.NormalDist().inv_cdf
    breakpoints = [quantile(i / alphabet_size) for i in range(1, alphabet_size)]
    for y, word in zip(rows, dimensionality.sax(rows, alphabet_size, segments), strict=True):
        centred = (y - y[0]) - (y - y[0]).mean()
        z = naive_paa(centred / centred.std(), segments or len(y))
        assert_array_equal(word, np.searchsorted(breakpoints, z, "right"))


def test_a_value_on_a_breakpoint_takes_the_higher_symbol():
    words = dimensionality.sax([[4, 5, 6], [0.1, 0.2, 0.3], [7, 7, 7]], 2)
    assert_array_equal(words, [[0, 1, 1], [0, 1, 1], [1, 1, 1]])


def test_refusals():
    with pytest.raises(kalta.InvalidArgument, match="use at most 3"):
        dimensionality.paa([1, 2, 3], 4)
    with pytest.raises(kalta.InvalidArgument, match="segments is 0"):
        dimensionality.sax([1, 2, 3], 4, 0)
    with pytest.raises(kalta.InvalidArgument, match="alphabet_size is 0"):
        dimensionality.sax([1, 2, 3], 0)
    with pytest.raises(kalta.InvalidArgument, match="x has 2 series"):
        dimensionality.pip(np.ones((3, 4)), 2, x=np.ones((2, 4)))


def test_against_tslearn():
    piecewise = import_module("tslearn.piecewise")
    rows = np.random.default_rng(3).normal(size=(5, 60)).cumsum(axis=1)
    z = (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)
    means = piecewise.PiecewiseAggregateApproximation(12).fit_transform(rows)
    assert_allclose(dimensionality.paa(rows, 12), means[..., 0])
    words = piecewise.SymbolicAggregateApproximation(12, 7).fit_transform(z)
    assert_array_equal(dimensionality.sax(rows, 7, 12), words[..., 0])
