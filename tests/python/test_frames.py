"""Frames go through the table layer, as files do."""

import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import kalta

pytestmark = pytest.mark.filterwarnings("ignore::kalta.DataWarning")

NOISE = np.random.default_rng(5)
TIMES = pd.date_range("2024-03-20", periods=480, freq="h", name="time")


def waves(rows):
    cycle = np.sin(2 * np.pi * np.arange(rows) / 48)
    noise = 0.05 * NOISE.standard_normal((2, rows))
    return pd.DataFrame({"a": cycle + noise[0], "b": 50 - cycle + noise[1]})


WIDE = waves(480).set_index(TIMES)
LONG = WIDE.melt(ignore_index=False, var_name="what").reset_index()
LIBRARIES = pytest.mark.parametrize(
    "convert",
    [lambda frame: frame, pl.from_pandas, lambda frame: pa.table(frame.reset_index(drop=True))],
    ids=["pandas", "polars", "pyarrow"],
)


@LIBRARIES
@pytest.mark.parametrize("frame", [WIDE.reset_index(), LONG], ids=["wide", "long"])
def test_with_times_the_columns_or_ids_are_the_series(convert, frame):
    given, rows = convert(frame.sample(frac=1, random_state=2)), WIDE.to_numpy().T
    changes = kalta.features.extract(given, "mean_abs_change").matrix[:, 0]
    assert sorted(changes) == pytest.approx(sorted(np.abs(np.diff(rows)).mean(axis=1)))
    assert sorted(kalta.features.mean(given)) == pytest.approx(rows.mean(axis=1))
    assert kalta.distances.pairwise(given)[0, 1] == pytest.approx(np.linalg.norm(rows[0] - rows[1]))
    assert kalta.dimensionality.paa(given, 4).shape == (2, 4)
    assert kalta.multichannel_profile(given, 24).channels == 2
    assert sorted(kalta.scan(given).channels) == ["a", "b"]


def test_results_for_each_point_have_the_frames_shape():
    expected = ((WIDE - WIDE.mean()) / WIDE.std(ddof=0))[::-1]
    np.testing.assert_allclose(kalta.normalization.z_normalize(WIDE[::-1]), expected)
    np.testing.assert_allclose(kalta.normalization.z_normalize(WIDE.a[::-1]), expected.a)


def test_without_times_the_rows_are_the_series():
    for frame in (WIDE.T, pd.DataFrame(WIDE.T.to_numpy()).add_prefix("x")):
        np.testing.assert_allclose(kalta.features.extract(frame, "mean")["mean"], WIDE.mean())
    for short in (waves(50), waves(50)[["a"]], np.ones((50, 1))):
        with pytest.raises(ValueError, match=r"makes 50 series of .* pass its transpose"):
            kalta.features.extract(short, "mean")


def test_features_are_labelled_by_their_series():
    found = pickle.loads(pickle.dumps(kalta.features.extract(LONG, "mean")))
    assert found.to_frame().loc["b", "value"]["mean"] == pytest.approx(WIDE.b.mean())


def test_numbers_are_not_copied():
    values = NOISE.normal(size=100)
    frames = (
        pd.DataFrame({"v": values}, copy=False),
        pl.DataFrame({"v": values}),
        pa.table({"v": values}),
    )
    for frame in frames:
        assert np.shares_memory(kalta.read_table(frame).columns["v"], values)


def test_slices_batches_and_nulls_of_arrow():
    ids = pa.array(["a long name of a sensor", "b"] * 30)
    whole = pa.table({"time": TIMES[:30].repeat(2), "v": [None, *NOISE.integers(0, 99, 59)]})
    for labels in (
        ids.dictionary_encode(),
        ids.cast(pa.string_view()),
        ids.cast(pa.large_string()),
    ):
        table = whole.append_column("what", labels)
        cut = pa.concat_tables([table.slice(0, 7), table.slice(9, 40)])
        found = kalta.read_table(cut.to_reader())
        np.testing.assert_array_equal(found.columns["v"], cut["v"].to_numpy())
        assert [found.ids[i] for i in found.id_of_row] == cut["what"].to_pylist()


def test_columns_are_paired_by_name():
    swapped = WIDE[["b", "a"]]
    assert kalta.search(swapped[100:132], WIDE, top=1, normalize=False).distance[0] == 0
    with pytest.raises(ValueError, match=r"lacks the columns \['c'\]"):
        kalta.search(swapped[:32].rename(columns={"b": "c"}), WIDE)
    assert kalta.scan(waves(480), baseline=waves(2400)[["b", "a"]]).verdict == "normal"
    watch = kalta.Watch(48)
    watch.append(waves(2400))
    assert watch.append(waves(480)[["b", "a"]]) == []
    with pytest.raises(ValueError, match="'b' is missing"):
        watch.append(waves(5).rename(columns={"b": "c"}))


@LIBRARIES
def test_time_zones_are_kept(convert):
    zoned = WIDE[["a"]].tz_localize("UTC").tz_convert("Europe/Paris").reset_index()
    zoned.loc[400, "a"] = 30
    times = (
        kalta.scan(convert(zoned)).anomalies[0].time,
        kalta.matrix_profile(convert(zoned), 8).time[400],
    )
    assert [time.isoformat() for time in times] == ["2024-04-05T18:00:00+02:00"] * 2


@LIBRARIES
@pytest.mark.parametrize("year", ["1500", "2261-12-01", "9000"])
def test_distant_dates_do_not_wrap(convert, year):
    days = np.datetime64(year, "D") + np.arange(480)
    frame = pd.DataFrame({"day": days.astype("M8[ms]"), "v": WIDE.a.to_numpy()})
    frame.loc[400, "v"] = 30
    found = kalta.scan(convert(frame[::-1])).anomalies[0]
    assert (found.start, np.datetime64(found.time, "D")) == (79, days[400])
    expected = kalta.matrix_profile(frame.v.to_numpy(), 8).distance
    np.testing.assert_array_equal(kalta.matrix_profile(convert(frame[::-1]), 8).distance, expected)


def test_times_may_be_text_periods_or_dates():
    days = pd.date_range("2024-01-01", periods=480)
    dates = [datetime.date(*day.timetuple()[:3]) for day in days]
    for times in (days.strftime("%d.%m.%Y"), days.to_period(), dates):
        frame = pd.DataFrame({"day": times, "v": WIDE.a.to_numpy()})
        assert kalta.matrix_profile(frame, "1w").window == 7


def test_by_id_is_obeyed_or_refused():
    batches = WIDE[["a"]].assign(batch=np.repeat(list("pqrs"), 120))
    assert kalta.scan(batches).channels == ["a"]
    assert kalta.scan(batches, by_id=True).channels == list("pqrs")
    with pytest.raises(ValueError, match="no ids"):
        kalta.scan(WIDE, by_id=True)


def test_a_column_that_is_left_out_is_named():
    with pytest.warns(kalta.DataWarning, match="'state'") as caught:
        kalta.features.extract(WIDE.assign(state="ok"), "mean")
    assert caught[0].filename == __file__
