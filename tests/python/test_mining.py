"""Segmentation, chains, many lengths, MPdist, snippets and consensus motifs."""

import math
import pickle
from importlib import import_module

import naive_mining as naive
import numpy as np
import pytest
from hard_series import HARD

import kalta

both_distances = pytest.mark.parametrize("normalize", [True, False], ids=["shape", "plain"])


def three_regimes():
    phase = np.arange(1000) * 2 * np.pi / 25
    shapes = [np.sin(phase), np.sign(np.sin(phase + 0.1)), np.sin(phase) + np.sin(3 * phase)]
    return np.concatenate(shapes) + np.random.default_rng(0).normal(0, 0.1, 3000)


def arcs_over(index):
    ends = np.sort([(i, j) for i, j in enumerate(index) if j >= 0], axis=1)
    return np.array([((ends[:, 0] <= i) & (i < ends[:, 1])).sum() for i in range(len(index))])


def test_segment_finds_regimes_and_no_gap():
    series = three_regimes()
    series[400:600] = np.nan
    profile = kalta.matrix_profile(series, 25)
    found = kalta.segment(profile, 3)
    np.testing.assert_allclose(sorted(found.boundaries), [1000, 2000], atol=50)
    before = np.cumsum(profile.index >= 0)
    chance = 2 * before * (before[-1] - before) / before[-1]
    inner = slice(125, -125)
    curve = np.minimum(arcs_over(profile.index)[inner] / chance[inner], 1)
    np.testing.assert_allclose(found.curve, np.pad(curve, 125, constant_values=1))
    assert len(kalta.segment(profile, 9, threshold=0.03).boundaries) < 8


def test_segment_follows_a_stream():
    stream = kalta.StreamingProfile(25, history=900)
    for piece in np.split(three_regimes()[:2400], 24):
        stream.append(piece)
        found = kalta.segment(stream)
    assert found.start == 1500
    assert abs(found.boundaries[0] - 2000) < 50
    index = np.maximum(stream.right().index - 1500, -1)
    arcs = (index >= 0).sum()
    chance = [sum((arcs - 1 - i) / (arcs - 1 - t) for t in range(i + 1)) for i in range(125, 700)]
    np.testing.assert_allclose(
        found.curve[125:700], np.minimum(arcs_over(index)[125:700] / chance, 1)
    )


@pytest.mark.parametrize("k", [1, 2])
def test_chains(k, device):
    series = naive.walk(400)
    matrix = naive.self_join(series, 12)
    lags = np.arange(389) - np.arange(389)[:, None]
    left, right = (np.where(side, matrix, np.inf).argmin(axis=1) for side in (lags < 0, lags > 0))
    links = {i: j for i, j in enumerate(right) if j > i and left[j] == i}
    expected = [[i] for i in links if i not in links.values()]
    for chain in expected:
        while chain[-1] in links:
            chain.append(links[chain[-1]])
    expected.sort(key=len, reverse=True)

    profile = kalta.matrix_profile(series, 12, k=k, left_right=True, device=device)
    found = kalta.chains(profile)
    assert [list(chain) for chain in found] == expected
    assert [list(found[0]), list(found[-1])] == [expected[0], expected[-1]]
    assert list(kalta.anchored_chain(profile, expected[0][1])) == expected[0][1:]


def test_the_kth_neighbor_reveals_an_anomaly_that_occurs_twice():
    series = three_regimes()[:1000]
    series[300:325] = series[700:725] = np.arange(25) / 5
    profile = kalta.matrix_profile(series, 25, k=2)
    found = kalta.discords(profile, top=2)
    np.testing.assert_array_equal(found.distance, profile.distance[found.start, 1])
    np.testing.assert_allclose(sorted(found.start), [300, 700], atol=25)
    nearest_only = kalta.motifs(series, kalta.matrix_profile(series, 25))
    assert list(kalta.motifs(series, profile)[0].start) == list(nearest_only[0].start)


