"""Each feature of one finite series, straight from its definition."""

import ast
import itertools
from functools import cache

import mpmath
import numpy as np
from awkward_series import centre
from numpy.lib.stride_tricks import sliding_window_view

NAN = np.nan


def value_of(column, x):
    """The column that tsfresh names so."""
    feature, *parts = column.split("__")
    parameters = {key: ast.literal_eval(value) for key, value in (p.rsplit("_", 1) for p in parts)}
    with np.errstate(all="ignore"):
        return float(FEATURES[feature](x, **parameters))


def shared(function):
    """Remembers a result that several columns read."""
    remembered = cache(lambda data, *rest: function(np.frombuffer(data), *rest))
    return lambda x, *rest: remembered(x.tobytes(), *rest)


def average(values):
    return np.mean(values) if len(values) else NAN


def deviation(x):
    return np.sqrt(np.mean(centre(x) ** 2))


def skewness(x):
    n = len(x)
    if n < 3 or deviation(x) == 0:
        return NAN if n < 3 else 0
    return n / ((n - 1) * (n - 2)) * np.sum((centre(x) / centre(x).std(ddof=1)) ** 3)


def kurtosis(x):
    n = len(x)
    if n < 4 or deviation(x) == 0:
        return NAN if n < 4 else 0
    fourth = np.sum((centre(x) / centre(x).std(ddof=1)) ** 4)
    return (n * (n + 1) / (n - 1) * fourth - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))


def binned_entropy(x, max_bins):
    shares = np.histogram(x, max_bins)[0] / len(x)
    return -sum(share * np.log(share) for share in shares if share > 0)


def longest_run(flags):
    return max((len(list(run)) for flag, run in itertools.groupby(flags) if flag), default=0)


def number_peaks(x, n):
    if len(x) <= 2 * n:
        return 0
    windows = sliding_window_view(x, 2 * n + 1)
    return np.sum(windows[:, n] > np.delete(windows, n, axis=1).max(axis=1))


def repeated(x):
    values, counts = np.unique(x, return_counts=True)
    return values[counts > 1], counts[counts > 1]


def index_mass_quantile(x, q):
    mass = np.cumsum(abs(x))
    return (np.argmax(mass / mass[-1] >= q) + 1) / len(x) if mass[-1] else NAN


@shared
def line(y):
    n = len(y)
    t = centre(np.arange(float(n)))
    slope = t @ centre(y) / (t @ t)
    r = np.clip(t @ centre(y) / np.sqrt((t @ t) * (centre(y) @ centre(y))), -1, 1)
    fit = {"slope": slope, "intercept": y.mean() - slope * (n - 1) / 2, "rvalue": r}
    if n == 2:
        return {**fit, "pvalue": y[0] == y[1], "stderr": 0}
    if np.isnan(r):
        return {**fit, "pvalue": NAN, "stderr": NAN}
    p = mpmath.betainc((n - 2) / 2, 0.5, 0, 1 - r * r, regularized=True)
    error = np.sqrt(np.sum((centre(y) - slope * t) ** 2) / (n - 2) / (t @ t))
    return {**fit, "pvalue": p, "stderr": error}


@shared
def chunk_aggregates(x, size, f_agg):
    return np.array([getattr(np, f_agg)(x[i : i + size]) for i in range(0, len(x), size)])


def agg_linear_trend(x, attr, chunk_len, f_agg):
    level = x[0] if attr == "intercept" and f_agg not in ("std", "var") else 0
    return level + line(chunk_aggregates(x - x[0], chunk_len, f_agg))[attr]


def autocorrelation(x, lag):
    z = centre(x) / deviation(x)
    return average(z[lag:] * z[: max(len(x) - lag, 0)])


def agg_autocorrelation(x, f_agg, maxlag):
    if deviation(x) == 0:
        return 0
    lags = range(1, min(maxlag + 1, len(x)))
    return getattr(np, f_agg)([autocorrelation(x, lag) for lag in lags])


def yule_walker(x, lag):
    """The last weight of the best prediction from `lag` points."""
    if lag == 0 or deviation(x) == 0:
        return NAN if lag else 1
    r = np.array([autocorrelation(x, k) for k in range(lag + 1)])
    return np.linalg.solve(r[abs(np.subtract.outer(range(lag), range(lag)))], r[1:])[-1]


def triples(x, lag, term):
    wide = x.astype(np.longdouble)
    count = len(x) - 2 * lag
    return np.mean(term(wide[:count], wide[lag:][:count], wide[2 * lag :])) if count > 0 else 0


def matches(x, m, r):
    near = abs(x[:, None] - x) <= r * deviation(x)
    count = len(x) - m + 1
    return np.all([near[k : k + count, k : k + count] for k in range(m)], axis=0).sum(axis=1)


def approximate_entropy(x, m, r):
    if len(x) <= m + 1:
        return 0
    phi = [np.mean(np.log(matches(x, k, r) / (len(x) - k + 1))) for k in (m, m + 1)]
    return abs(phi[0] - phi[1])


