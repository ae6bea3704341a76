"""Each kind of fault in one series gets the right verdict, rows and kind."""

import numpy as np
import pandas as pd
import pytest
from readings import PERIOD, cycles, rows_of, significant, times, with_odd_shape

import kalta

with_and_without_a_baseline = pytest.mark.parametrize(
    "baseline", [None, cycles(seed=9)], ids=["alone", "baseline"]
)


def scan(data, baseline=None, **options):
    return kalta.scan(data, baseline=baseline, **{"motifs": 0, "top": 20, **options})


def only(result):
    assert result.verdict == "unusual"
    (anomaly,) = significant(result)
    return anomaly


@with_and_without_a_baseline
@pytest.mark.parametrize(
    "rows", [(0, 1), (1, 3), (1200, 1201), (700, 703), (2397, 2398), (2399, 2400)]
)
def test_a_spike_is_placed_to_its_rows(baseline, rows):
    values = cycles()
    values[slice(*rows)] += 1
    anomaly = only(scan(values, baseline))
    assert (rows_of(anomaly), anomaly.kind) == (rows, "spike")
    (lead,) = anomaly.contributors
    assert lead.observed - lead.expected == pytest.approx(1, abs=0.2)
    assert min(abs(values[slice(*rows)] - lead.observed)) < 1e-5


@pytest.mark.parametrize("row", [0, 500, 1999])
def test_a_spike_on_a_random_walk_is_placed_to_its_row(row):
    values = np.random.default_rng(1).normal(size=2000).cumsum()
    values[row] += 25
    assert rows_of(only(scan(values))) == (row, row + 1)


@with_and_without_a_baseline
@pytest.mark.parametrize(
    "rows", [(1000, 1020), (1000, 1400), (600, 1900), (1500, 2400), (2388, 2400)]
)
@pytest.mark.parametrize("size", [-0.5, 5])
def test_a_long_fault_is_one_event_from_its_start_to_its_end(baseline, rows, size):
    values = cycles()
    values[slice(*rows)] += size
    anomaly = only(scan(values, baseline))
    assert anomaly.kind == "level"
    assert rows_of(anomaly) == pytest.approx(rows, abs=2)
    (lead,) = anomaly.contributors
    assert lead.observed == pytest.approx(values[slice(*rows)].mean(), abs=0.1)
    assert lead.observed - lead.expected == pytest.approx(size, abs=0.1)


@with_and_without_a_baseline
def test_a_burst_of_noise_and_a_long_change_of_shape_are_one_event_each(baseline):
    values = cycles()
    values[300:500] += np.random.default_rng(2).normal(0, 0.3, 200)
    values[1440:1920] = 20 + 1.6 * (values[1440:1920] - 20)
    noise, shape = sorted(significant(scan(values, baseline)), key=rows_of)
    assert (noise.kind, shape.kind) == ("noise", "shape")
    assert rows_of(noise) == pytest.approx((300, 500), abs=12)
    assert rows_of(shape) == pytest.approx((1440, 1920), abs=12)


@with_and_without_a_baseline
def test_an_odd_cycle_is_one_event(baseline):
    anomaly = only(scan(with_odd_shape(cycles(), 480), baseline))
    assert anomaly.kind == "shape"
    assert rows_of(anomaly) == pytest.approx((480, 480 + PERIOD), abs=6)


def test_a_missing_beat_is_found_though_the_rate_wanders():
    random = np.random.default_rng(3)
    beat = np.exp(-(((np.arange(100) - 30) / 3) ** 2)) + 0.3 * np.exp(
        -(((np.arange(100) - 60) / 7) ** 2)
    )
    beats = [
        np.interp(np.linspace(0, 99, random.integers(90, 110)), np.arange(100), beat)
        for _ in range(80)
    ]
    start = sum(map(len, beats[:50]))
    beats[50] = np.zeros(100)
    values = np.concatenate(beats)
    anomaly = only(scan(values + random.normal(0, 0.02, len(values))))
    assert start - 30 < anomaly.start + anomaly.length // 2 < start + 130


@with_and_without_a_baseline
@pytest.mark.parametrize(
    ("rows", "level", "kind"),
    [
        ((1000, 1016), 0, "outage"),
        ((1000, 1100), 99, "saturated"),
        ((1000, 1060), 20.1, "stuck"),
        ((800, 2400), 0, "outage"),
        ((1000, 1100), np.nan, "missing"),
        ((1900, 2400), np.nan, "missing"),
    ],
)
def test_a_flat_or_empty_run_is_listed(baseline, rows, level, kind):
    values = cycles()
    values[slice(*rows)] = level
    anomaly = only(scan(values, baseline))
    assert (rows_of(anomaly), anomaly.kind) == (rows, kind)
    assert anomaly.contributors[0].observed == pytest.approx(level, nan_ok=True)
    assert anomaly.contributors[0].expected == pytest.approx(20, abs=1)


