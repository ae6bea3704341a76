"""The features, statistics and normalisations, beside naive forms of Khiva's definitions."""

import itertools
import math

import numpy as np
import pytest
from khiva_abi import ARGUMENT, SIZE, TYPE, by_column, check, z_normalised
from naive_features import number_cwt_peaks

AGGREGATES = [np.mean, np.median, np.min, np.max, np.std, np.var, np.mean]


def batch(n):
    """Noise, a walk, small whole numbers that repeat, and noise on a high level."""
    noise = np.random.default_rng(n).normal(size=(4, n))
    return np.stack([noise[0], noise[1].cumsum(), np.rint(3 * noise[2]), 1e4 + noise[3]], axis=1)


def covariances(x, unbiased):
    centred, n = x - x.mean(), len(x)
    return np.array([centred[k:] @ centred[: n - k] / (n - k * unbiased) for k in range(n)])


def correlations(x, unbiased):
    return covariances(x, unbiased) / x.var()


def partial_correlations(x, lags):
    r, last = correlations(x, True), max(lags)
    toeplitz = r[abs(np.subtract.outer(range(last), range(last)))]
    return [1, *(np.linalg.solve(toeplitz[:k, :k], r[1 : k + 1])[-1] for k in range(1, last + 1))]


def approximate_entropy(x, m, r):
    def phi(size):
        windows = np.lib.stride_tricks.sliding_window_view(x, size)
        return np.log((abs(windows[:, None] - windows).max(2) <= r * x.std()).mean(1)).mean()

    return abs(phi(m) - phi(m + 1))


def sample_entropy(x):
    return -np.log(np.mean([abs(a - b) <= 0.2 * x.std() for a, b in itertools.combinations(x, 2)]))


def binned_entropy(x, bins):
    shares = np.histogram(x, bins)[0] / len(x)
    return -sum(share * np.log(share) for share in shares if share)


def c3(x, lag):
    products = x * np.roll(x, -lag) * np.roll(x, -2 * lag)
    return products[: len(x) - 2 * lag].mean() if len(x) > 2 * lag else products.mean()


def ricker(points, a):
    t = (np.arange(points) - (points - 1) / 2) / a
    return 2 / (np.sqrt(3 * a) * np.pi**0.25) * (1 - t**2) * np.exp(-(t**2) / 2)


def cwt_coefficient(x, widths, coeff, w):
    a = min(widths, key=lambda width: abs(width - w))
    points = min(10 * a, len(x))
    middle = points // 2 if points == len(x) else (points - 1) // 2
    return np.convolve(x, ricker(points, a))[middle + coeff] if coeff < len(x) else np.nan


def fft_aggregated(x):
    size = abs(np.fft.rfft(x))
    c, m2, m3, m4 = (size @ np.arange(len(size)) ** k / size.sum() for k in range(1, 5))
    v = m2 - c**2
    shape = (m3 - 3 * c * v - c**3) / v**1.5, (m4 - 4 * c * m3 + 6 * m2 * c**2 - 3 * c) / v**2
    return [c, v, *(shape if v >= 0.5 else [np.nan] * 2)]


def welch_density(x, coeff):
    window = np.hanning(len(x) + 1)[:-1]
    power = abs(np.fft.rfft((x - x.mean()) * window)[coeff]) ** 2 / (window @ window)
    return power if 2 * coeff in (0, len(x)) else 2 * power


def quantile_bins(x, bins):
    edges = np.quantile(x, np.arange(bins + 1) / bins)
    return edges, np.searchsorted(edges[1:], x)


def friedrich(x, m, r):
    labels = quantile_bins(x[:-1], r)[1]
    means = [[v[labels == bin].mean() for bin in range(r)] for v in (x[:-1], np.diff(x))]
    return np.polyfit(*means, m)


def local_maximals(x):
    return [x[0] > 0, *(x > np.maximum(np.roll(x, 1), np.roll(x, -1)))[1:]]


def longest_run(truths):
    return max((len(list(run)) for truth, run in itertools.groupby(truths) if truth), default=0)


def peaks(x, n):
    return sum(x[t] > max(*x[t - n : t], *x[t + 1 : t + n + 1]) for t in range(n, len(x) - n))


def skewness(x):
    n = len(x)
    return n / (n - 1) / (n - 2) * (((x - x.mean()) / x.std(ddof=1)) ** 3).sum()


def kurtosis(x):
    n = len(x)
    return (n - 1) / (n - 2) / (n - 3) * ((n + 1) * (z_normalised(x) ** 4).mean() - 3 * (n - 1))


def ljung_box(x, lags):
    n, r = len(x), correlations(x, False)
    return n * (n + 2) * sum(r[k] ** 2 / (n - k) for k in range(1, lags + 1))


