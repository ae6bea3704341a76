"""Days, weeks, trends, seasons and changes of the clocks."""

import numpy as np
import pandas as pd
import pytest
from readings import rows_of, significant

import kalta


def scan(data, baseline=None):
    return kalta.scan(data, baseline=baseline, motifs=0)


def visits(index, seed=1):
    """Busy by day, and less so at weekends, by the clock of the index."""
    hour = np.asarray(index.hour + index.minute / 60)
    daytime = np.clip(np.sin((hour - 6) * np.pi / 14), 0, None)
    values = 20 + np.where(index.dayofweek < 5, 100, 20) * daytime
    return pd.Series(values + np.random.default_rng(seed).normal(0, 2, len(index)), index)


def weeks(count, first="2024-05-13", step="h", zone=None):
    start = pd.Timestamp(first, tz=zone)
    return pd.date_range(start, start + pd.Timedelta(weeks=count), freq=step, inclusive="left")


def with_a_quiet_wednesday(series, day):
    series[day] = (
        20 + (series[day] - 20) / 5 + np.random.default_rng(2).normal(0, 2, len(series[day]))
    )
    return series


@pytest.mark.parametrize(("count", "step"), [(8, "h"), (4, "h"), (5, "5min")])
def test_a_wednesday_that_looks_like_a_sunday_is_found(count, step):
    series = visits(weeks(count, step=step))
    assert scan(series).verdict == "normal"
    series = with_a_quiet_wednesday(series, "2024-05-29")
    for data in (series, series.to_numpy()):
        (anomaly,) = significant(scan(data))
        first, end = rows_of(anomaly)
        assert (
            pd.Timestamp("2024-05-29 05:00")
            < series.index[first]
            < pd.Timestamp("2024-05-29 09:00")
        )
        assert (
            pd.Timestamp("2024-05-29 17:00") < series.index[end] < pd.Timestamp("2024-05-29 22:00")
        )


def test_a_baseline_knows_what_one_day_of_the_week_should_be():
    good = visits(weeks(4, "2024-04-15"), seed=3)
    week = visits(weeks(1))
    assert scan(week["2024-05-19"], good).verdict == "normal"
    assert scan(week["2024-05-15"], good).verdict == "normal"
    assert scan(with_a_quiet_wednesday(week, "2024-05-15")["2024-05-15"], good).verdict == "unusual"


def test_closed_nights_and_weekends_are_normal_but_a_lost_week_is_not():
    series = visits(weeks(10, step="15min")).between_time("08:00", "17:00")
    series = series[series.index.dayofweek < 5]
    assert scan(series).verdict == "normal"
    assert scan(series["2024-07-01":], series[:"2024-06-30"]).verdict == "normal"
    (anomaly,) = significant(scan(series.drop(series["2024-06-03":"2024-06-09"].index)))
    assert (anomaly.kind, anomaly.time.day, anomaly.end_time.day) == ("missing", 31, 10)


def test_a_nightly_job_is_normal_though_its_hour_varies():
    random = np.random.default_rng(1)
    index = weeks(3, step="5min")
    values = random.normal(10, 1, len(index))
    values[np.arange(21) * 288 + 30 + random.integers(0, 8, 21)] += 40
    assert scan(pd.Series(values, index)).verdict == "normal"


@pytest.mark.parametrize("first", ["2024-03-11", "2024-10-07"])
@pytest.mark.parametrize("written", ["with its zone", "in UTC", "by the wall clock"])
@pytest.mark.parametrize("follows", ["the clock", "the sun"])
def test_a_change_of_the_clocks_is_no_anomaly(first, written, follows):
    index = weeks(6, first, "30min", "Europe/Berlin")
    series = visits(index if follows == "the clock" else index.tz_convert("UTC"))
    series.index = {
        "with its zone": index,
        "in UTC": index.tz_convert("UTC"),
        "by the wall clock": index.tz_localize(None),
    }[written]
    assert scan(series).verdict == "normal"
    assert scan(series[1400:], series[:900]).verdict == "normal"
    series.iloc[200:204] += 30
    (anomaly,) = significant(scan(series))
    assert rows_of(anomaly) == (200, 204)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_a_straight_line_is_normal(dtype):
    line = (0.3 + 0.7 * np.arange(3000)).astype(dtype)
    for values in (line, -line, np.round(line / 3, 2)):
        result = scan(values)
        assert (result.verdict, result.regime_changes) == ("normal", [])


@pytest.mark.parametrize("course", ["rising", "curving", "swelling"])
def test_a_trend_is_normal_and_hides_no_spike(course):
    position = np.arange(4800)
    trend = {
        "rising": position / 100,
        "curving": 5 * np.exp(position / 2000),
        "swelling": 30 * np.sin(position * np.pi / 4800),
    }[course]
    values = (
        trend + 10 * np.sin(position * np.pi / 12) + np.random.default_rng(1).normal(0, 0.5, 4800)
    )
    assert scan(values).verdict == "normal"
    assert scan(values[3000:], values[:3000]).verdict == "normal"
    values[4000:4004] += 8
    assert list(map(rows_of, significant(scan(values)))) == [(4000, 4004)]


def test_a_slow_creep_away_from_a_steady_baseline_is_found():
    random = np.random.default_rng(1)
    creep = np.clip(np.arange(3000) - 1500, 0, None) / 300
    (anomaly,) = significant(scan(random.normal(size=3000) + creep, random.normal(size=3000)))
    assert rows_of(anomaly) == (pytest.approx(1700, abs=200), 3000)


def test_a_short_event_is_placed_within_years_of_weather():
    random = np.random.default_rng(1)
    index = pd.date_range("2018-01-01", periods=7300, freq="6h")
    weather = np.convolve(random.normal(0, 1.5, 7399), 0.85 ** np.arange(100), "valid")
    series = pd.Series(1015 + 10 * np.sin(np.arange(7300) * 2 * np.pi / 1461) + weather, index)
    assert scan(series).verdict == "normal"
    series.iloc[4000:4008] -= 25
    assert list(map(rows_of, significant(scan(series)))) == [(4000, 4008)]


def test_rows_stamped_with_the_end_of_a_skipped_hour_are_no_outage():
    clock = pd.date_range("2014-03-05 00:01", periods=2400, freq="5min")
    clock = clock.tz_localize("America/New_York", nonexistent="shift_forward").tz_localize(None)
    result = scan(pd.Series(np.random.default_rng(1).normal(size=2400), clock))
    assert result.verdict == "normal"
    assert any("the clocks skipped" in note for note in result.notes)
