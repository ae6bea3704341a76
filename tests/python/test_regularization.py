import statistics

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kalta
from kalta.regularization import group_by

AGGREGATIONS = {
    "mean": statistics.mean,
    "median": statistics.median,
    "minimum": min,
    "maximum": max,
    "standard_deviation": statistics.pstdev,
    "variance": statistics.pvariance,
    "sum": sum,
}


@pytest.mark.parametrize("aggregation", AGGREGATIONS)
def test_groups_follow_the_definition(aggregation):
    random = np.random.default_rng(0)
    keys = [random.integers(-2, 3, 60), random.integers(-2, 2, 60) / 2]
    values = np.array([random.normal(size=60), 1e9 + random.normal(size=60), np.full(60, 0.1)])
    pairs = list(zip(*keys, strict=True))
    distinct = sorted(set(pairs))
    labels = np.array([distinct.index(pair) for pair in pairs])
    aggregate = AGGREGATIONS[aggregation]
    expected = [
        [aggregate(row[labels == group].tolist()) for group in range(len(distinct))]
        for row in values
    ]
    groups = group_by(keys, values, aggregation)
    assert list(zip(*groups.keys, strict=True)) == distinct
    assert_array_equal(groups.labels, labels)
    assert_array_equal(groups.first, [pairs.index(pair) for pair in distinct])
    assert_allclose(groups.values, expected, rtol=1e-13)


def test_gaps():
    groups = group_by([0.0, np.nan, -0.0, 1, 1], [1, 9, 2, np.nan, 4])
    assert_array_equal(groups.labels, [0, -1, 0, 1, 1])
    assert_array_equal(groups.values, [1.5, np.nan])
    assert group_by([], np.empty(0)).values.shape == (0,)


@pytest.mark.parametrize(
    "keys",
    [
        2**62 + np.array([1, 0, 1]),
        np.array([2**64 - 1, 1, 2**64 - 1], np.uint64),
        np.array(["2024-03-02", "2024-03-01", "2024-03-02"], "datetime64[ns]"),
        ["pump", "fan", "pump"],
    ],
    ids=["int64", "uint64", "times", "text"],
)
def test_keys_keep_their_type(keys):
    groups = group_by(keys, [1, 2, 4], "sum")
    assert_array_equal(groups.keys, np.array(keys)[[1, 0]])
    assert_array_equal(groups.values, [2, 5])


def test_a_frame_holds_its_series_in_columns():
    table = pd.DataFrame({"site": ["b", "a", "b"], "day": [1, 2, 1], "x": [1, 2, 4], "y": 3.0})
    groups = group_by(table[["site", "day"]], table[["x", "y"]], "sum")
    assert [key.tolist() for key in groups.keys] == [["a", "b"], [2, 1]]
    assert_array_equal(groups.values, [[2, 5], [3, 6]])


def test_refusals():
    with pytest.raises(kalta.InvalidArgument, match="keys have 2 points but the values have 3"):
        group_by([1, 2], [1, 2, 3])
    with pytest.raises(kalta.InvalidArgument, match="use one of 'mean'"):
        group_by([1], [1], "mode")