def sample_entropy(x, m=2, r=0.2):
    if len(x) <= m:
        return NAN
    shorter = np.sum(matches(x, m, r) - 1) if m else len(x) * (len(x) - 1)
    return -np.log(np.sum(matches(x, m + 1, r) - 1) / shorter)


@shared
def drift(x, m, r):
    """The Friedrich polynomial of x minus a level, and that level."""
    signal, steps = x[:-1], np.diff(x)
    if len(signal) == 0:
        return None, 0
    positions = np.arange(r + 1) * (len(signal) - 1) / r
    edges = np.interp(positions, np.arange(len(signal)), np.sort(signal))
    if len(set(edges)) <= r:
        return None, 0
    labels = np.searchsorted(edges[1:], signal)
    bins = [labels == label for label in np.unique(labels)]
    level = x[0] if len(bins) > m else 0
    powers = np.vander([np.mean(signal[b] - level) for b in bins], m + 1)
    norms = np.linalg.norm(powers, axis=0)
    weights = np.linalg.lstsq(powers / norms, [steps[b].mean() for b in bins], rcond=None)[0]
    return np.poly1d(weights / norms), level


def friedrich_coefficients(x, coeff, m, r):
    polynomial, level = drift(x, m, r)
    return NAN if polynomial is None or coeff > m else polynomial(np.poly1d([1, -level]))[m - coeff]


def max_langevin_fixed_point(x, m, r):
    polynomial, level = drift(x, m, r)
    return NAN if polynomial is None else level + max(polynomial.roots.real)


@shared
def spectrum(x):
    return np.append(x.sum(), np.fft.rfft(centre(x))[1:]) + 0.0


def fft_coefficient(x, attr, coeff):
    if coeff > len(x) // 2:
        return NAN
    z = spectrum(x)[coeff]
    return {"real": z.real, "imag": z.imag, "abs": abs(z), "angle": np.angle(z, deg=True)}[attr]


def fft_aggregated(x, aggtype):
    size = abs(spectrum(x))
    c, m2, m3, m4 = (
        size @ np.arange(len(size), dtype=float) ** k / size.sum() for k in range(1, 5)
    )
    variance = m2 - c * c
    divisor = variance if variance >= 0.5 else NAN
    return {
        "centroid": c,
        "variance": variance,
        "skew": (m3 - 3 * c * variance - c**3) / divisor**1.5,
        "kurtosis": (m4 - 4 * c * m3 + 6 * m2 * c * c - 3 * c) / divisor**2,
    }[aggtype]


