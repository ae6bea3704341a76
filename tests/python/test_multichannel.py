from statistics import NormalDist

import naive_mining as naive
import numpy as np
import pytest
from hard_series import HARD

import kalta

both_distances = pytest.mark.parametrize("normalize", [True, False], ids=["shape", "plain"])


def walks(channels, size):
    return np.array([naive.walk(size, seed) for seed in range(channels)])


def naive_means(series, window, normalize=True, include=(), discords=False, rows=None):
    """The distance of each pair over 1, 2, 3, ... channels, and over each one alone."""
    each = np.array([naive.self_join(x, window, normalize, rows=rows) for x in series])
    others = np.sort(np.delete(each, list(include), axis=0), axis=0)
    ordered = np.concatenate([each[list(include)], others[::-1] if discords else others])
    return ordered.cumsum(axis=0) / np.arange(1, len(series) + 1)[:, None, None], each


@both_distances
@pytest.mark.parametrize(
    ("channels", "options"),
    [
        (1, {}),
        (3, {}),
        (11, {}),
        (6, {"discords": True}),
        (5, {"include": [3, 0]}),
        (7, {"include": [6], "discords": True}),
    ],
)
def test_profile_and_subspace(channels, options, normalize):
    series = walks(channels, 170)
    series[0, 60] = np.nan
    series[-1, 100:125] = 3
    means, each = naive_means(series, 10, normalize, **options)
    profile = kalta.multichannel_profile(series, 10, normalize=normalize, **options)
    for dimensions, matrix in enumerate(means, 1):
        distance, index = profile.distance[dimensions - 1], profile.index[dimensions - 1]
        naive.assert_nearest(distance, index, matrix, normalize)
        for start in (0, 55, 110):
            chosen = kalta.subspace(series, profile, start, dimensions)
            assert len(chosen) == (dimensions if index[start] >= 0 else 0)
            if len(chosen):
                mean = each[chosen, start, index[start]].mean()
                naive.assert_close(mean, distance[start], normalize)


@both_distances
@pytest.mark.parametrize("name", HARD)
def test_hard_inputs(name, normalize):
    series, window = HARD[name]
    series = np.array([series, series[::-1]])
    rows = np.arange(0, series.shape[1] - window, 211)
    profile = kalta.multichannel_profile(series, window, normalize=normalize)
    for one, matrix in zip(
        profile.profiles, naive_means(series, window, normalize, rows=rows)[0], strict=True
    ):
        naive.assert_nearest(one.distance[rows], one.index[rows], matrix, normalize)
    nearest = [kalta.matrix_profile(x, window, normalize=normalize).distance for x in series]
    naive.assert_close(profile.distance[0], np.min(nearest, axis=0), normalize)


def test_any_number_of_threads_gives_the_same_bytes():
    series = walks(2, 7000).round()
    one, two = (kalta.multichannel_profile(series, 8, threads=threads) for threads in (1, 2))
    assert one.distance.tobytes() == two.distance.tobytes()
    np.testing.assert_array_equal(one.index, two.index)


def test_a_stuck_channel_can_be_skipped():
    series = np.vstack([walks(2, 200), np.ones(200)])
    profile = kalta.multichannel_profile(series, 10, skip_constant=True)
    naive.assert_close(profile.distance[:2], kalta.multichannel_profile(series[:2], 10).distance)
    assert 2 not in kalta.subspace(series, profile, 50, 2)


def planted_motif():
    rng = np.random.default_rng(1)
    series = rng.normal(size=(5, 900))
    for channel in (1, 3):
        shape = 3 * rng.normal(size=50)
        for start in (100, 400, 700):
            series[channel, start : start + 50] = shape + rng.normal(0, 0.03, 50)
    return series


@both_distances
def test_mdl_finds_the_channels_of_a_motif(normalize):
    series = planted_motif()
    profile = kalta.multichannel_profile(series, 50, normalize=normalize)
    if normalize:
        edges = [NormalDist().inv_cdf(i / 256) for i in range(1, 256)]
        levels = np.digitize([naive.windows(x, 50) for x in series], edges, right=True)
    else:
        levels = np.round((series - series.min()) / np.ptp(series) * 255)
        levels = np.array([naive.windows(x, 50, normalize=False) for x in levels])
    expected = []
    for dimensions, one in enumerate(profile.profiles, 1):
        start = one.distance.argmin()
        chosen = kalta.subspace(series, profile, start, dimensions)
        codes = len(np.unique(levels[chosen, start] - levels[chosen, one.index[start]]))
        expected.append(8 * (500 - 50 * dimensions + codes) + 50 * dimensions * np.log2(codes))
    np.testing.assert_allclose(kalta.mdl(series, profile), expected)

    motif = kalta.multichannel_motifs(series, profile)[0]
    assert sorted(motif.channels) == [1, 3]
    assert sorted(motif.start) == [100, 400, 700]
    each = [naive.self_join(x, 50, normalize, -1, motif.start[:1])[0] for x in series[[1, 3]]]
    naive.assert_close(motif.distance, np.mean(each, axis=0)[motif.start], normalize)
    assert len(kalta.multichannel_motifs(series, profile, dimensions=4)[0].channels) == 4


def test_an_anomaly_in_one_channel_of_nine():
    phase = np.arange(1200) * 2 * np.pi / 40 + np.arange(9)[:, None]
    series = np.sin(phase) + np.random.default_rng(2).normal(0, 0.1, phase.shape)
    series[6, 500:540] *= -1
    profile = kalta.multichannel_profile(series, 40, discords=True)
    found = kalta.multichannel_discords(series, profile, top=1)
    assert abs(found.start[0] - 500) < 40
    assert found.channels.tolist() == [[6]]
    assert found.distance[0] == profile.distance[0].max()


def test_refusals():
    series = walks(2, 50)
    profile = kalta.multichannel_profile(series, 8)
    for call, message in [
        (lambda: kalta.multichannel_profile([series[0], series[1, 1:]], 8), "of one length"),
        (lambda: kalta.multichannel_profile(series.T, 8), "has 2 points"),
        (lambda: kalta.multichannel_profile(series, 8, include=[1, 1]), "include holds 1"),
        (lambda: kalta.subspace(series, profile, 43, 1), "start is 43"),
        (lambda: kalta.subspace(series, profile, 0, 3), "dimensions is 3"),
        (lambda: kalta.mdl(series[:, 1:], profile), "not that of these 2 channels"),
        (lambda: kalta.mdl(series, profile, [0]), "one for each"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
