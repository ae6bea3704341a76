import pickle
from importlib import import_module

import naive_distances as naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kalta
from kalta.clustering import k_means, k_shape

methods = pytest.mark.parametrize("cluster", [k_means, k_shape])


def walks(count, length):
    return np.random.default_rng(count).normal(size=(count, length)).cumsum(axis=1)


def planted(shifted):
    """Noisy copies of three shapes, and the shape of each."""
    random = np.random.default_rng(2)
    time = np.linspace(-8, 8, 64)
    shapes = np.exp(-(time**2) / 4) * [np.ones(64), np.sin(2 * time), np.sin(6 * time)]
    truth = random.integers(3, size=60)
    rows = shapes[truth] + random.normal(scale=0.03, size=(60, 64))
    if shifted:
        rows = [np.roll(row, random.integers(-9, 9)) * random.uniform(1, 50) + 7 for row in rows]
    return np.array(rows), truth


def awkward_batches():
    with_constants = walks(20, 16)
    with_constants[[1, 9]] = [[2], [-1]]
    return {
        "walks": (walks(45, 33), 4),
        "many clusters": (walks(50, 12), 35),
        "constants": (with_constants, 3),
        "large offset": (1e9 + walks(21, 20), 3),
        "short": (walks(12, 3), 2),
        "one point": (walks(6, 1), 2),
    }


@methods
@pytest.mark.parametrize("name", awkward_batches())
def test_rounds_follow_the_definition(device, cluster, name):
    rows, k = awkward_batches()[name]
    found = cluster(rows, k, initial_centroids=rows[:k], device=device)
    centroids, labels, distances, rounds = naive.cluster(cluster.__name__, rows, rows[:k])
    assert_array_equal(found.labels, labels)
    assert (found.iterations, found.converged) == (rounds, True)
    # The eigenvector is found to about 1e-11 over the gap between the eigenvalues.
    assert_allclose(found.centroids, centroids, rtol=1e-15, atol=1e-8)
    assert_allclose(found.distances, distances, atol=1e-8)
    assert found.inertia == pytest.approx((distances**2).sum())


@methods
def test_random_starts_find_planted_clusters(device, cluster):
    rows, truth = planted(shifted=cluster is k_shape)
    labels = cluster(rows, 3, device=device).labels
    assert len(set(labels)) == len(set(zip(labels, truth, strict=True))) == 3


@methods
def test_a_seed_gives_the_same_clusters_everywhere(device, cluster):
    rows = walks(1500, 100)
    found = cluster(rows, 2, seed=5, max_iterations=3, device=device)
    expected = cluster(rows, 2, seed=5, max_iterations=3, device="cpu", threads=1)
    assert_array_equal(found.labels, expected.labels)
    assert_allclose(found.centroids, expected.centroids, atol=1e-10)
    assert (found.iterations, found.converged) == (3, False)


@methods
def test_more_starts_keep_the_best(cluster):
    rows = walks(80, 20)
    inertias = [cluster(rows, 6, starts=starts).inertia for starts in (1, 3, 12)]
    assert inertias[0] >= inertias[1] >= inertias[2] != inertias[0]
    assert cluster(rows, 6, seed=1).inertia != inertias[0]


@methods
def test_identical_series_share_the_lowest_label(device, cluster):
    found = cluster(np.tile([1.0, 4.0, 2.0], (5, 1)), 3, device=device)
    assert found.inertia == pytest.approx(0)
    assert len(set(found.labels)) == 1
    start = cluster(np.ones((5, 3)), 3, max_iterations=0, device=device)
    assert_array_equal(start.labels, 0)


def test_an_empty_cluster_keeps_its_centroid():
    found = k_means([[1, 2]], 3, initial_centroids=[[9, 9], [0, 0], [0, 0]])
    assert_array_equal(found.centroids, [[9, 9], [1, 2], [0, 0]])


def test_initial_labels_and_tolerance():
    found = k_means([[0], [2], [10], [14]], 2, initial_labels=[1, 1, 1, 0], tolerance=0)
    assert_array_equal(found.centroids, [[12], [1]])
    assert found.iterations == 3


def test_the_sign_of_a_shape():
    wave = naive.z_normalized(np.array([0.0, 1, 5, 2]))
    options = {"initial_labels": [0, 0, 0], "max_iterations": 1}
    rows = [-wave, wave, wave]
    assert_allclose(k_shape(rows, 1, **options).centroids, [wave], atol=1e-10)
    found = k_shape(rows, 1, sign_from_first_member=True, **options)
    assert_allclose(found.centroids, [-wave], atol=1e-10)


def test_the_result_pickles_and_makes_a_frame():
    found = pickle.loads(pickle.dumps(k_means([[0], [1], [9]], 2)))
    assert found.to_frame()["distance"].tolist() == [0.5, 0.5, 0]


@methods
@pytest.mark.parametrize(
    ("rows", "k", "options", "message"),
    [
        ([[1, 2], [3, np.nan]], 1, {}, "series 1 holds NaN"),
        ([[1, 2], [3]], 1, {}, "one length"),
        ([], 1, {}, "no points"),
        ([[1], [2]], 0, {}, "k is 0"),
        ([[1], [2]], 3, {}, "from 1 to 2"),
        ([[1], [2]], 1, {"starts": 0}, "starts is 0"),
        ([[1], [2]], 1, {"starts": 2, "initial_labels": [0, 0]}, "leave out starts"),
        ([[1], [2]], 1, {"max_iterations": -1}, "max_iterations"),
        ([[1], [2]], 1, {"tolerance": np.nan}, "tolerance"),
        ([[1], [2]], 2, {"initial_centroids": [[1]]}, "use 2 of 1"),
        ([[1], [2]], 1, {"initial_centroids": [[np.inf]]}, "initial centroid 0"),
        ([[1], [2]], 2, {"initial_labels": [0, 2]}, "from 0 to 1"),
    ],
)
def test_refusals(cluster, rows, k, options, message):
    with pytest.raises(kalta.InvalidArgument, match=message):
        cluster(rows, k, **options)


def test_against_tslearn():
    peer = import_module("tslearn.clustering")
    rows, truth = planted(shifted=True)
    start = np.array([naive.z_normalized(rows[truth == k][0]) for k in range(3)])
    expected = peer.KShape(3, init=start[..., None]).fit(rows)
    found = k_shape(rows, 3, initial_centroids=start)
    assert_array_equal(found.labels, expected.labels_)
    # tslearn does not z-normalise a member again after shifting it, as the paper's authors do.
    assert_allclose(found.centroids, expected.cluster_centers_[..., 0], atol=0.1)
