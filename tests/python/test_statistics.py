import mpmath
import naive_features
import numpy as np
import pytest
from awkward_series import FINITE, UNUSABLE, centre
from naive_features import deviation
from numpy.testing import assert_allclose, assert_array_equal

import kalta
from kalta import normalization, statistics

ROWS = [*FINITE.values(), *UNUSABLE.values()]


def check(results, reference):
    """`results` has an item for each of ROWS."""
    for name, result in zip([*FINITE, *UNUSABLE], results, strict=True):
        with np.errstate(all="ignore"):
            expected = reference(FINITE[name]) if name in FINITE else np.nan
        assert_allclose(result, expected, rtol=1e-9, atol=1e-11, err_msg=name)


def lagged(x, y, lags, unbiased):
    sums = np.correlate(centre(x), centre(y), "full")
    terms = np.correlate(np.ones(len(x)), np.ones(len(y)), "full")
    means = sums / (terms if unbiased else np.sqrt(len(x) * len(y)))
    return np.array([means[lag + len(y) - 1] if -len(y) < lag < len(x) else np.nan for lag in lags])


def test_moments(device):
    moments = statistics.moments(ROWS, device=device)
    for name, values in vars(moments).items():
        check(values, naive_features.FEATURES[name])
    check(
        statistics.sample_standard_deviation(ROWS, device=device),
        lambda x: np.sqrt(centre(x) @ centre(x) / (len(x) - 1)),
    )
    for order in (0, 1, 2, 5):
        check(statistics.raw_moment(ROWS, order, device=device), lambda x, k=order: np.mean(x**k))
    assert statistics.raw_moment([1, 2, 4], -2, device=device) == 21 / 48


def test_quantiles(device):
    q = [0.5, 0, 1, 0.01, 0.73]
    check(statistics.quantiles(ROWS, q, device=device), lambda x: np.quantile(x, q))

    def edges(x):
        return np.quantile(x, np.arange(9) / 8)

    cut = statistics.quantile_cut(ROWS, 8, device=device)
    check(cut.edges, edges)
    check(cut.labels, lambda x: np.sum(x[:, None] > edges(x)[1:], axis=1))


@pytest.mark.parametrize("unbiased", [False, True])
def test_lagged_covariances(device, unbiased):
    run = {"unbiased": unbiased, "device": device}
    check(statistics.auto_covariance(ROWS, **run), lambda x: lagged(x, x, range(600), unbiased))
    check(
        statistics.auto_correlation(ROWS, 3, **run),
        lambda x: lagged(x, x, range(4), unbiased) / deviation(x) ** 2,
    )
    y = FINITE["large offset"][:50]
    lags = range(-52, 9)
    check(
        statistics.cross_covariance(ROWS, y, 8, min_lag=-52, **run),
        lambda x: lagged(x, y, lags, unbiased),
    )
    check(
        statistics.cross_correlation(ROWS, y, 8, min_lag=-52, **run),
        lambda x: lagged(x, y, lags, unbiased) / deviation(x) / deviation(y),
    )
    assert np.isnan(statistics.cross_covariance(y, [1, np.nan], **run)).all()


def test_many_lags_go_through_fourier_transforms(device):
    x, y = np.split(1e6 + np.random.default_rng(2).normal(size=2048), [1300])
    result = statistics.cross_covariance(x, y, 1400, min_lag=-800, device=device)
    assert_allclose(result, lagged(x, y, range(-800, 1401), False), atol=1e-13)
    assert_allclose(
        statistics.auto_covariance(x, device=device), lagged(x, x, range(1300), False), atol=1e-13
    )


def test_partial_autocorrelation(device):
    def reference(x):
        return [naive_features.yule_walker(x, lag) if lag < len(x) else np.nan for lag in range(5)]

    check(statistics.partial_autocorrelation(ROWS, 4, device=device), reference)