def time_reversal(x, lag):
    a, b, c = x[: -2 * lag], x[lag:-lag], x[2 * lag :]
    return np.mean(b * (c - a) * (c + a))


def occurrences(x):
    return np.unique(x, return_counts=True)[1]


def repeats(x):
    """How often each sample's value occurs."""
    return (x[:, None] == x).sum(1)


WIDTHS = np.int32([1, 3, 7])

# A function, its arguments, the type of its result ("same" keeps an integer type), and a reference.
CASES = [
    ("abs_energy", [], "same", lambda x: x @ x),
    ("absolute_sum_of_changes", [], "same", lambda x: abs(np.diff(x)).sum()),
    *[
        (
            "aggregated_autocorrelation",
            [code],
            "real",
            lambda x, c: AGGREGATES[c](correlations(x, True)[1:]),
        )
        for code in range(7)
    ],
    ("approximate_entropy", [2, 0.5], "real", approximate_entropy),
    ("auto_correlation", [5, False], "real", lambda x, k, u: correlations(x, u)[:k]),
    ("auto_correlation", [40, True], "real", lambda x, k, u: correlations(x, u)[:k]),
    ("auto_covariance", [False], "real", covariances),
    ("auto_covariance", [True], "real", covariances),
    ("binned_entropy", [23], "real", binned_entropy),
    *[("c3", [lag], "real", c3) for lag in (0, 2, 20, 33, 80)],
    ("cid_ce", [False], "real", lambda x, _: np.linalg.norm(np.diff(x))),
    ("cid_ce", [True], "real", lambda x, _: np.linalg.norm(np.diff(x)) / x.std()),
    ("count_above_mean", [], "u4", lambda x: sum(x > x.mean())),
    ("count_below_mean", [], "u4", lambda x: sum(x < x.mean())),
    *[
        ("cwt_coefficients", [WIDTHS, coeff, w], "f4", cwt_coefficient)
        for coeff in (0, 39, 41)
        for w in (2, 6)
    ],
    ("energy_ratio_by_chunks", [3, 2], "real", lambda x, *_: x[26:39] @ x[26:39] / (x @ x)),
    ("fft_aggregated", [], "real", fft_aggregated),
    ("first_location_of_maximum", [], "real", lambda x: x.argmax() / len(x)),
    ("first_location_of_minimum", [], "real", lambda x: x.argmin() / len(x)),
    ("friedrich_coefficients", [1, 3], "real", friedrich),
    ("has_duplicates", [], "?", lambda x: len(set(x)) < len(x)),
    ("has_duplicate_max", [], "?", lambda x: sum(x == x.max()) > 1),
    ("has_duplicate_min", [], "?", lambda x: sum(x == x.min()) > 1),
    (
        "index_mass_quantile",
        [0.375],
        "real",
        lambda x, q: (np.argmax(abs(x).cumsum() / abs(x).sum() >= q) + 1) / len(x),
    ),
    ("kurtosis", [], "real", kurtosis),
    ("large_standard_deviation", [0.25], "?", lambda x, r: x.std() > r * np.ptp(x)),
    ("last_location_of_maximum", [], "real", lambda x: 1 - x[::-1].argmax() / len(x)),
    ("last_location_of_minimum", [], "real", lambda x: 1 - x[::-1].argmin() / len(x)),
    ("length", [], "i4", len),
    ("local_maximals", [], "same", local_maximals),
    ("longest_strike_above_mean", [], "same", lambda x: longest_run(x > x.mean())),
    ("longest_strike_below_mean", [], "same", lambda x: longest_run(x < x.mean())),
    ("max_langevin_fixed_point", [1, 3], "real", lambda *a: np.roots(friedrich(*a)).real.max()),
    ("maximum", [], "same", np.max),
    ("mean", [], "real", np.mean),
    ("mean_absolute_change", [], "real", lambda x: abs(np.diff(x)).sum() / len(x)),
    ("mean_change", [], "real", lambda x: (x[-1] - x[0]) / len(x)),
    ("mean_second_derivative_central", [], "real", lambda x: np.diff(x, 2).sum() / len(x) / 2),
    ("median", [], "real", np.median),
    ("minimum", [], "same", np.min),
    ("number_crossing_m", [1], "same", lambda x, m: np.diff(x > m).sum()),
    ("number_peaks", [2], "same", peaks),
    ("partial_autocorrelation", [np.int32([6, 2])], "real", partial_correlations),
    (
        "percentage_of_reoccurring_datapoints_to_all_datapoints",
        [False],
        "real",
        lambda x, _: np.mean(occurrences(x) > 1),
    ),
    (
        "percentage_of_reoccurring_values_to_all_values",
        [True],
        "real",
        lambda x, _: np.mean(repeats(x) > 1),
    ),
    ("quantile", [[0.0, 0.3, 1.0], 1e8], "real", lambda x, q, _: np.quantile(x, q)),
    ("range_count", [-1, 2], "same", lambda x, low, high: sum((low < x) & (x < high))),
    ("range_count", [2, 2], "same", lambda *_: 0),
    ("ratio_beyond_r_sigma", [1], "real", lambda x, r: np.mean(abs(x - x.mean()) > r * x.std())),
    ("ratio_value_number_to_time_series_length", [], "real", lambda x: len(set(x)) / len(x)),
    ("sample_entropy", [], "real", sample_entropy),
    ("skewness", [], "real", skewness),
    *[("spkt_welch_density", [coeff], "f4", welch_density) for coeff in (0, 3, 20)],
    ("standard_deviation", [], "real", np.std),
    ("sum_of_reoccurring_datapoints", [False], "same", lambda x, _: x[repeats(x) > 1].sum()),
    ("sum_of_reoccurring_values", [False], "same", lambda x, _: sum(set(x[repeats(x) > 1]))),
    ("sum_values", [], "same", np.sum),
    ("symmetry_looking", [1 / 64], "?", lambda x, r: abs(x.mean() - np.median(x)) < r * np.ptp(x)),
    ("time_reversal_asymmetry_statistic", [3], "real", time_reversal),
    ("value_count", [1], "u4", lambda x, v: sum(x == v)),
    ("variance", [], "real", np.var),
    ("variance_larger_than_standard_deviation", [], "?", lambda x: x.var() > x.std()),
    ("kurtosis_statistics", [], "real", kurtosis),
    ("ljung_box", [5], "real", ljung_box),
    ("moment_statistics", [3], "real", lambda x, k: np.mean(x**k)),
    ("quantile_statistics", [[0.9, 0.5], 1e-8], "real", lambda x, q, _: np.quantile(x, q)),
    ("sample_stdev_statistics", [], "real", lambda x: x.std(ddof=1)),
    ("skewness_statistics", [], "real", skewness),
    ("decimal_scaling_norm", [], "real", lambda x: x / 10 ** np.ceil(np.log10(abs(x).max()))),
    ("max_min_norm", [5, 2, 1e-8], "real", lambda x, *_: 2 + 3 * (x - x.min()) / np.ptp(x)),
    ("max_min_norm", [2, 5, 1e3], "real", lambda x, *_: 5 - 3 * (x - x.min())),
    ("mean_norm", [], "real", lambda x: (x - x.mean()) / np.ptp(x)),
    ("znorm", [1e-8], "real", lambda x, _: z_normalised(x)),
    ("znorm", [1e3], "real", lambda x, _: x - x.mean()),
]
FLAT = {"approximate_entropy", "length", "sample_entropy"}


