import ast
import inspect
import pickle
from functools import cache
from importlib import import_module

import naive_features
import numpy as np
import pytest
from awkward_series import FINITE, UNUSABLE
from numpy.testing import assert_allclose, assert_array_equal

import kalta
from kalta import features

UNUSUAL = {
    "agg_autocorrelation": [{"f_agg": f, "maxlag": 1000} for f in ("min", "max", "std", "median")],
    "agg_linear_trend": [
        {"attr": attr, "chunk_len": 6, "f_agg": f}
        for attr, f in [("pvalue", "median"), ("intercept", "std"), ("intercept", "median")]
    ],
    "approximate_entropy": [{"m": 1, "r": 0.0}, {"m": 5, "r": 1.1}],
    "binned_entropy": [{"max_bins": 1}, {"max_bins": 300}],
    "cwt_coefficients": [
        {"coeff": 3, "w": 2, "wavelet": "ricker"},
        {"coeff": 66, "w": 9, "wavelet": "ricker"},
        {"coeff": 200, "w": 1.5},
    ],
    "energy_ratio_by_chunks": [{"num_segments": 7, "segment_focus": 6}],
    "fft_coefficient": [{"attr": "real", "coeff": 127}, {"attr": "imag", "coeff": 128}],
    "friedrich_coefficients": [{"coeff": k, "m": 4, "r": 2} for k in (0, 4, 5)],
    "index_mass_quantile": [{"q": 0.0}, {"q": 1.0}],
    "max_langevin_fixed_point": [{"m": 1, "r": 5}, {"m": 4, "r": 12}],
    "number_cwt_peaks": [{"n": 2}, {"n": 13}],
    "quantile": [{"q": 0}, {"q": 1}],
    "sample_entropy": [{"m": 0}, {"m": 3, "r": 0.6}, {"m": 64, "r": 3}],
    "spkt_welch_density": [
        {"coeff": 0},
        {"coeff": 1, "nperseg": 9},
        {"coeff": 20, "nperseg": 1000},
    ],
}
COLUMNS = features.column_names() + features.column_names(UNUSUAL)

# Columns that hang on a tie or a cancellation, which rounding decides.
TIES = {
    "large offset": ("cwt_coefficients__coeff_0__",),
    "noise of 2": ("large_standard_deviation__r_0.5", "ratio_beyond_r_sigma__r_1", "symmetry"),
    "small integers": ("number_cwt_peaks",),
    "constant": ("index_mass_quantile", "number_cwt_peaks"),
}


@cache
def naive(name):
    return np.array([naive_features.value_of(column, FINITE[name]) for column in COLUMNS])


def wrong_columns(columns, got, expected, skipped=()):
    close = np.isclose(got, expected, rtol=1e-7, atol=1e-9, equal_nan=True)
    return {
        column: (got[i], expected[i])
        for i, column in enumerate(columns)
        if not close[i] and not column.startswith(skipped)
    }


def test_every_column_matches_its_definition(device):
    table = features.extract(list(FINITE.values()), COLUMNS, device=device)
    assert {column.split("__")[0] for column in table} == set(naive_features.FEATURES)
    wrong = {
        name: wrong_columns(COLUMNS, row, naive(name), TIES.get(name, ()))
        for name, row in zip(FINITE, table.matrix, strict=True)
    }
    assert {name: columns for name, columns in wrong.items() if columns} == {}


def test_a_feature_alone_equals_its_columns_among_the_others(device):
    rows = list(FINITE.values())
    together = features.extract(rows, device=device)
    for feature in naive_features.FEATURES:
        for column, values in features.extract(rows, feature, device=device).items():
            assert_array_equal(values, together[column], err_msg=column)


def test_a_series_with_a_gap_has_only_a_length(device):
    table = features.extract([*UNUSABLE.values(), FINITE["walk"]], device=device)
    assert table["length"].tolist() == [*map(len, UNUSABLE.values()), 520]
    assert np.isnan(np.delete(table.matrix[:-1], table.names.index("length"), axis=1)).all()
    assert np.isfinite(table.matrix[-1]).all()


@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
def test_shape_does_not_depend_on_scale(device, scale):
    shapes = ["skewness", "kurtosis", "autocorrelation", "sample_entropy", "fft_aggregated"]
    shapes += ["linear_trend__attr_pvalue", "cid_ce__normalize_True", "ratio_beyond_r_sigma"]
    table = features.extract([FINITE["walk"], FINITE["walk"] * scale], shapes, device=device)
    assert_allclose(table.matrix[1], table.matrix[0], rtol=1e-12)


def test_long_series_take_the_fourier_route_to_their_lags(device):
    x = np.cumsum(np.random.default_rng(0).normal(size=2003))
    columns = ["autocorrelation__lag_1500", 'fft_coefficient__attr_"imag"__coeff_1001']
    expected = [naive_features.value_of(column, x) for column in columns]
    assert_allclose(features.extract(x, columns, device=device).matrix[0], expected, rtol=1e-9)


