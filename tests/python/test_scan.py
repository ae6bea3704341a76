import pickle
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from readings import PERIOD, as_csv, cycles, is_near, times, with_odd_shape

import kalta


def found(anomaly, planted):
    return is_near(anomaly.start, anomaly.length, planted)


def naive_correlation(values, a, b, length):
    return np.corrcoef(values[a : a + length], values[b : b + length])[0, 1]


def test_names_shape_and_level_with_their_extent_and_a_normal_match():
    values = with_odd_shape(cycles(), 480)
    values[1500:1700] += 2
    *planted, third = kalta.scan(values, top=3, motifs=0).anomalies
    shape, level = sorted(planted, key=lambda anomaly: anomaly.start)
    assert (level.kind, shape.kind) == ("level", "shape")
    assert level.start == pytest.approx(1500, abs=PERIOD / 2)
    assert level.length == pytest.approx(200, abs=PERIOD)
    assert found(shape, 480)
    assert third.score < planted[1].score / 4
    assert not 1500 - level.length < level.nearest.start < 1700


def test_finds_both_of_an_anomaly_that_occurs_twice():
    values = with_odd_shape(cycles(), 480, 1680)
    first, second, third = kalta.scan(values, top=3, motifs=0).anomalies
    early, late = sorted([first, second], key=lambda anomaly: anomaly.start)
    assert found(early, 480)
    assert found(late, 1680)
    assert third.score < second.score / 3
    assert abs(early.nearest.start - late.start) > PERIOD / 2


def test_finds_an_anomaly_in_one_channel_of_nine():
    channels = {f"c{i}": 10**i * np.roll(cycles(seed=i), 5 * i) for i in range(9)}
    with_odd_shape(channels["c2"], 970)
    result = kalta.scan({**channels, "dead": np.ones(2400)}, motifs=0)
    assert result.channels == list(channels)
    assert result.anomalies[0].channel == "c2"
    assert found(result.anomalies[0], 970)
    assert "Left out 'dead': the series is constant" in result.notes[0]


def test_an_event_in_several_channels_is_listed_once():
    values = np.column_stack([with_odd_shape(cycles(seed=i), 960) for i in range(3)])
    assert [found(each, 960) for each in kalta.scan(values, top=2).anomalies] == [True, False]


def test_finds_a_change_of_regime_and_none_in_drift_or_noise():
    values = cycles()
    values[1400:] = 40 - values[1400:]
    (change,) = kalta.scan(values, motifs=0).regime_changes
    assert change.start == pytest.approx(1400, abs=PERIOD)
    drifting = cycles(noise=0.01) + np.linspace(0, 2, 2400) * np.sin(np.arange(2400) * np.pi / 8)
    for steady in (cycles(), drifting, np.random.default_rng(1).normal(size=2400).cumsum()):
        assert kalta.scan(steady, motifs=0).regime_changes == []


@pytest.mark.parametrize("size", [1500, 9000])
def test_a_planted_motif_is_significant(size):
    values = np.random.default_rng(2).normal(size=size)
    values[size - 100 : size - 60] = values[100:140] + values[200:240] / 5
    planted, chance = kalta.scan(values, 32, motifs=2).motifs
    a, b = (rows.start for rows in planted.occurrences[:2])
    assert abs(a - b) == size - 200
    assert planted.correlation == pytest.approx(naive_correlation(values, a, b, 32))
    assert planted.p_value == 0.05
    assert chance.p_value > 0.05


def test_motifs_of_random_walks_are_seldom_significant():
    walks = np.random.default_rng(3).normal(size=(30, 300)).cumsum(axis=1)
    p_values = [kalta.scan(walk, 24, top=0, motifs=1).motifs[0].p_value for walk in walks]
    assert 0.35 < np.mean(p_values) < 0.7
    assert kalta.scan(walks[0], surrogates=0).motifs[0].p_value is None


def test_p_values_stay_even_when_the_surrogates_are_shorter_than_the_series():
    walks = np.random.default_rng(3).normal(size=(8, 9000)).cumsum(axis=1)
    p_values = [kalta.scan(walk, 256, top=0, motifs=1).motifs[0].p_value for walk in walks]
    assert 0.25 < np.mean(p_values) < 0.75