def spkt_welch_density(x, coeff, nperseg=256):
    size = min(nperseg, len(x))
    if coeff > size // 2:
        return NAN
    window = np.hanning(size + 1)[:-1] if size > 1 else np.ones(1)
    segments = sliding_window_view(x, size)[:: size - size // 2]
    power = np.mean([abs(np.fft.rfft(centre(each) * window)[coeff]) ** 2 for each in segments])
    return power / (window @ window) * (1 if 2 * coeff in (0, size) else 2)


def hat(t):
    return 2 / (np.sqrt(3) * np.pi**0.25) * (1 - t * t) * np.exp(-t * t / 2)


@shared
def wavelet_row(x, width, wavelet):
    if wavelet == "ricker":
        points = min(10 * width, len(x))
        taps = hat((np.arange(points) - (points - 1) / 2) / width) / np.sqrt(width)
        return np.convolve(x, taps, "same")
    grid = np.linspace(-8, 8, 4096)
    step = grid[1] - grid[0]
    entries = (np.arange(16 * width + 1) / (width * step)).astype(int)
    integral = (np.cumsum(hat(grid)) * step)[entries[entries < len(grid)]]
    row = -np.sqrt(width) * np.diff(np.convolve(x, integral[::-1]))
    return row[(len(row) - len(x)) // 2 :][: len(x)]


def cwt_coefficients(x, coeff, w, wavelet="mexh", widths=None):
    return wavelet_row(x, w, wavelet)[coeff] if coeff < len(x) else NAN


def number_cwt_peaks(x, n):
    live, ended = [], []  # A line is the list of its (width, point).
    for width in range(n, 0, -1):
        row = wavelet_row(x, width, "ricker")
        ends = np.array([line[-1][1] for line in live])
        for at in np.flatnonzero((row[1:-1] > row[:-2]) & (row[1:-1] > row[2:])) + 1:
            if len(ends) and abs(ends - at).min() <= width / 4:
                live[abs(ends - at).argmin()].append((width, at))
            else:
                live.append([(width, at)])
        ended += [line for line in live if line[-1][0] - width > 1]
        live = [line for line in live if line[-1][0] - width <= 1]

    window = -(-len(x) // 20)
    peaks = 0
    for line in live + ended:
        width, at = line[-1]
        around = np.sort(row[max(at - window // 2, 0) : at + window - window // 2])
        noise = np.interp(0.1 * (len(around) - 1), np.arange(len(around)), around)
        peaks += len(line) >= n / 4 and abs(wavelet_row(x, width, "ricker")[at]) >= abs(noise)
    return peaks


FEATURES = {
    "length": len,
    "sum_values": np.sum,
    "mean": np.mean,
    "median": np.median,
    "minimum": np.min,
    "maximum": np.max,
    "absolute_maximum": lambda x: abs(x).max(),
    "quantile": np.quantile,
    "variance": lambda x: deviation(x) ** 2,
    "standard_deviation": deviation,
    "variation_coefficient": lambda x: deviation(x) / x.mean() if x.mean() else NAN,
    "skewness": skewness,
    "kurtosis": kurtosis,
    "abs_energy": lambda x: x @ x,
    "root_mean_square": lambda x: np.sqrt(np.mean(x * x)),
    "variance_larger_than_standard_deviation": lambda x: deviation(x) > 1,
    "large_standard_deviation": lambda x, r: deviation(x) > r * np.ptp(x),
    "symmetry_looking": lambda x, r: abs(np.median(centre(x))) < r * np.ptp(x),
    "binned_entropy": binned_entropy,
    "count_above_mean": lambda x: np.sum(centre(x) > 0),
    "count_below_mean": lambda x: np.sum(centre(x) < 0),
    "count_above": lambda x, t: np.mean(x >= t),
    "count_below": lambda x, t: np.mean(x <= t),
    "value_count": lambda x, value: np.sum(x == value),
    "range_count": lambda x, min, max: np.sum((min <= x) & (x < max)),
    "ratio_beyond_r_sigma": lambda x, r: np.mean(abs(centre(x)) > r * deviation(x)),
    "number_crossing_m": lambda x, m: np.sum(np.diff(x > m)),
    "number_peaks": number_peaks,
    "longest_strike_above_mean": lambda x: longest_run(centre(x) > 0),
    "longest_strike_below_mean": lambda x: longest_run(centre(x) < 0),
    "has_duplicate": lambda x: len(set(x)) < len(x),
    "has_duplicate_max": lambda x: np.sum(x == x.max()) > 1,
    "has_duplicate_min": lambda x: np.sum(x == x.min()) > 1,
    "ratio_value_number_to_time_series_length": lambda x: len(set(x)) / len(x),
    "percentage_of_reoccurring_values_to_all_values": lambda x: len(repeated(x)[0]) / len(set(x)),
    "percentage_of_reoccurring_datapoints_to_all_datapoints": lambda x: sum(repeated(x)[1])
    / len(x),
    "sum_of_reoccurring_values": lambda x: repeated(x)[0].sum(),
    "sum_of_reoccurring_data_points": lambda x: np.dot(*repeated(x)),
    "first_location_of_maximum": lambda x: x.argmax() / len(x),
    "first_location_of_minimum": lambda x: x.argmin() / len(x),
    "last_location_of_maximum": lambda x: 1 - x[::-1].argmax() / len(x),
    "last_location_of_minimum": lambda x: 1 - x[::-1].argmin() / len(x),
    "index_mass_quantile": index_mass_quantile,
    "energy_ratio_by_chunks": lambda x, num_segments, segment_focus: (
        np.array_split(x * x, num_segments)[segment_focus].sum() / (x @ x)
    ),
    "absolute_sum_of_changes": lambda x: abs(np.diff(x)).sum(),
    "mean_abs_change": lambda x: average(abs(np.diff(x))),
    "mean_change": lambda x: average(np.diff(x)),
    "mean_second_derivative_central": lambda x: average(np.diff(x, 2)) / 2,
    "cid_ce": lambda x, normalize: np.linalg.norm(np.diff(x)) / ((normalize and deviation(x)) or 1),
    "linear_trend": lambda x, attr: line(x)[attr],
    "agg_linear_trend": agg_linear_trend,
    "autocorrelation": autocorrelation,
    "agg_autocorrelation": agg_autocorrelation,
    "partial_autocorrelation": lambda x, lag: (
        yule_walker(x, lag) if max(lag, 1) < len(x) // 2 else NAN
    ),
    "c3": lambda x, lag: triples(x, lag, lambda a, b, c: a * b * c),
    "time_reversal_asymmetry_statistic": lambda x, lag: triples(
        x, lag, lambda a, b, c: c * c * b - b * a * a
    ),
    "approximate_entropy": approximate_entropy,
    "sample_entropy": sample_entropy,
    "friedrich_coefficients": friedrich_coefficients,
    "max_langevin_fixed_point": max_langevin_fixed_point,
    "fft_coefficient": fft_coefficient,
    "fft_aggregated": fft_aggregated,
    "spkt_welch_density": spkt_welch_density,
    "cwt_coefficients": cwt_coefficients,
    "number_cwt_peaks": number_cwt_peaks,
}