def test_each_function_gives_its_column():
    rows = [FINITE["walk"], FINITE["rounded"]]
    for feature in naive_features.FEATURES:
        column = features.column_names(feature)[-1]
        given = dict(part.rsplit("_", 1) for part in column.split("__")[1:])
        function = getattr(features, feature)
        arguments = {
            key: ast.literal_eval(value)
            for key, value in given.items()
            if key in inspect.signature(function).parameters
        }
        expected = features.extract(rows, column)[column]
        assert_array_equal(function(rows, **arguments), expected, err_msg=column)


def test_local_maxima(device):
    rows = [[3, 1, 2, 2, 1, 5, 0, 4], [1], [1, np.nan, 0]]
    marks = features.local_maxima(rows, device=device)
    assert [each.tolist() for each in marks[:2]] == [[0, 0, 0, 0, 0, 1, 0, 0], [0]]
    assert np.isnan(marks[2]).all()


def test_any_layout_type_and_number_of_threads_give_the_same(device):
    rows = np.random.default_rng(1).integers(0, 100, (40, 50))
    expected = features.extract(rows.astype(float), device=device, threads=1).matrix
    for same in (np.asfortranarray(rows, float), rows.astype(np.uint8), rows.tolist()):
        assert_array_equal(features.extract(same, device=device).matrix, expected)
    assert_array_equal(features.extract(rows[::-2], device=device).matrix, expected[::-2])


def test_shapes_of_results():
    assert features.mean([1, 2, 6]) == 3
    assert features.extract([1, 2, 6], "minimal").matrix.shape == (1, 10)
    assert features.extract(np.zeros((0, 5)), "minimal").matrix.shape == (0, 10)
    assert features.extract(np.zeros((2, 5)), []).matrix.shape == (2, 0)
    assert features.column_names(["mean", "minimal"])[:2] == ["mean", "length"]


def test_the_table_suits_pandas_numpy_and_pickle():
    import pandas as pd

    table = features.extract([[1, 2, 3], [6, 4]], ["mean", "linear_trend"])
    assert table["linear_trend__attr_slope"].tolist() == [1, -2]
    assert pd.DataFrame(table).equals(table.to_frame())
    assert np.asarray(table).shape == (2, 6)
    assert pickle.loads(pickle.dumps(table))["mean"].tolist() == [2, 5]
    with pytest.raises(KeyError):
        table["median"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("kurtosys", 'no feature "kurtosys"; use one such as kurtosis'),
        ("quantile__q_1.5", "q of quantile is 1.5; use a number from 0 to 1"),
        ("quantile__q_nan", "q of quantile is nan"),
        ("c3__lag_1.5", "use a whole number"),
        ("c3__lag_1__lag_2", "unknown or repeated parameter lag_2"),
        ("mean__", "unknown or repeated parameter"),
        ("approximate_entropy__m_2", "lacks the parameter r; write it like .*__m_2__r_0.1"),
        ("linear_trend__attr_r", "use one of slope, intercept, rvalue, pvalue, stderr"),
        ("energy_ratio_by_chunks__num_segments_2__segment_focus_2", "count them from 0"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(kalta.InvalidArgument, match=message):
        features.extract([1, 2, 3], name)


def test_a_series_too_long_for_the_entropies_is_refused_at_once():
    with pytest.raises(kalta.InvalidArgument, match=r"at most 1000000 points.*efficient"):
        features.extract(np.broadcast_to(0.0, 1_000_001))


def test_one_long_series_can_be_stopped():
    def stop(fraction):
        assert fraction < 1
        raise InterruptedError

    with pytest.raises(InterruptedError):
        features.sample_entropy(np.sin(np.arange(500_000.0)), device="cpu", progress=stop)


@pytest.mark.filterwarnings("ignore")
def test_agrees_with_tsfresh():
    extraction = import_module("tsfresh.feature_extraction")
    import pandas as pd

    settings = extraction.ComprehensiveFCParameters()
    settings = {name: settings[name] for name in naive_features.FEATURES}
    # On these two, tsfresh's own rounding shows.
    rows = {k: x for k, x in FINITE.items() if k not in ("large offset", "constant") and len(x) > 1}
    long = pd.concat(pd.DataFrame({"id": name, "x": x}) for name, x in rows.items())
    theirs = extraction.extract_features(
        long, settings, column_id="id", n_jobs=0, disable_progressbar=True
    ).rename(columns=lambda column: column.removeprefix("x__"))

    ours = features.extract(list(rows.values()), settings)
    assert sorted(ours) == sorted(theirs) == sorted(features.column_names())
    # tsfresh takes these two from pandas, whose versions differ on a constant series.
    unsettled = TIES | {"zeros": ("skewness", "kurtosis")}
    wrong = {
        name: wrong_columns(
            ours.names, row, theirs.loc[name, ours.names].to_numpy(), unsettled.get(name, ())
        )
        for name, row in zip(rows, ours.matrix, strict=True)
    }
    assert {name: columns for name, columns in wrong.items() if columns} == {}