def test_a_baseline_clears_good_data_and_flags_what_repeats_too_often_to_stand_out():
    good = cycles(seed=0)
    clean = [kalta.scan(cycles(1000, seed), baseline=good, motifs=0) for seed in range(1, 21)]
    assert sum(len(result.anomalies) for result in clean) <= 2
    assert "Nothing unusual" in clean[0].notes[-1]

    starts = range(96, 2300, 240)
    result = kalta.scan(with_odd_shape(cycles(), *starts), baseline=good, top=50, motifs=0)
    by_row = sorted(result.anomalies, key=lambda anomaly: anomaly.start)
    assert all(found(each, start) for each, start in zip(by_row, starts, strict=True))
    assert all(each.score > each.threshold for each in by_row)


def test_a_baseline_must_fit():
    series = pd.Series(cycles(), times(2400))
    for baseline, window, cause in [
        (series[:200], PERIOD, "too short"),
        (series[::2], None, "same sampling"),
        (np.ones(2000), None, "constant"),
    ]:
        with pytest.raises(kalta.InvalidArgument, match=cause):
            kalta.scan(series, window, baseline=baseline)


@pytest.mark.parametrize(("budget", "remedy"), [(0.02, "means of 3 samples"), (1e-4, "pieces of")])
def test_a_long_series_is_scanned_coarsely_and_refined(budget, remedy):
    random = np.random.default_rng(4)
    values = np.interp(np.arange(30_000) / 4, np.arange(7500), with_odd_shape(cycles(7500), 2400))
    values[20_000:] = 40 - values[20_000:]
    values += random.normal(0, 0.01, len(values))
    result = kalta.scan(values, 192, top=2, time_budget=budget, device="cpu", threads=1)
    assert any(remedy in note for note in result.notes)
    assert any(is_near(each.start // 4, each.length // 4, 2400) for each in result.anomalies)
    assert [change.start for change in result.regime_changes] == [pytest.approx(20_000, abs=1000)]
    a, b = (rows.start for rows in result.motifs[0].occurrences[:2])
    nearby = [naive_correlation(values, a, b + shift, 192) for shift in (-1, 0, 1)]
    assert result.motifs[0].correlation == pytest.approx(max(nearby), abs=1e-9)


@pytest.mark.parametrize("first", [datetime(2024, 3, 10), datetime(2024, 10, 6)])
def test_a_change_of_the_clocks_is_no_gap_and_no_anomaly(first):
    values = with_odd_shape(cycles(), 1680)
    steady = pd.date_range(first, periods=len(values), freq="30min", tz="Europe/Berlin")
    local = kalta.scan(pd.Series(values, steady.tz_localize(None)), "1d", motifs=0)
    zoned = kalta.scan(pd.Series(values, steady), timedelta(days=1), motifs=0)
    assert [(a.start, a.score) for a in local.anomalies] == [
        (a.start, a.score) for a in zoned.anomalies
    ]
    assert local.notes[0].startswith("The clocks went")
    assert zoned.anomalies[0].time == steady[zoned.anomalies[0].start]


def test_takes_a_path_and_gives_a_frame(tmp_path):
    (tmp_path / "a.csv").write_text(as_csv(with_odd_shape(cycles(), 480)))
    result = pickle.loads(pickle.dumps(kalta.scan(tmp_path / "a.csv")))
    first = result.to_frame().iloc[0]
    assert (first.channel, first.time) == ("value", times(2400)[first.start])
    assert result.window_seconds == 86400


def test_survives_any_small_or_ragged_series():
    random = np.random.default_rng(5)
    for _ in range(150):
        size = random.integers(8, 300)
        values = random.choice([1, 1e300, 1e-300]) * random.integers(
            0, random.choice([2, 99]), size
        )
        values[random.random(size) < random.choice([0, 0.05, 0.5])] = np.nan
        values[: random.integers(size) * random.integers(2)] = 1
        window = random.choice([None, random.integers(3, size)])
        try:
            result = kalta.scan(
                values, window, surrogates=2, baseline=values[::-1] if size % 4 == 0 else None
            )
        except kalta.InvalidArgument as error:
            if not str(error).startswith("scan: "):
                raise
            continue
        for anomaly in result.anomalies:
            assert 0 <= anomaly.start < anomaly.start + anomaly.length <= size
            assert np.isfinite(anomaly.score)