def inputs():
    whole = np.rint(8 * batch(40)[:, :3])
    return [batch(40), batch(41), batch(41).astype("f4"), whole.astype("i4"), whole.astype("i8")]


def test_each_function_follows_its_definition(anywhere):
    for x, (name, arguments, gives, reference) in itertools.product(inputs(), CASES):
        dtype = {"same": x.dtype, "real": f"f{x.itemsize}"}.get(gives, gives)
        expected = by_column(reference, x, *arguments)
        try:
            actual = anywhere.call(name, x, *arguments)
            check(actual, expected[0] if name in FLAT else expected, dtype, 1e-7)
        except Exception as error:
            raise AssertionError(f"{name}{arguments} of {x.dtype}{x.shape}") from error


def test_the_columns_of_every_slice_are_series(khiva):
    x = batch(48).reshape(8, 2, 3, 4)
    check(khiva.mean(x), x.mean(0, keepdims=True))
    check(khiva.znorm(x, 0), (x - x.mean(0)) / x.std(0))


@pytest.mark.parametrize("unbiased", [False, True])
@pytest.mark.parametrize(("nx", "ny"), [(9, 9), (6, 9), (9, 6)])
def test_cross_covariance_and_correlation(anywhere, nx, ny, unbiased):
    x, y, lags = batch(nx)[:, :2], batch(ny)[::-1, 1:], max(nx, ny)
    a, b = x - x.mean(0), y - y.mean(0)
    expected = np.zeros((lags, 3, 2))
    for k, t in itertools.product(range(lags), range(nx)):
        if 0 <= (u := t + k - (lags - ny)) < ny:
            expected[k] += np.outer(b[u], a[t]) / (lags - k if unbiased else nx)
    check(anywhere.cross_covariance(x, y, unbiased), expected)
    check(anywhere.cross_correlation(x, y, unbiased), expected / np.outer(y.std(0), x.std(0)))


@pytest.mark.parametrize("n", [12, 13])
def test_fourier_coefficients(anywhere, n):
    x = batch(n)
    for k in range(-1, n):
        z = np.fft.fft(x, axis=0)[[k]]
        real, imaginary, size, angle = anywhere.fft_coefficient(x, k)
        check(real + 1j * imaginary, z, complex)
        check(size * np.exp(1j * angle), z, complex)