def test_rows_that_are_absent_are_listed_by_the_two_around_them():
    series = pd.Series(cycles(), times(2400)).drop(times(2400)[1000:1100])
    anomaly = only(scan(series))
    assert (anomaly.kind, anomaly.time, anomaly.end_time) == (
        "missing",
        times(2400)[999],
        times(2400)[1100],
    )


@with_and_without_a_baseline
def test_a_few_missing_values_are_no_anomaly_and_have_no_score(baseline):
    values = cycles()
    values[np.random.default_rng(1).random(2400) < 0.1] = np.nan
    result = scan(values, baseline)
    assert result.verdict == "normal"
    assert np.array_equal(np.isnan(result.scores), np.isnan(values))


@with_and_without_a_baseline
@pytest.mark.parametrize("every", [2, 20])
def test_readings_between_missing_values_are_examined(baseline, every):
    values = cycles()
    values[1000:1400] += 30
    values[999:1401:every] = np.nan
    assert rows_of(only(scan(values, baseline))) == pytest.approx((1000, 1400), abs=2)


def test_a_column_that_is_read_less_often_than_the_others_is_examined():
    slow = np.full(4800, np.nan)
    slow[::4] = with_odd_shape(cycles(1200), 480)
    anomaly = only(scan({"fast": cycles(4800, seed=2), "slow": slow}))
    assert anomaly.channel == "slow"
    assert rows_of(anomaly) == pytest.approx((4 * 480, 4 * (480 + PERIOD)), abs=30)


def test_a_sensor_that_logs_on_change_is_examined_in_its_slow_stretches_too():
    random = np.random.default_rng(1)
    parts, steps = [], []
    for _ in range(12):
        idle, busy = random.integers(30, 50), random.integers(100, 140)
        parts += [random.normal(0.3, 0.02, idle), 200 + 80 * np.sin(np.arange(busy) / 3)]
        steps += [300] * idle + [5] * busy
    row = sum(map(len, parts[:12])) + 10
    series = pd.Series(np.concatenate(parts), pd.to_datetime(np.cumsum(steps) + 1.7e9, unit="s"))
    assert scan(series).verdict == "normal"
    series.iloc[row : row + 3] = 1800
    assert rows_of(only(scan(series))) == (row, row + 3)


@pytest.mark.parametrize("has_baseline", [False, True])
def test_a_counter_of_errors_that_was_constant_is_examined(has_baseline):
    errors = np.zeros(2400, int)
    good = {"flow": cycles(seed=2), "errors": errors.copy()} if has_baseline else None
    errors[1000:1050] = np.random.default_rng(1).integers(50, 500, 50)
    anomaly = only(scan({"flow": cycles(), "errors": errors}, good))
    assert (anomaly.channel, rows_of(anomaly)) == ("errors", (1000, 1050))
    assert anomaly.contributors[0].expected == pytest.approx(0, abs=1)


def test_a_dead_column_is_listed_against_a_baseline_and_leaves_the_verdict_open_without():
    good = {"flow": cycles(seed=2), "pressure": cycles(seed=3), "errors": np.zeros(2400)}
    healthy = {"flow": cycles(), "pressure": cycles(seed=4), "errors": np.zeros(2400)}
    assert scan(healthy, good).verdict == "normal"
    for level, kind in [(0, "outage"), (np.nan, "missing")]:
        dead = {**healthy, "pressure": np.full(2400, level)}
        anomaly = only(scan(dead, good))
        assert (anomaly.channel, anomaly.kind, rows_of(anomaly)) == ("pressure", kind, (0, 2400))
        result = scan({name: dead[name] for name in ("flow", "pressure")})
        assert result.verdict == "incomplete"
        assert "'pressure'" in result.summary
        assert "Nothing unusual" not in result.summary


def test_a_column_that_only_one_side_has_leaves_the_verdict_open():
    one, both = {"flow": cycles()}, {"flow": cycles(seed=2), "pressure": cycles(seed=3)}
    assert scan(one, both).unexamined == ["'pressure' is in the baseline only"]
    assert scan(both, one).unexamined == ["'pressure' is not in the baseline"]
    assert scan(one, both).verdict == scan(both, one).verdict == "incomplete"


def test_too_few_readings_leave_the_verdict_open_and_a_few_more_show_a_spike():
    values = np.random.default_rng(1).normal(size=40)
    assert scan(values[:12]).verdict == "incomplete"
    values[20] = 100
    assert rows_of(only(scan(values))) == (20, 21)


def test_a_meter_is_judged_by_its_rise():
    use = cycles()
    assert scan(use.cumsum()).verdict == "normal"
    use[1000:1030] *= 2
    anomaly = only(scan(use.cumsum()))
    assert rows_of(anomaly) == (1000, 1030)
    assert anomaly.contributors[0].observed == pytest.approx(use[1000:1030].mean(), rel=0.01)


