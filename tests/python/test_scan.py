import pickle
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from readings import PERIOD, as_csv, cycles, is_near, rows_of, times, with_odd_shape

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


def test_an_event_in_several_channels_is_listed_once():
    values = np.column_stack([with_odd_shape(cycles(seed=i), 960) for i in range(3)])
    assert [found(each, 960) for each in kalta.scan(values, top=2).anomalies] == [True, False]


def test_finds_a_change_of_regime_and_none_in_drift_or_noise():
    values = cycles()
    values[1400:] = 40 - values[1400:]
    (change,) = kalta.scan(values, motifs=0).regime_changes
    assert change.start == pytest.approx(1400, abs=PERIOD)
    drifting = cycles(noise=0.01) + np.linspace(0, 2, 2400) * np.sin(np.arange(2400) * np.pi / 8)
    for steady in (cycles(), drifting):
        assert kalta.scan(steady, motifs=0).regime_changes == []
    walks = (np.random.default_rng(seed).normal(size=2400).cumsum() for seed in range(20))
    assert sum(bool(kalta.scan(walk, motifs=0).regime_changes) for walk in walks) <= 1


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


def best_p_value(values, window):
    """A motif that noise explains in full is left out."""
    motifs = kalta.scan(values, window, top=0, motifs=1).motifs
    assert all(motif.p_value < 1 for motif in motifs)
    return motifs[0].p_value if motifs else 1


def test_a_motif_is_found_at_its_own_length():
    random = np.random.default_rng(6)
    values, pattern = random.normal(size=6000).cumsum(), 4 * random.normal(size=230).cumsum()
    starts = [300, 1500, 2700, 4100, 5200]
    for start in starts:
        values[start : start + 230] = values[start] + pattern + random.normal(0, 0.5, 230)
    motif = kalta.scan(values).motifs[0]
    assert sorted(rows.start for rows in motif.occurrences) == pytest.approx(starts, abs=15)
    assert motif.occurrences[0].length == pytest.approx(230, abs=25)
    assert motif.p_value == 0.05


def test_motifs_of_random_walks_are_seldom_significant():
    walks = np.random.default_rng(3).normal(size=(30, 300)).cumsum(axis=1)
    p_values = [best_p_value(walk, 24) for walk in walks]
    assert 0.35 < np.mean(p_values) < 0.7
    assert kalta.scan(walks[0], surrogates=0).motifs[0].p_value is None


def test_p_values_stay_even_when_the_surrogates_are_shorter_than_the_series():
    walks = np.random.default_rng(3).normal(size=(8, 9000)).cumsum(axis=1)
    p_values = [best_p_value(walk, 256) for walk in walks]
    assert 0.25 < np.mean(p_values) < 0.75


def test_a_baseline_clears_good_data_and_flags_what_repeats_too_often_to_stand_out():
    good = cycles(seed=0)
    clean = [kalta.scan(cycles(1000, seed), baseline=good, motifs=0) for seed in range(1, 21)]
    assert sum(len(result.anomalies) for result in clean) <= 2
    assert (clean[0].verdict, clean[0].summary) == ("normal", "Nothing unusual.")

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
        (series[:10], None, "too short"),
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


def summary_of(result):
    return (
        result.verdict,
        result.scores.tobytes(),
        [(*rows_of(each), each.kind, each.score, each.nearest.start) for each in result.anomalies],
        [[rows_of(rows) for rows in motif.occurrences] for motif in result.motifs],
        [change.start for change in result.regime_changes],
        result.notes,
    )


@pytest.mark.parametrize("channels", [1, 3])
def test_a_hurried_scan_gives_one_answer_on_any_threads_and_device(device, channels):
    random = np.random.default_rng(7)
    values = np.sin(random.uniform(0.1, 0.16, (9000, channels)).cumsum(axis=0))
    values += random.normal(0, 0.1, values.shape)
    options = {"time_budget": 0.05, "surrogates": 2}
    alone = kalta.scan(values, device="cpu", threads=1, **options)
    assert any("To save time" in note for note in alone.notes)
    assert summary_of(kalta.scan(values, device=device, threads=2, **options)) == summary_of(alone)


def test_a_result_of_the_first_release_opens_whole():
    with (Path(__file__).parents[1] / "stored" / "2a1b3ae" / "scan.pickle").open("rb") as file:
        result = pickle.load(file)
    assert (result.window, len(result.anomalies), len(result.motifs)) == (16, 5, 3)
    assert (result.verdict, result.scores) == (None, None)
    assert [(each.significant, each.contributors) for each in result.anomalies] == [(None, [])] * 5
    again = pickle.loads(pickle.dumps(result))
    assert again.to_frame().equals(result.to_frame())
    assert repr(again) == repr(result)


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
        assert result.scores.shape == (size,)
        assert not np.isinf(result.scores).any()
