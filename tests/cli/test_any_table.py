"""Random tables, in every format and layout, give back their series from the command and Python."""

import csv
import os

import numpy as np
import pandas as pd
import polars as pl
import pytest
from table_files import TYPED, WRITERS, as_arrow, random_table

import kalta as package

pytestmark = pytest.mark.filterwarnings("ignore::kalta.DataWarning")

SEEDS = range(int(os.environ.get("KALTA_TEST_TABLES", "12")))
FEATURES = ["length", "mean", "mean_abs_change", "mean_change"]


def naive_features(values):
    there = values[~np.isnan(values)]
    return [len(there), there.mean(), np.abs(np.diff(there)).mean(), np.diff(there).mean()]


def assert_same_series(table, expected):
    found = {
        (id, name): (own.time, values)
        for id, own in (table.by_id() if table.ids else {None: table}).items()
        for name, values in own.columns.items()
    }
    assert found.keys() == expected.keys()
    for key, (times, values) in found.items():
        order = np.argsort(times)
        assert times[order].astype("M8[s]").tolist() == expected[key][0]
        np.testing.assert_array_equal(values[order], expected[key][1])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("format", WRITERS)
def test_a_file_gives_its_series(kalta, tmp_path, format, seed):
    noise = np.random.default_rng([seed, *format.encode()])
    table = random_table(noise, format in TYPED)
    (tmp_path / "data").write_bytes(WRITERS[format](table, noise))
    assert_same_series(package.read_table(tmp_path / "data"), table.series)

    text = kalta("features", "data", "--skip-missing", "-f", ",".join(FEATURES))
    rows = {(row.get("id"), row["series"]): row for row in csv.DictReader(text.splitlines())}
    assert rows.keys() == table.series.keys()
    for key, (_, values) in table.series.items():
        found = [float(rows[key][name]) for name in FEATURES]
        assert found == pytest.approx(naive_features(values), abs=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_gives_its_series(library, seed):
    table = random_table(np.random.default_rng([seed, *library.encode()]), is_typed=True)
    frame = {
        "pandas": lambda: pd.DataFrame(table.rows, columns=table.header),
        "polars": lambda: pl.DataFrame(as_arrow(table)),
        "pyarrow": lambda: as_arrow(table),
    }[library]()
    assert_same_series(package.read_table(frame), table.series)

    found = package.features.extract(frame, "length")
    keys = [label if isinstance(label, tuple) else (None, label) for label in found.labels]
    assert sorted(keys, key=str) == sorted(table.series, key=str)
    for key, profile in zip(keys, package.matrix_profiles(frame, 4), strict=True):
        expected = package.matrix_profile(table.series[key][1], 4)
        np.testing.assert_array_equal(profile.distance, expected.distance)