def check_pan_discords(found, distances, top, normalize):
    for window, exact in distances.items():
        rows = found.window == window
        exact = np.where(np.isfinite(exact), -exact, np.inf)
        naive.assert_greedy(
            found.start[rows], -found.distance[rows], exact, top, window - 1, normalize
        )
    assert (np.diff(found.score) <= 0).all()


@both_distances
def test_many_lengths(device, normalize):
    series = naive.walk(300)
    series[120] = np.nan
    windows = [30, *range(8, 14), 20]
    pan = kalta.pan_profile(series, windows, normalize=normalize, device=device)
    matrices = {window: naive.self_join(series, window, normalize) for window in windows}
    for profile, matrix in zip(pan.profiles, matrices.values(), strict=True):
        assert profile.device == device
        naive.assert_nearest(profile.distance, profile.index, matrix, normalize)
    np.testing.assert_array_equal(pan.scaled()[1], pan.profiles[1].distance / np.sqrt(8))

    found = kalta.pan_discords(series, windows, top=3, normalize=normalize, device=device)
    check_pan_discords(found, {w: m.min(axis=1) for w, m in matrices.items()}, 3, normalize)
    for window, start, neighbor, distance in zip(
        found.window, found.start, found.neighbor, found.distance, strict=True
    ):
        naive.assert_close(distance, matrices[window][start, neighbor], normalize)
    distinct = found.distinct()
    order = np.argsort(distinct.start)
    assert distinct.score[0] == found.score[0]
    assert (np.diff(distinct.start[order]) >= distinct.window[order][:-1]).all()


@both_distances
@pytest.mark.parametrize("name", HARD)
def test_pan_discords_on_hard_inputs(name, normalize):
    series, window = HARD[name]
    windows = range(window, window + 5)
    options = {"normalize": normalize, "device": "cpu"}
    profiles = kalta.pan_profile(series, windows, **options).profiles
    found = kalta.pan_discords(series, windows, top=2, **options)
    check_pan_discords(found, {p.window: p.distance for p in profiles}, 2, normalize)


def naive_mpdist(matrix, rank):
    nearest = np.sort(np.r_[matrix.min(axis=0), matrix.min(axis=1)])
    return nearest[max(min(rank, np.isfinite(nearest).sum() - 1), 0)]


@both_distances
def test_mpdist(device, normalize):
    a, b = naive.walk(150, 1), naive.walk(230, 2)
    a[40] = np.nan
    matrix = naive.join(a, 16, b, normalize)
    for options, rank in [({}, 19), ({"rank": 0}, 0), ({"share": 1}, 380)]:
        found = kalta.mpdist(a, 16, b, normalize=normalize, device=device, **options)
        naive.assert_close(found, naive_mpdist(matrix, rank), normalize)


@both_distances
@pytest.mark.parametrize(("subwindow", "share"), [(40, 0.05), (18, 0.05), (33, 0.1), (8, 0.5)])
def test_snippets(subwindow, share, normalize):
    series = naive.walk(530)
    series[[100, 110, 120]] = np.nan
    parts = 41 - subwindow
    matrix = naive.join(series, subwindow, series, normalize)
    rank = math.ceil(share * 80)
    profiles = {
        s: np.array([naive_mpdist(matrix[s : s + parts, i : i + parts], rank) for i in range(491)])
        for s in range(0, 491, 40)
        if np.isfinite(series[s : s + 40]).all()
    }
    found = kalta.snippets(series, 40, subwindow=subwindow, share=share, normalize=normalize)
    assert len(found) == 3
    nearest = np.full(491, np.inf)
    for start, area, distance in zip(found.start, found.area, found.distance, strict=True):
        areas = {
            s: np.nan_to_num(np.minimum(d, nearest), posinf=0).sum() for s, d in profiles.items()
        }
        assert start == min(areas, key=areas.get)
        assert area == pytest.approx(areas[start])
        naive.assert_close(distance, profiles[start], normalize)
        nearest = np.minimum(nearest, profiles[start])
    labels = np.where(np.isfinite(nearest), found.distance.argmin(axis=0), -1)
    np.testing.assert_array_equal(found.nearest, labels)
    np.testing.assert_allclose(found.fraction, [(labels == i).mean() for i in range(3)])
    assert all((labels[start:stop] == i).all() for i, start, stop in found.regimes())