@pytest.mark.parametrize("count", [2, 5, 12, 25])
@pytest.mark.parametrize("regular", [False, True])
def test_faults_do_not_hide_each_other(count, regular):
    random = np.random.default_rng(count)
    rows = (
        50 + np.arange(count) * (4700 // count) + (0 if regular else random.integers(0, 90, count))
    )
    values = cycles(4800)
    values[rows] += random.uniform(0.6, 3, count)
    result = scan(values, top=50)
    assert sorted(map(rows_of, significant(result))) == [(row, row + 1) for row in rows]
    fewer = scan(values, top=1)
    assert fewer.significant_count == count
    assert f"{count} anomalies are significant, of which 1 is listed" in fewer.summary


def test_one_wild_value_does_not_hide_a_small_fault():
    values = with_odd_shape(cycles(), 480)
    values[2000] = 1e300
    wild, odd = significant(scan(values))
    assert rows_of(wild) == (2000, 2001)
    assert rows_of(odd) == pytest.approx((480, 480 + PERIOD), abs=6)


def test_scores_pass_the_threshold_in_the_significant_anomalies_alone():
    values = cycles()
    values[500] += 2
    values[1500:1600] -= 1
    result = scan(values, top=5)
    assert [each.significant for each in result.anomalies] == [True, True, False, False, False]
    assert result.scores.dtype == np.float64
    assert list(np.flatnonzero(result.scores > result.threshold)) == [500, *range(1500, 1600)]
    assert scan(values, top=0).verdict == "unusual"


def test_a_sensor_that_clips_each_swing_is_one_fault():
    values = np.sin(np.arange(2880) * np.pi / 144) + np.random.default_rng(1).normal(0, 0.02, 2880)
    values[1440:2304] = np.minimum(values[1440:2304], 0.5)
    anomaly = only(scan(values))
    assert anomaly.kind == "saturated"
    assert rows_of(anomaly) == pytest.approx((1464, 2136), abs=5)


def test_a_short_drop_to_zero_is_an_outage_that_reads_zero():
    random = np.random.default_rng(1)
    values = random.poisson(100 + 50 * np.sin(np.arange(3000) * np.pi / 12)).astype(float)
    values[2715:2721] = 0
    anomaly = only(scan(values))
    assert (anomaly.kind, anomaly.contributors[0].observed) == ("outage", 0)


def test_the_reset_of_a_counter_is_one_row_and_hides_no_burst():
    counts = np.random.default_rng(1).poisson(20, 3000)
    counts[2200:2210] = 200
    values = counts.cumsum()
    values[1500:] -= values[1500]
    assert sorted(map(rows_of, significant(scan(values)))) == [(1500, 1501), (2200, 2210)]


@pytest.mark.parametrize("wave", [lambda phase: phase < 0.5, lambda phase: phase])
def test_an_edge_that_falls_between_rows_is_no_spike(wave):
    values = 10 * wave(np.arange(3000) / 40.27 % 1) + np.random.default_rng(1).normal(0, 0.1, 3000)
    assert scan(values).verdict == "normal"
    values[1702] += 2
    assert rows_of(only(scan(values))) == (1702, 1703)


def test_a_sensor_that_flickers_by_one_step_is_normal():
    values = np.round(np.random.default_rng(1).normal(20, 0.2, 3000))
    assert scan(values).verdict == "normal"
    values[1700] = 26
    assert rows_of(only(scan(values))) == (1700, 1701)


@pytest.mark.parametrize(("level", "verdict"), [(200, "normal"), (150, "unusual"), (1, "unusual")])
def test_a_trend_in_the_baseline_does_not_excuse_a_jump_from_its_end(level, verdict):
    values = np.r_[100 + np.arange(3000) / 30, np.full(300, level)]
    values += np.random.default_rng(1).normal(size=3300)
    series = pd.Series(values, pd.date_range("2024-01-01", periods=3300, freq="h"))
    assert scan(series[3000:], series[:3000]).verdict == verdict


def test_the_rows_after_a_slow_climb_and_a_quick_return_are_not_blamed():
    values = np.random.default_rng(1).normal(size=3000)
    values[1700:2000] += np.linspace(0, 12, 300)
    start, end = rows_of(only(scan(values)))
    assert 1700 <= start < 1950
    assert end == pytest.approx(2000, abs=3)


def test_a_dip_that_fades_ends_there_though_the_series_began_elsewhere():
    values = np.random.default_rng(1).normal(size=6000)
    values[:200] -= 8
    values[4000:4400] -= np.linspace(12, 0, 400)
    start, end = max(map(rows_of, significant(scan(values))))
    assert start == pytest.approx(4000, abs=3)
    assert 4150 < end < 4450
