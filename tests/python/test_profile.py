"""The matrix profile, its results, and what is read from them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import kalta

WINDOW = 16
RANDOM = np.random.default_rng(2)
A, B = RANDOM.normal(size=300).cumsum(), RANDOM.normal(size=200).cumsum()


def all_distances(a, b, normalize=True):
    rows, columns = (np.lib.stride_tricks.sliding_window_view(x, WINDOW) for x in (a, b))
    if normalize:
        rows, columns = ((w - w.mean(1)[:, None]) / w.std(1)[:, None] for w in (rows, columns))
    return np.linalg.norm(rows[:, None] - columns, axis=2)


def lags(distances):
    return np.arange(distances.shape[1]) - np.arange(distances.shape[0])[:, None]


def assert_nearest(distance, index, distances, k=1):
    best = np.argsort(distances, axis=1)[:, :k]
    expected = np.take_along_axis(distances, best, axis=1)
    shape = (len(best), k) if k > 1 else (len(best),)
    assert (distance.shape, distance.dtype, index.dtype) == (shape, np.float64, np.int64)
    np.testing.assert_allclose(distance, expected.reshape(shape), atol=1e-6)
    np.testing.assert_array_equal(index, np.where(np.isinf(expected), -1, best).reshape(shape))


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("normalize", [True, False])
def test_self_join_with_left_and_right(device, normalize, k):
    p = kalta.matrix_profile(A, WINDOW, normalize=normalize, k=k, left_right=True, device=device)
    pairs = all_distances(A, A, normalize)
    lag = lags(pairs)
    assert_nearest(p.distance, p.index, np.where(abs(lag) > 4, pairs, np.inf), k)
    assert_nearest(p.left_distance, p.left_index, np.where(lag < -4, pairs, np.inf), k)
    assert_nearest(p.right_distance, p.right_index, np.where(lag > 4, pairs, np.inf), k)
    assert (p.device, p.exclusion, p.k, p.completed) == (device, 4, k, 1)


def test_ab_join(device):
    p = kalta.matrix_profile(A, WINDOW, B, device=device)
    assert_nearest(p.distance, p.index, all_distances(A, B))
    assert (p.self_join, p.exclusion, p.left_index) == (False, None, None)


def test_mutual_profiles():
    both = kalta.mutual_profiles(A, WINDOW, A[100:], 100, exclusion=7, k=2)
    pairs = all_distances(A, A[100:])
    pairs[abs(lags(pairs) + 100) <= 7] = np.inf
    assert_nearest(both.a.distance, both.a.index, pairs, 2)
    assert_nearest(both.b.distance, both.b.index, pairs.T, 2)


@pytest.mark.parametrize(
    "many", [[A[:200], B], np.stack([A[:200], B]), pd.DataFrame({"a": A[:200], "b": B})]
)
def test_many_series(many):
    for p, series in zip(kalta.matrix_profiles(many, WINDOW), [A[:200], B], strict=True):
        pairs = all_distances(series, series)
        assert_nearest(p.distance, p.index, np.where(abs(lags(pairs)) > 4, pairs, np.inf))


def test_a_time_budget_gives_a_partial_answer():
    long = np.random.default_rng(3).normal(size=400_000)
    assert 0 <= kalta.matrix_profile(long, WINDOW, time_budget=0.01, device="cpu").completed < 1


def test_a_checkpoint_belongs_to_one_job(tmp_path):
    first = kalta.matrix_profile(A, WINDOW, checkpoint=tmp_path / "état")
    again = kalta.matrix_profile(A, WINDOW, checkpoint=str(tmp_path / "état"))
    np.testing.assert_array_equal(first.distance, again.distance)
    with pytest.raises(ValueError, match="checkpoint"):
        kalta.matrix_profile(B, WINDOW, checkpoint=tmp_path / "état")


@pytest.fixture(scope="module")
def planted():
    """Noise with a sine at 100, 400 and 700, each hour from the start of 2024."""
    values = np.random.default_rng(4).normal(size=1000)
    for start in (100, 400, 700):
        values[start : start + 50] = 5 * np.sin(np.arange(50) / 4) + values[start : start + 50] / 50
    return pd.Series(
        values, pd.date_range("2024-01-01", periods=1000, freq="h", tz="Asia/Tashkent")
    )


def test_motifs(planted):
    found = kalta.motifs(planted, kalta.matrix_profile(planted, 50), top=1)
    assert sorted(found[0].start) == [100, 400, 700]
    assert list(found.to_frame().time) == list(found[0].time) == list(planted.index[found[0].start])


def test_discords_and_the_choice_of_a_window():
    values = np.sin(np.arange(2000) * np.pi / 20) + np.random.default_rng(5).normal(0, 0.01, 2000)
    values[1200:1210] = 0
    choice = kalta.choose_window(values)
    assert (choice.window, choice.period) == (40, 40)
    profile = kalta.matrix_profile(values, choice.window)
    found = kalta.discords(profile, top=2)
    assert len(found) == 2
    assert 1160 < found.start[0] == profile.distance.argmax() < 1210
    assert list(found.to_frame().neighbor) == list(profile.index[found.start])


@pytest.mark.parametrize("has_times", [True, False])
def test_results_print_plot_and_pickle(planted, has_times):
    series = planted if has_times else planted.to_numpy()
    profile = kalta.matrix_profile(series, 50)
    results = [
        profile,
        kalta.matrix_profile(series, 50, k=2, left_right=True),
        kalta.motifs(series, profile),
        kalta.motifs(series, profile, top=0),
        kalta.discords(profile),
    ]
    for result in results:
        copy = pickle.loads(pickle.dumps(result))
        pd.testing.assert_frame_equal(copy.to_frame(), result.to_frame())
        assert repr(copy) == repr(result)
        assert "window=50" in repr(result)
        assert len(repr(result)) < 700
        line = result.plot(Figure().subplots()).lines[0]
        assert line.get_xdata()[0] == (planted.index[0] if has_times else 0)


def test_a_pickle_from_a_later_version_is_refused(monkeypatch):
    monkeypatch.setattr(kalta.MatrixProfile, "_PICKLE_VERSION", 99)
    saved = pickle.dumps(kalta.matrix_profile(A, WINDOW))
    monkeypatch.undo()
    with pytest.raises(pickle.UnpicklingError, match="format 99"):
        pickle.loads(saved)


def test_a_wrong_profile_is_refused():
    with pytest.raises(TypeError, match="use what matrix_profile returns"):
        kalta.discords(A)
    with pytest.raises(ValueError, match="motifs"):
        kalta.motifs(B, kalta.matrix_profile(A, WINDOW))
    with pytest.raises(ValueError, match="discords"):
        kalta.discords(kalta.MatrixProfile(np.ones(5), np.arange(3), WINDOW))