@both_distances
@pytest.mark.parametrize("count", [2, 3, 4, 7])
def test_consensus_motif(count, device, normalize):
    rng = np.random.default_rng(count)
    series = [rng.normal(size=size) for size in rng.integers(150, 330, count)]
    series[1][50] = np.nan
    nearest = [np.array([naive.join(a, 20, b, normalize).min(1) for b in series]) for a in series]
    radius, _, which, start = min(
        (column.max().round(9), column.sum(), s, i)
        for s, table in enumerate(nearest)
        for i, column in enumerate(table.T)
    )
    found = kalta.consensus_motif(series, 20, normalize=normalize, device=device)
    assert found.radius == pytest.approx(radius)
    assert count == 2 or (found.series, found.start) == (which, start)
    naive.assert_close(found.match_distance, nearest[found.series][:, found.start], normalize)
    shapes = np.array([naive.windows(row, 20, normalize)[0] for row in found.values])
    direct = naive.distances(shapes[[found.series]], shapes)[0]
    naive.assert_close(found.match_distance, direct, normalize)


X = naive.walk(100)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kalta.chains(kalta.matrix_profile(X, 9)), "chains: .* with left_right"),
        (lambda: kalta.segment(kalta.matrix_profile(X, 9, X)), "segment: .* joins two series"),
        (lambda: kalta.segment(kalta.matrix_profile(X, 9), 0), "segment: regimes is 0"),
        (lambda: kalta.pan_profile(X, []), "pan_profile: there are no windows"),
        (lambda: kalta.pan_discords(X, [9, 90]), "pan_discords: window is 90"),
        (lambda: kalta.pan_discords(X, range(10**12)), "windows is too long"),
        (lambda: kalta.mpdist(X, 9, X, share=2), "mpdist: share is 2"),
        (lambda: kalta.mpdist(X, 9, X[:5]), "mpdist: window is 9"),
        (lambda: kalta.snippets(X, 51), "snippets: window is 51"),
        (lambda: kalta.snippets(X, 9, subwindow=10), "snippets: subwindow is 10"),
        (lambda: kalta.consensus_motif([X], 9), "pass two or more"),
        (lambda: kalta.consensus_motif([X, X * np.nan], 9), "every window of series 1"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_results_keep_times_and_plot_and_pickle():
    pandas = import_module("pandas")
    figure = import_module("matplotlib.figure").Figure()
    times = pandas.date_range("2024-01-01", periods=400, freq="h")
    table = pandas.DataFrame({name: naive.walk(400, ord(name)) for name in "abc"}, times)
    series = table["a"]
    profile = kalta.matrix_profile(series, 12, left_right=True)
    channels = kalta.multichannel_profile(table, 12)
    for result in [
        kalta.search(series[:12], series),
        kalta.search(table[:12], table),
        kalta.segment(profile, margin=2),
        kalta.chains(profile),
        kalta.pan_profile(series, [8, 12]),
        kalta.pan_discords(series, [8, 12]),
        kalta.snippets(series, 20),
        kalta.consensus_motif(table, 12),
        channels,
        kalta.multichannel_motifs(table, channels),
        kalta.multichannel_discords(table, channels),
    ]:
        copy = pickle.loads(pickle.dumps(result))
        rows = copy.to_frame()
        if "time" in rows:
            assert list(rows["time"]) == list(
                times[rows["start" if "start" in rows else "boundary"]]
            )
        else:
            assert rows.index.equals(times[: len(rows)])
        assert len(rows) > 0
        assert repr(copy) == repr(result)
        assert copy.plot(figure.add_subplot()).has_data()
