import numpy as np
import pytest
from matplotlib.figure import Figure

import kalta

FLOW = np.random.default_rng(6).normal(size=28).round(2)


@pytest.fixture
def path(tmp_path):
    rows = [
        f"{i + 1:02}.02.2024;{x};{x * 2}".replace(".02.2024", "/02/2024")
        for i, x in enumerate(FLOW)
    ]
    text = "\n".join(["day;flow;débit", *rows]).replace(".", ",")
    (tmp_path / "pump.csv").write_text(text, encoding="latin1")
    return tmp_path / "pump.csv"


def test_a_column_is_a_series_with_times(path):
    table = kalta.read_table(path, encoding="latin1")
    assert list(table.to_frame()) == ["flow", "débit"]
    assert len(table.plot(Figure().subplots()).lines) == 2
    np.testing.assert_array_equal(table.columns["flow"], FLOW)
    profile = kalta.matrix_profile(table["flow"], 5)
    np.testing.assert_array_equal(profile.index, kalta.matrix_profile(FLOW, 5).index)
    assert profile.time[2] == np.datetime64("2024-02-03")


def test_options_reach_the_reader(path):
    table = kalta.read_table(path, 1, read_times=False, separator=";", decimal=",")
    assert (list(table.columns), table.time) == (["flow"], None)
    with pytest.raises(ValueError, match="line"):
        kalta.read_table(path, date_order="month_first")


def test_large_integers_stay_exact(tmp_path):
    values = 2**60 + np.array([5, 1, 4, 1, 9, 2])
    np.save(tmp_path / "counts.npy", values)
    (found,) = kalta.read_table(tmp_path / "counts.npy").columns.values()
    assert found.tolist() == values.tolist()


def test_the_rows_of_several_sensors_are_not_one_series(tmp_path):
    rows = [f"{'ab'[i % 2]},{x}" for i, x in enumerate(FLOW)]
    (tmp_path / "long.csv").write_text("\n".join(["sensor,flow", *rows]))
    table = kalta.read_table(tmp_path / "long.csv")
    assert list(table.to_frame().id[:3]) == ["a", "b", "a"]
    np.testing.assert_array_equal(table.by_id()["b"].columns["flow"], FLOW[1::2])
    with pytest.raises(ValueError, match="mixes 2 ids"):
        kalta.matrix_profile(table, 5)


def test_refusals(path):
    with pytest.raises(ValueError, match=r"missing\.csv"):
        kalta.read_table(path.with_name("missing.csv"))
    with pytest.raises(ValueError, match="one ASCII character"):
        kalta.read_table(path, separator="")
    with pytest.raises(TypeError, match="use a path"):
        kalta.read_table(3)
    with pytest.raises(ValueError, match="pass one of them"):
        kalta.matrix_profile(kalta.read_table(path), 5)
