"""Every form of one series gives the same answer, and what is no series is refused."""

import decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import kalta

VALUES = np.random.default_rng(1).integers(0, 100, 60)
GAPPED = np.where(np.arange(60) == 30, np.nan, VALUES)
WITH_NONE = [None if i == 30 else int(value) for i, value in enumerate(VALUES)]
TIMES = pd.date_range("2024-03-01", periods=60, freq="h")


def unaligned(values):
    records = np.zeros(len(values), [("flag", "u1"), ("value", "f8")])
    records["value"] = values
    return records["value"]


def assert_same_profile(data, values):
    found, expected = kalta.matrix_profile(data, 8), kalta.matrix_profile(values.astype(float), 8)
    np.testing.assert_allclose(found.distance, expected.distance, atol=1e-6)


@pytest.mark.parametrize("dtype", [*"bBhHiIlLqQefdg", ">f8", ">i2", object])
def test_any_real_type(dtype):
    assert_same_profile(VALUES.astype(dtype), VALUES)


@pytest.mark.parametrize(
    "data",
    [
        VALUES.tolist(),
        tuple(map(decimal.Decimal, VALUES.tolist())),
        np.repeat(VALUES, 3)[::3],
        VALUES[::-1].copy()[::-1],
        unaligned(VALUES),
        np.frombuffer(VALUES.tobytes(), VALUES.dtype),
        pd.Series(VALUES),
        pd.DataFrame({"time": TIMES, "value": VALUES}),
        pl.Series(VALUES),
        pl.DataFrame({"time": TIMES.to_numpy(), "value": VALUES}),
    ],
)
def test_any_container_or_layout(data):
    assert_same_profile(data, VALUES)


def test_booleans_count_as_numbers():
    assert_same_profile(VALUES > 50, VALUES > 50)


@pytest.mark.parametrize(
    "data",
    [
        WITH_NONE,
        np.ma.masked_array(VALUES, np.isnan(GAPPED)),
        pd.Series(WITH_NONE, dtype="Int64"),
        pd.Series([pd.NA if value is None else value for value in WITH_NONE]),
        pl.Series(WITH_NONE),
    ],
)
def test_a_missing_value_is_a_gap(data):
    assert_same_profile(data, GAPPED)


@pytest.mark.parametrize(
    "data",
    [
        pd.Series(VALUES, TIMES),
        pd.DataFrame({"value": VALUES}, TIMES),
        pd.DataFrame({"value": VALUES, "time": TIMES}),
        pl.DataFrame({"time": TIMES.to_numpy(), "value": VALUES}),
    ],
)
def test_times_are_kept(data):
    assert list(kalta.matrix_profile(data, 8).to_frame().index) == list(TIMES[:53])


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (None, TypeError, "a is None; use a list or an array"),
        ("readings.csv", TypeError, "a is 'readings.csv'"),
        (iter(VALUES), TypeError, "use a list or an array"),
        (["1", "2"] * 30, TypeError, "holds text"),
        (pd.Series(["1", "2"] * 30), TypeError, "holds '1'"),
        (VALUES * 1j, TypeError, "complex128"),
        (TIMES.to_numpy(), TypeError, "datetime64"),
        (3.5, ValueError, r"shape \(\)"),
        (VALUES.reshape(6, 10), ValueError, r"shape \(6, 10\)"),
        ([[1, 2], [3]], ValueError, "unequal length"),
        ([10**400] * 60, ValueError, "too large"),
        (pd.DataFrame({"x": VALUES, "y": VALUES}), ValueError, r"\['x', 'y'\]; pass one"),
        ([], ValueError, "matrix_profile"),
    ],
)
def test_what_is_no_series_is_refused(data, error, message):
    with pytest.raises(error, match=message):
        kalta.matrix_profile(data, 8)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"window": 8.0}, TypeError, "window is 8.0; use an integer"),
        ({"window": True}, TypeError, "window is True"),
        ({"window": 2**70}, ValueError, "use at most"),
        ({"window": 500}, ValueError, "window is 500"),
        ({"normalize": "no"}, TypeError, "use True or False"),
        ({"exclusion": -1}, ValueError, "exclusion is -1"),
        ({"threads": -1}, ValueError, "threads is -1"),
        ({"device": 0}, TypeError, "device is 0"),
        ({"device": "tpu"}, ValueError, "tpu"),
        ({"device": "cuda:99"}, kalta.DeviceUnavailable, "cuda:99"),
        ({"progress": "yes"}, TypeError, "progress is 'yes'"),
    ],
)
def test_a_wrong_argument_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        kalta.matrix_profile(VALUES, **{"window": 8, **arguments})