def test_covariance_matrix_and_quantile_bins(anywhere):
    x = batch(20)
    for unbiased in (False, True):
        check(anywhere.covariance_statistics(x, unbiased), np.cov(x.T, bias=not unbiased))

    def edges_of_each(series):
        edges, labels = quantile_bins(series, 3)
        edges[0] -= 0.5
        return np.stack([edges[labels], edges[labels + 1]], axis=1)

    check(anywhere.quantiles_cut_statistics(x, 3, 0.5), by_column(edges_of_each, x))


def test_wavelet_peaks_are_the_bumps_and_not_the_ripples(anywhere):
    t = np.arange(200)
    x = sum(np.exp(-(((t - centre) / 4) ** 2)) for centre in (40, 100, 160))
    x += np.random.default_rng(3).normal(scale=1e-3, size=200)
    assert 3 <= number_cwt_peaks(x, 8) < peaks(x, 1) / 3
    check(anywhere.number_cwt_peaks(x, 8), [number_cwt_peaks(x, 8)])


def test_an_underdetermined_drift_is_the_shortest_once_scaled(anywhere):
    x = np.arange(6.0)
    with pytest.warns(np.exceptions.RankWarning):
        expected = friedrich(x, 4, 2)
    check(anywhere.friedrich_coefficients(x, 4, 2), expected)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("decimal_scaling_norm", []), ("max_min_norm", [2, 1, 0]), ("mean_norm", []), ("znorm", [0])],
)
def test_in_place_forms_keep_the_handle(khiva, name, arguments):
    for x in inputs():
        handle = khiva.create(x)
        before = handle.value
        khiva.call(f"{name}_in_place", handle, *arguments)
        assert handle.value == before
        check(khiva.read(handle), khiva.call(name, x, *arguments), f"f{x.itemsize}")
        khiva.delete(handle)
    assert khiva.refusal(f"{name}_in_place", np.int16([1, 2]), *arguments) == TYPE


def test_whole_results_never_wrap_around(khiva):
    check(khiva.sum_values(np.uint8([200, 200])), [400], "u4")
    check(khiva.sum_values(np.int16([-30000, -30000])), [-60000], "i4")
    check(khiva.abs_energy(np.int32([100000, 1])), [1e10 + 1], "f8")
    check(khiva.maximum([2**60 + 1, 0]), [2.0**60], "f8")
    check(khiva.mean(np.array([True, False])), [0.5], "f4")


def test_a_share_is_compared_in_the_type_of_the_series(khiva):
    check(khiva.index_mass_quantile(np.ones(10, "f4"), 0.1), [0.1], "f4")


def test_constant_series(anywhere):
    x = np.full(6, 3.0)
    check(anywhere.mean_norm(x), np.full(6, np.nan))
    check(anywhere.decimal_scaling_norm(0 * x), np.full(6, np.nan))
    check(anywhere.znorm(x, 1e-8), 0 * x)
    check(anywhere.max_min_norm(x, 5, 2, 1e-8), x - 1)
    check(anywhere.aggregated_autocorrelation(x, 0), [np.nan])
    check(anywhere.variance(x), [0])
    check(anywhere.binned_entropy(x, 4), [0])


def test_a_gap_spoils_only_its_own_series(anywhere):
    x = batch(40)[:, :2].copy()
    x[7, 0] = np.nan
    for name, arguments, gives, reference in CASES:
        actual = anywhere.call(name, x, *arguments).reshape(-1, 2)
        check(actual[:, 1], by_column(reference, x[:, 1:], *arguments), actual.dtype, 1e-7)
        assert actual.dtype.kind != "f" or np.isnan(actual[:, 0]).all(), (name, gives)
    gappy = [1, math.nan, 1, 2]
    check(anywhere.value_count(gappy, 1), [2], "u4")
    check(anywhere.has_duplicates(gappy), [True], bool)
    check(anywhere.has_duplicate_max(gappy), [False], bool)
    check(anywhere.large_standard_deviation(gappy, 0), [False], bool)


def test_short_series(khiva):
    check(khiva.absolute_sum_of_changes([2.0]), [0])
    check(khiva.local_maximals([[2.0, -2.0]]), [[1, 0]])
    check(khiva.local_maximals([1.0, 2, 3, 4, 5]), [1, 0, 0, 0, 1])
    assert khiva.partial_autocorrelation([1.0, 3, 2], np.int32([9])).shape == (3,)
    assert khiva.refusal("mean_change", [1.0]) == SIZE
    assert khiva.refusal("approximate_entropy", [1.0, 2, 3], 2, 0.5) == ARGUMENT
    assert khiva.refusal("time_reversal_asymmetry_statistic", [1.0, 2, 3, 4], 2) == ARGUMENT
