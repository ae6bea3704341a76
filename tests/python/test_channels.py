"""Series of several channels, nearest neighbors, warping paths and barycentres."""

import numpy as np
import pytest

import kalta
from kalta import clustering, distances

DICE = np.random.default_rng(31)
WALKS = DICE.normal(size=(21, 3, 30)).cumsum(axis=2)
RAGGED = [each[:, : 5 + i] for i, each in enumerate(WALKS)]


def naive_dtw(a, b, band=None, power=2):
    a, b = np.atleast_2d(a).T, np.atleast_2d(b).T
    table = np.full((len(a) + 1, len(b) + 1), np.inf)
    table[0, 0], excess = 0, len(b) - len(a)
    for i, j in np.ndindex(len(a), len(b)):
        if band is None or min(excess, 0) - band <= j - i <= max(excess, 0) + band:
            least = min(table[i, j], table[i, j + 1], table[i + 1, j])
            table[i + 1, j + 1] = (np.abs(a[i] - b[j]) ** power).sum() + least
    return table[-1, -1] ** (1 / power)


def naive_sbd(a, b):
    a, b = ((x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True) for x in (a, b))
    total = sum(np.correlate(x, y, "full") for x, y in zip(a, b, strict=True))
    return 1 - total.max() / np.sqrt(a.size * b.size)


@pytest.mark.parametrize(
    ("series", "options", "naive"),
    [
        (RAGGED, {}, naive_dtw),
        (RAGGED, {"band": 2, "step_cost": "absolute"}, lambda a, b: naive_dtw(a, b, 2, 1)),
        (WALKS, {"band": 4}, lambda a, b: naive_dtw(a, b, 4)),
        (RAGGED, {"metric": "sbd"}, naive_sbd),
        (WALKS, {"metric": "euclidean"}, lambda a, b: np.linalg.norm(a - b)),
    ],
    ids=["dtw", "absolute", "band", "sbd", "euclidean"],
)
def test_distances(device, series, options, naive):
    expected = [[naive(a, b) for b in series] for a in series[::5]]
    found = distances.between(series[::5], series, **options, device=device)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    np.testing.assert_allclose(distances.pairwise(series, **options)[::5], found, atol=1e-12)
    assert distances.distance(series[5], series[2], **options) == pytest.approx(found[1, 2])


@pytest.mark.parametrize("series", [WALKS, WALKS[:, 0], RAGGED], ids=["channels", "one", "ragged"])
@pytest.mark.parametrize(
    "options", [{}, {"band": 0}, {"band": 3, "step_cost": "absolute"}, {"metric": "sbd"}], ids=str
)
def test_nearest_is_the_least_of_between(device, series, options):
    others = [*series[5:], series[7], series[0] * np.nan]
    every = np.nan_to_num(distances.between(series, others, **options, device=device), nan=np.inf)
    found = distances.nearest(series, others, k=3, **options, device=device)
    np.testing.assert_array_equal(found.index, np.argsort(every, kind="stable")[:, :3])
    np.testing.assert_array_equal(found.distance, np.sort(every)[:, :3])


def test_nearest_says_where_there_is_none():
    found = distances.nearest([[1.0, 2], [np.nan, 1]], [[1.0, 3]], k=2)
    assert found.index.tolist() == [[0, -1], [-1, -1]]
    assert found.distance.tolist() == [[1, np.inf], [np.inf, np.inf]]


@pytest.mark.parametrize("band", [None, 0, 3])
@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize(
    ("a", "b"), [(RAGGED[3], RAGGED[20]), (WALKS[0, 0], WALKS[1, 0, :11]), (WALKS[0, 0], [1.0])]
)
def test_a_path_is_whole_and_costs_the_distance(a, b, power, band):
    path = distances.warping_path(a, b, band=band, step_cost=["absolute", "squared"][power - 1])
    a, b, pairs = np.atleast_2d(a), np.atleast_2d(b), np.array([path.in_a, path.in_b]).T
    assert [*pairs[0], *pairs[-1]] == [0, 0, a.shape[1] - 1, b.shape[1] - 1]
    assert set(map(tuple, np.diff(pairs, axis=0))) <= {(0, 1), (1, 0), (1, 1)}
    cost = (np.abs(a[:, path.in_a] - b[:, path.in_b]) ** power).sum() ** (1 / power)
    assert [path.distance, cost] == pytest.approx([naive_dtw(a, b, band, power)] * 2)


@pytest.mark.parametrize("band", [None, 3])
def test_k_means_under_dtw_agrees_with_tslearn(device, band):
    from tslearn.clustering import TimeSeriesKMeans

    limit = {"sakoe_chiba_radius": band} if band else None
    swapped = WALKS.transpose(0, 2, 1)
    peer = TimeSeriesKMeans(3, metric="dtw", init=swapped[:3], metric_params=limit).fit(swapped)
    found = clustering.k_means(
        WALKS, 3, metric="dtw", band=band, initial_centroids=WALKS[:3], device=device
    )
    np.testing.assert_array_equal(found.labels, peer.labels_)
    np.testing.assert_allclose(found.centroids, peer.cluster_centers_.transpose(0, 2, 1), atol=1e-6)


def test_euclidean_k_means_of_channels_is_that_of_their_values(device):
    found = clustering.k_means(WALKS, 4, device=device)
    flat = clustering.k_means(WALKS.reshape(21, -1), 4)
    np.testing.assert_array_equal(found.labels, flat.labels)
    np.testing.assert_allclose(found.centroids.reshape(4, -1), flat.centroids)


def test_k_shape_shifts_the_channels_together(device):
    place = np.arange(60) - DICE.integers(20, 40, (24, 1))
    lead = np.where(np.arange(24) % 2, 8, -8)[:, None]
    series = np.stack([np.exp(-(place**2) / 8), 5 * np.exp(-((place - lead) ** 2) / 8)], axis=1)
    found = clustering.k_shape(series, 2, device=device)
    assert len(set(found.labels[::2])) == 1
    assert set(found.labels[1::2]) == {1 - found.labels[0]}
    assert found.distances.max() < 0.05


@pytest.mark.parametrize("series", [WALKS, RAGGED], ids=["array", "ragged"])
def test_features_of_each_channel(device, series):
    table = kalta.features.extract(series, ["mean", "maximum"], device=device)
    assert table.names[:3] == ["0__mean", "0__maximum", "1__mean"]
    np.testing.assert_array_equal(table["2__maximum"], [each[2].max() for each in series])
    np.testing.assert_allclose(kalta.features.mean(series), [each.mean(axis=1) for each in series])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: distances.between(WALKS, WALKS[:, :2]), "rows has 3 and others has 2"),
        (lambda: distances.pairwise([WALKS[0], WALKS[1, :2]]), "as many channels"),
        (lambda: distances.pairwise(WALKS[:, :1].transpose(0, 2, 1)), "tslearn"),
        (lambda: distances.warping_path([1, np.nan], [1, 2]), "NaN"),
        (lambda: distances.nearest(WALKS, WALKS, k=0), "k is 0"),
        (lambda: clustering.k_means(WALKS, 2, band=3), "only under DTW"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(kalta.InvalidArgument, match=message):
        call()
