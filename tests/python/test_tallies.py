import pickle

import naive_mining as naive
import numpy as np
import pandas as pd
import pytest

import kalta

A, B = naive.walk(700), naive.walk(500, 1)
A[100] = np.nan
A[300:340] = B[50:90] = 2


@pytest.mark.parametrize("b", [None, B], ids=["self", "ab"])
def test_each_tally_meets_its_definition(b, device):
    distance = naive.self_join(A, 20) if b is None else naive.join(A, 20, b)
    correlation = 1 - distance**2 / 40
    counts = kalta.neighbor_counts(A, 20, b, radius=2.5, device=device)
    np.testing.assert_array_equal(counts.count, (distance <= 2.5).sum(axis=1))
    assert counts.device == device
    sums = kalta.sum_profile(A, 20, b, threshold=0.8, device=device)
    np.testing.assert_allclose(sums.sum, correlation.sum(axis=1, where=correlation > 0.8), 2e-7)
    rows, columns = (np.arange(n) * k // n for n, k in zip(distance.shape, (9, 4), strict=True))
    cells = [[correlation[rows == i][:, columns == j].max() for j in range(4)] for i in range(9)]
    summary = kalta.matrix_summary(A, 20, b, shape=(9, 4), device=device)
    np.testing.assert_allclose(summary.correlation, cells, atol=1e-9)


def test_exact_repeats_are_within_a_radius_of_0():
    series = np.tile(naive.walk(50), 6)
    for normalize in (True, False):
        count = kalta.neighbor_counts(series, 20, radius=0, normalize=normalize).count
        np.testing.assert_array_equal(count, np.where(np.arange(281) % 50 < 31, 5, 4))


def test_results_keep_times_and_pickle():
    series = pd.Series(B, pd.date_range("2024-01-01", periods=500, freq="min"))
    result = pickle.loads(pickle.dumps(kalta.sum_profile(series[::-1], "20min")))
    assert result.to_frame().index.equals(series.index[:481])
    np.testing.assert_array_equal(result, kalta.sum_profile(B, 20))


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        (kalta.neighbor_counts, {"radius": -1}, "neighbor_counts: radius"),
        (kalta.sum_profile, {"threshold": 80}, "from -1 to 1"),
        (kalta.matrix_summary, {"shape": (0, 5)}, "at least 1"),
        (kalta.matrix_summary, {"shape": (10**5, 10**5)}, "at most"),
    ],
)
def test_refusals(call, options, message):
    with pytest.raises(kalta.InvalidArgument, match=message):
        call(B, 20, **options)
