"""Slow, obvious references for the mining operations, built on whole matrices of distances."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def walk(size, seed=0):
    return np.random.default_rng(seed).normal(size=size).cumsum()


def windows(series, window, normalize=True):
    """In extended precision, with NaN in those that hold a gap. A constant one normalises to 0."""
    series = np.asarray(series, np.longdouble)
    rows = sliding_window_view(np.where(np.isfinite(series), series, np.nan), window)
    if not normalize:
        return rows
    rows = rows - rows[:, :1]
    rows = rows - rows.mean(axis=1, keepdims=True)
    deviation = np.sqrt((rows * rows).mean(axis=1, keepdims=True))
    return (rows / np.where(deviation == 0, 1, deviation)).astype(np.float64)


def distances(queries, rows):
    """From each of some windows to each of others; infinite for gaps."""
    table = np.empty((len(queries), len(rows)))
    for query, out in zip(queries, table, strict=True):
        gaps = rows - query
        out[:] = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    return np.where(np.isnan(table), np.inf, table)


def join(a, window, b, normalize=True):
    return distances(windows(a, window, normalize), windows(b, window, normalize))


def self_join(series, window, normalize=True, exclusion=None, rows=None):
    """Those rows of the matrix, or all, with infinity in the exclusion zone."""
    every = windows(series, window, normalize)
    rows = np.arange(len(every)) if rows is None else rows
    lags = np.abs(rows[:, None] - np.arange(len(every)))
    exclusion = -(-window // 4) if exclusion is None else exclusion
    return np.where(lags > exclusion, distances(every[rows], every), np.inf)


def warped(query, rows, band):
    """Dynamic time warping from the query to each row, by the textbook's table."""
    size = len(query)
    above = np.full((size + 1, len(rows)), np.inf, rows.dtype)
    above[0] = 0
    for i in range(size):
        here = np.full_like(above, np.inf)
        for j in range(max(i - band, 0), min(i + band + 1, size)):
            before = np.minimum(np.minimum(above[j], above[j + 1]), here[j])
            here[j + 1] = (rows[:, j] - query[i]) ** 2 + before
        above = here
    return np.where(np.isnan(above[size]), np.inf, np.sqrt(above[size])).astype(np.float64)


def assert_close(actual, exact, normalize=True):
    """Within the promised tolerance, which for plain distances is relative."""
    tolerance = {"atol": 1e-6, "rtol": 0} if normalize else {"atol": 0, "rtol": 1e-6}
    np.testing.assert_allclose(actual, exact, **tolerance)


def assert_nearest(distance, index, matrix, normalize=True):
    """Each row has its least distances in the matrix, and names neighbors at those."""
    distance, index = distance.reshape(len(matrix), -1), index.reshape(len(matrix), -1)
    assert_close(distance, np.sort(matrix, axis=1)[:, : distance.shape[1]], normalize)
    named = np.where(index >= 0, np.take_along_axis(matrix, np.maximum(index, 0), axis=1), np.inf)
    assert_close(distance, named, normalize)
    assert ((index >= 0) == np.isfinite(distance)).all()
    ordered = np.sort(index, axis=1)
    assert not ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any()


def assert_greedy(start, distance, exact, top, exclusion, normalize=True):
    """Each pick is the least that those before it leave, and none is missing."""
    left = exact.copy()
    for position, value in zip(start, distance, strict=True):
        assert_close([value, value], [left[position], left.min()], normalize)
        left[max(position - exclusion, 0) : position + exclusion + 1] = np.inf
    assert len(start) == top or (len(start) < top and np.isinf(left).all())