@pytest.mark.parametrize("lags", [1, 6, 11])
def test_ljung_box(device, lags):
    def statistic(x):
        r = lagged(x, x, range(1, lags + 1), False) / deviation(x) ** 2
        return len(x) * (len(x) + 2) * np.sum(r**2 / (len(x) - np.arange(1, lags + 1)))

    def p_value(x):
        q = statistic(x)
        return q if np.isnan(q) else float(mpmath.gammainc(lags / 2, q / 2, regularized=True))

    test = statistics.ljung_box(ROWS, lags, device=device)
    check(test.statistic, statistic)
    check(test.p_value, p_value)


def test_covariance(device):
    rows = np.random.default_rng(3).normal(size=(19, 9000))  # Several blocks of rows.
    rows[2] = 0.1
    rows[9] += 1e8
    rows[17, 5] = np.nan
    expected = np.cov([centre(row) for row in rows])
    result = statistics.covariance(rows, device=device)
    assert_allclose(result, expected, atol=1e-14)
    assert_array_equal(result, result.T)
    assert statistics.covariance([[1, 3], [2, 8]], unbiased=False, device=device).tolist() == [
        [1, 3],
        [3, 9],
    ]
    assert np.isnan(statistics.covariance([[1], [2]], device=device)).all()


def test_normalizations(device):
    check(normalization.z_normalize(ROWS, device=device), lambda x: centre(x) / (deviation(x) or 1))
    check(
        normalization.z_normalize(ROWS, epsilon=1.2, device=device),
        lambda x: centre(x) / (deviation(x) if deviation(x) > 1.2 else 1),
    )
    check(normalization.mean_normalize(ROWS, device=device), lambda x: centre(x) / (np.ptp(x) or 1))
    check(
        normalization.min_max_normalize(ROWS, -2, 3, device=device),
        lambda x: -2 + 5 * (x - x.min()) / (np.ptp(x) or 1),
    )
    check(
        normalization.decimal_scale(ROWS, device=device),
        lambda x: x / 10 ** (np.floor(np.log10(abs(x).max() or 1)) + 1),
    )


def test_decimal_scaling_at_powers_of_ten(device):
    rows = np.array([[-1000, 5], [1, 0], [0.001, 0], [1e22, 0]])
    scaled = normalization.decimal_scale(rows, device=device)
    assert_allclose(scaled, [[-0.1, 0.0005], [0.1, 0], [0.1, 0], [0.1, 0]], rtol=1e-15)
    scaled = normalization.decimal_scale(rows, inclusive=True, device=device)
    assert scaled.tolist() == [[-1, 0.005], [1, 0], [1, 0], [1, 0]]


def test_results_take_the_shape_of_the_input():
    assert normalization.z_normalize([1, 3]).tolist() == [-1, 1]
    assert normalization.z_normalize(np.ones((3, 4))).shape == (3, 4)
    assert normalization.z_normalize([]) == []
    assert statistics.moments([1, 3]).variance == 1
    assert statistics.quantiles([1, 3], [0, 0.5]).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: statistics.covariance([[1, 2], [1]]), "from 1 to 2 points; use series of one"),
        (lambda: statistics.quantiles([1], [2]), "q is 2; use a value from 0 to 1"),
        (lambda: statistics.quantile_cut([1], 0), "bins is 0"),
        (lambda: statistics.ljung_box([1], 0), "lags is 0"),
        (lambda: statistics.auto_covariance([1], -1), "max_lag is -1"),
        (lambda: statistics.auto_covariance(np.ones((10**5, 3)), 10**8), "ask for less at once"),
        (lambda: statistics.covariance(np.ones((10**7, 3), np.int8)), "use fewer series"),
        (lambda: normalization.z_normalize([1], epsilon=-1), "epsilon is -1"),
        (lambda: normalization.min_max_normalize([1], high=np.inf), "use finite numbers"),
        (lambda: normalization.z_normalize(np.ones((2, 2, 2))), r"use \(series, samples\)"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with pytest.raises(kalta.InvalidArgument, match=message):
        call()
