import pickle
from concurrent.futures import ThreadPoolExecutor

import naive_mining as naive
import numpy as np
import pytest
from hard_series import HARD

import kalta

both_distances = pytest.mark.parametrize("normalize", [True, False], ids=["shape", "plain"])


def pieces(series, seed=0, longest=300):
    sizes = np.random.default_rng(seed).choice([1, 2, 7, 40, longest], len(series))
    return [piece for piece in np.split(series, np.cumsum(sizes)) if len(piece)]


def check(stream, series, normalize=True, rows=None, **options):
    """The stream, which has taken `series`, has the profile of its history."""
    np.testing.assert_array_equal(stream.values, series[stream.start :])
    rows = np.arange(len(stream.index)) if rows is None else rows
    matrix = naive.self_join(stream.values, stream.window, normalize, rows=rows, **options)
    profile, right = stream.profile(), stream.right()
    naive.assert_nearest(profile.distance[rows], profile.index[rows], matrix, normalize)
    np.testing.assert_array_equal(
        stream.index, np.where(profile.index < 0, -1, profile.index + stream.start)
    )
    later = np.where(np.arange(matrix.shape[1]) > rows[:, None], matrix, np.inf)
    index = np.maximum(right.index[rows] - stream.start, -1)
    naive.assert_nearest(right.distance[rows], index, later, normalize)


def check_left(distance, index, series, window, history, normalize=True, rows=None):
    rows = np.arange(len(index)) if rows is None else rows
    matrix = naive.self_join(series, window, normalize, rows=rows)
    lags = rows[:, None] - np.arange(matrix.shape[1])
    matrix[(lags < 0) | (lags > history - window)] = np.inf
    naive.assert_nearest(distance[rows], index[rows], matrix, normalize)


def assert_like_batch(stream, series, normalize=True, **options):
    batch = kalta.matrix_profile(
        series, stream.window, normalize=normalize, device="cpu", **options
    )
    naive.assert_close(stream.distance, batch.distance, normalize)


@both_distances
@pytest.mark.parametrize("name", HARD)
def test_hard_inputs(name, normalize):
    series, window = HARD[name]
    history = max(len(series) // 3, window + 130)
    growing = kalta.StreamingProfile(window, normalize=normalize)
    fixed = kalta.StreamingProfile(window, normalize=normalize, history=history)
    arrivals = []
    for piece in pieces(series):
        growing.append(piece)
        arrivals.append(fixed.append(piece))
        fixed.nearest()
    assert_like_batch(growing, series, normalize)
    assert_like_batch(fixed, series[-history:], normalize)
    rows = np.arange(0, len(series) - window, 101)
    check(growing, series, normalize, rows)
    distance = np.concatenate([each.distance for each in arrivals])
    index = np.concatenate([each.index for each in arrivals])
    check_left(distance, index, series, window, history, normalize, rows)


@both_distances
@pytest.mark.parametrize(("history", "k"), [(None, 1), (None, 3), (14, 1), (75, 1), (75, 4)])
def test_every_point_leaves_the_batch_result(history, k, normalize):
    series = naive.walk(260)
    series[[0, 100]] = np.nan
    series[150:175] = 2
    stream = kalta.StreamingProfile(8, history=history, k=k, normalize=normalize)
    for size, value in enumerate(series, 1):
        arrival = stream.append(value)
        stream.nearest()
        assert (arrival.start, len(arrival)) == (max(size - 8, 0), size >= 8)
        if size >= 8 + k and size % (3 if history else 20) == 0:
            check(stream, series[:size], normalize)


@both_distances
@pytest.mark.parametrize("k", [1, 3])
def test_large_pieces_go_through_the_engine(k, normalize):
    series = naive.walk(9000)
    series[4300] = np.nan
    stream = kalta.StreamingProfile(20, k=k, normalize=normalize)
    for piece in np.split(series, [5, 4200, 4400, 8700]):
        stream.append(piece)
    assert_like_batch(stream, series, normalize, k=k)
    rows = np.r_[0:8981:150, 4370:4410]
    check(stream, series, normalize, rows)
    left = stream.left()
    check_left(left.distance, left.index, series, 20, len(series), normalize, rows)


@both_distances
@pytest.mark.parametrize("threads", [1, 2])
def test_no_drift_over_a_long_stream(threads, normalize):
    series = 1e9 + naive.walk(300_000)
    series[::50_021] += 1e7
    stream = kalta.StreamingProfile(16, history=300, normalize=normalize, threads=threads)
    arrivals = stream.append(series)
    check(stream, series, normalize)
    for first in (32_400, 49_800, 299_400):
        part = slice(first, first + 585)
        found = arrivals.distance[part], arrivals.index[part] - first
        check_left(*found, series[first : first + 600], 16, 300, normalize, np.arange(300, 585))


@pytest.mark.parametrize("k", [1, 3])
def test_neighbors_that_leave_one_after_another(k):
    # Above a long descent, a window's nearest is always the oldest, and then the next oldest.
    series = np.r_[-np.arange(1000.0), 100 + np.arange(400.0) ** 1.01]
    stream = kalta.StreamingProfile(4, history=700, k=k, exclusion=450, normalize=False)
    stream.append(series[:1000])
    for size in range(1001, 1400):
        stream.append(series[size - 1])
        stream.nearest()
        if size % 57 == 0:
            assert_like_batch(stream, stream.values, normalize=False, k=k, exclusion=450)


def test_options_of_the_batch_profile():
    series = naive.walk(400)
    series[50:90] = series[200:230] = 1
    options = {"exclusion": 30, "skip_constant": True}
    stream = kalta.StreamingProfile(12, **options)
    stream.append(series)
    assert_like_batch(stream, series, **options)


def test_a_pickle_resumes_even_with_large_integers():
    series = 2**60 + np.random.default_rng(1).integers(0, 50, 900).cumsum()
    stream = kalta.StreamingProfile(10, history=200)
    stream.append(series[:500])
    resumed = pickle.loads(pickle.dumps(stream))
    np.testing.assert_array_equal(resumed.left().index, stream.left().index)
    naive.assert_close(resumed.append(series[500:]).distance, stream.append(series[500:]).distance)
    assert (resumed.start, resumed.size) == (700, 900)
    assert_like_batch(resumed, series[700:])


def test_an_interrupted_append_keeps_a_prefix():
    series = naive.walk(3_000_000)
    stream = kalta.StreamingProfile(8, history=2000)
    with pytest.raises(ZeroDivisionError):
        stream.append(series, progress=lambda share: 1 / (share < 0.4))
    assert 0 < stream.size < len(series)
    stream.append(series[stream.size :][:50])
    assert_like_batch(stream, series[stream.start : stream.size])


def test_threads_share_a_stream():
    stream = kalta.StreamingProfile(8, history=500)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda s: (stream.append(naive.walk(200, s)), stream.distance), range(20)))
    assert stream.size == 4000
    assert_like_batch(stream, stream.values)


def test_refusals_leave_the_stream_as_it_was():
    for options, message in [({"history": 10}, "use 11 or more"), ({"k": 0}, "k is 0")]:
        with pytest.raises(ValueError, match=message):
            kalta.StreamingProfile(8, **options)
    stream = kalta.StreamingProfile(8)
    with pytest.raises(ValueError, match="orders of magnitude"):
        stream.append([1e-300, 1e300])
    with pytest.raises(TypeError, match="values"):
        stream.append("1")
    assert (stream.size, len(stream.distance)) == (0, 0)
