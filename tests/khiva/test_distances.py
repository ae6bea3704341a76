"""Distances and clustering, beside naive forms of Khiva's definitions."""

import itertools

import numpy as np
import pytest
from khiva_abi import by_column, check, z_normalised


def dtw(a, b):
    cost = np.full((len(a) + 1, len(b) + 1), np.inf)
    cost[0, 0] = 0
    for i, j in itertools.product(range(len(a)), range(len(b))):
        cost[i + 1, j + 1] = abs(a[i] - b[j]) + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
    return cost[-1, -1]


def sbd(a, b):
    return 1 - np.correlate(z_normalised(a), z_normalised(b), "full").max() / len(a)


# Each reference, and the type of its result for s64.
DISTANCES = {
    "dtw": (dtw, "i8"),
    "euclidean": (lambda a, b: np.linalg.norm(a - b), "f4"),
    "hamming": (lambda a, b: sum(a != b), "i8"),
    "manhattan": (lambda a, b: abs(a - b).sum(), "i8"),
    "sbd": (sbd, "f8"),
    "squared_euclidean": (lambda a, b: (a - b) @ (a - b), "i8"),
}


@pytest.mark.parametrize("name", DISTANCES)
def test_distances_fill_the_upper_triangle(anywhere, name):
    reference, for_integers = DISTANCES[name]
    x = np.random.default_rng(0).integers(0, 6, (11, 4)) + 10**6
    expected = np.triu([[reference(a, b) for b in x.T.astype(float)] for a in x.T.astype(float)], 1)
    for given, dtype in [("f8", "f8"), ("f4", "f4"), ("i8", for_integers)]:
        check(anywhere.call(name, x.astype(given)), expected, dtype)


def test_awkward_series(anywhere):
    nan = np.nan
    check(anywhere.sbd([[1, 5, 1], [2, 5, 2]]), [[0, nan, 0], [0, 0, nan], [0, 0, 0]])
    check(anywhere.dtw([[1, nan, 3]]), [[0, nan, 2], [0, 0, nan], [0, 0, 0]])
    check(anywhere.squared_euclidean(np.uint8([[0, 200]])), [[0, 40000], [0, 0]], "f8")


def last_nearest(distances):
    return distances.shape[1] - 1 - distances[:, ::-1].argmin(1)


def test_k_means_starts_from_zero(anywhere):
    generator = np.random.default_rng(1)
    centres = [[9, 9, 9, 0], [-4, 0, 0, 4], [0, -5, 0, -5]]
    rows = np.repeat(centres, [9, 6, 5], axis=0) + generator.normal(size=(20, 4))
    centroids = np.zeros((3, 4))
    for _ in range(30):
        labels = last_nearest(np.linalg.norm(rows[:, None] - centroids, axis=2))
        for label in set(labels):
            centroids[label] = rows[labels == label].mean(0)
    assert len(set(labels)) == 3
    actual = anywhere.k_means(rows.T, 3, 1e-10, 100)
    check(actual[0], centroids.T)
    check(actual[1], [labels], "u4")


def test_k_means_with_more_clusters_than_series(khiva):
    centroids, labels = khiva.k_means(np.int32([1, 2, 3]), 2, 1e-10, 100)
    check(centroids, [[0, 1], [0, 2], [0, 3]], "f4")
    check(labels, [1], "u4")


def aligned(x, centroid):
    if not centroid.any():
        return x
    shift = np.correlate(centroid, x, "full").argmax() - len(x) + 1
    return z_normalised(np.pad(x, len(x))[len(x) - shift :][: len(x)])


def test_k_shape_starts_from_labels_in_turn(anywhere):
    generator, t = np.random.default_rng(2), np.arange(24)
    shapes = [np.sin(t / 2 + phase) for phase in range(5)] + [1.0 * (t > at) for at in range(8, 14)]
    x = np.transpose(shapes) + 0.1 * generator.normal(size=(24, 11))
    rows, centroids, labels = by_column(z_normalised, x).T, np.zeros((2, 24)), np.arange(11) % 2
    for _ in range(4):
        for label in set(labels):
            members = np.array([aligned(row, centroids[label]) for row in rows[labels == label]])
            leading = z_normalised(np.linalg.svd(members)[2][0])
            centroids[label] = leading * np.sign(leading @ members[0])
        labels = last_nearest(np.array([[sbd(row, each) for each in centroids] for row in rows]))
    actual = anywhere.k_shape(x, 2, 0, 4)
    check(actual[0], centroids.T, tolerance=1e-6)
    check(actual[1], labels, "u4")


def test_k_shape_of_one_series_is_its_shape(khiva):
    centroids, labels = khiva.k_shape(np.arange(5.0), 2, 1e-10, 100)
    check(centroids, np.transpose([z_normalised(np.arange(5.0)), np.zeros(5)]))
    check(labels, [0], "u4")
