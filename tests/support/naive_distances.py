"""Distances and clustering straight from their definitions."""

import math

import numpy as np


def dtw(a, b, band=None, step_cost="squared"):
    n, m = len(a), len(b)
    reach = n + m if band is None else band
    costs = np.abs(np.subtract.outer(a, b)) ** (2 if step_cost == "squared" else 1)
    above = [0.0] + [math.inf] * m
    for i, row_costs in enumerate(costs.tolist()):
        row = [math.inf] * (m + 1)
        for j in range(max(i - reach - max(n - m, 0), 0), min(i + reach + max(m - n, 0) + 1, m)):
            row[j + 1] = row_costs[j] + min(above[j], above[j + 1], row[j])
        above = row
    return math.sqrt(above[m]) if step_cost == "squared" else above[m]


def z_normalized(series):
    centred = series - series[0]
    centred = centred - centred.mean()
    return centred / centred.std() if centred.any() else centred


def correlations(a, b):
    """Entry i is for b delayed by i + 1 - len(b)."""
    return np.correlate(z_normalized(a), z_normalized(b), "full") / math.sqrt(len(a) * len(b))


def sbd(a, b):
    return 0.0 if np.ptp(a) == np.ptp(b) == 0 else 1 - correlations(a, b).max()


METRICS = {
    "dtw": dtw,
    "sbd": sbd,
    "euclidean": math.dist,
    "squared_euclidean": lambda a, b: ((a - b) ** 2).sum(),
    "manhattan": lambda a, b: np.abs(a - b).sum(),
    "hamming": lambda a, b: (a != b).sum(),
}


def distance(a, b, metric, **options):
    a, b = np.asarray(a, float), np.asarray(b, float)
    if not all(len(series) and np.isfinite(series).all() for series in (a, b)):
        return math.nan
    return METRICS[metric](a, b, **options)


def between(rows, others, metric, **options):
    return np.array([[distance(a, b, metric, **options) for b in others] for a in rows], float)


def pairwise(rows, metric, **options):
    matrix = np.zeros((len(rows), len(rows)))
    for i, j in zip(*np.triu_indices(len(rows)), strict=True):
        matrix[i, j] = matrix[j, i] = distance(rows[i], rows[j], metric, **options)
    return matrix


def mean_centroid(members, _old):
    return members[0] + (members - members[0]).mean(axis=0)


def shape_centroid(members, old):
    n = len(old)
    aligned = []
    for member in map(z_normalized, members):
        delay = correlations(old, member).argmax() + 1 - n if old.any() else 0
        aligned.append(z_normalized(np.pad(member, n)[n - delay : 2 * n - delay]))
    aligned = np.array(aligned)
    if not aligned.any():
        return np.zeros(n)
    shape = z_normalized(np.linalg.eigh(aligned.T @ aligned)[1][:, -1])
    return shape if (aligned @ shape).sum() >= 0 else -shape


METHODS = {
    "k_means": (math.dist, mean_centroid),
    "k_shape": (lambda a, b: 1 - correlations(a, b).max(), shape_centroid),
}


def cluster(method, rows, centroids, max_iterations=100):
    """The centroids, labels, distances and rounds."""
    measure, centroid_of = METHODS[method]
    centroids = [z_normalized(c) if method == "k_shape" else c for c in centroids]
    labels = None
    for rounds in range(max_iterations + 1):
        table = np.array([[measure(c, row) for c in centroids] for row in rows])
        before, labels = labels, table.argmin(axis=1)
        if np.array_equal(before, labels) or rounds == max_iterations:
            return np.array(centroids), labels, table.min(axis=1), rounds
        centroids = [
            centroid_of(rows[labels == k], old) if k in labels else old
            for k, old in enumerate(centroids)
        ]
