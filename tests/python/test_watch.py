import pickle

import numpy as np
import pandas as pd
import pytest
from readings import PERIOD, cycles, is_near, times, with_odd_shape

import kalta

STARTS = [1440, 2400, 2688, 5280]


def watched(rows, piece, watch=None, **options):
    """Each event, with the number of rows that had been given when it was reported."""
    watch = watch or kalta.Watch(**options)
    cut = getattr(rows, "iloc", rows)
    ends = range(piece, len(rows) + piece, piece)
    events = [(event, end) for end in ends for event in watch.append(cut[end - piece : end])]
    return events + [(event, len(rows)) for event in watch.finish()]


def starts(rows, **options):
    return [event.start for event, _ in watched(rows, len(rows), **options)]


def summary(events):
    return [
        (e.id, e.kind, e.start, e.length, e.score, e.resolved, [c.channel for c in e.contributors])
        for e, _ in events
    ]


def long_frame(series):
    wide = pd.DataFrame(series, pd.Index(times(len(next(iter(series.values())))), name="time"))
    return wide.stack().dropna().rename("value").rename_axis(["time", "pump"]).reset_index()


def test_reports_each_event_once_and_early():
    values = with_odd_shape(cycles(6000), *STARTS)
    values[2400:2448] += 5
    events = watched(values, 1)
    for (event, reported), start in zip(events, STARTS, strict=True):
        assert is_near(event.start, event.length, start)
        assert reported <= start + PERIOD // 4
    assert [event.kind for event, _ in events][:3] == ["shape", "spike", "shape"]


@pytest.mark.parametrize(("kind", "length"), [("level", 1), ("outage", 2000)])
@pytest.mark.parametrize("start", [120, 1500])
def test_a_gross_fault_is_reported_on_its_first_row(kind, length, start):
    values = cycles()
    values[start : start + length] *= 10 if kind == "level" else 0
    ((event, reported),) = watched(values, 1)
    assert (event.start, reported - 1, event.kind) == (start, start, kind)
    (own,) = event.contributors
    assert (own.observed, own.share) == (values[start], 1)
    assert own.expected == pytest.approx(20, abs=1.5)


def test_an_outage_is_resolved_only_when_it_ends():
    values = cycles(4000)
    values[1000:3000] = 0
    (onset, _), (end, _) = watched(values, 50, resolved=True)
    assert (end.id, end.resolved, end.became_normal) == (onset.id, True, False)
    assert 2000 <= end.length <= 2000 + 3 * PERIOD


def test_a_lasting_change_is_one_event_and_then_normal():
    values = with_odd_shape(cycles(12_000), 11_040)
    values[3000:] += 3
    (change, reported), (end, _), (later, _), _ = watched(values, 1, resolved=True)
    assert (change.ongoing, reported, end.became_normal) == (True, 3001, True)
    assert is_near(later.start, later.length, 11_040)


@pytest.mark.parametrize("glitch", [3, 50, 150, 1000])
def test_one_huge_glitch_does_not_blind_it(glitch):
    values = cycles()
    values[glitch], values[1700] = 1e300, 23
    assert 1700 in starts(values)


def test_the_same_fault_is_reported_each_time_but_a_daily_habit_is_learnt():
    values = cycles(6000)
    values[1000::500] += 5
    assert starts(values) == list(range(1000, 6000, 500))
    values = cycles(6000)
    values[1000::PERIOD] += 5
    assert len(starts(pd.Series(values, times(6000)))) <= 3


@pytest.mark.parametrize("slope", [0, 0.0005, -0.002])
def test_noise_and_cycles_raise_few_false_alarms_whatever_their_drift(slope):
    drift, alarms = slope * np.arange(4096), 0
    for seed in range(20):
        noise = np.random.default_rng(seed).normal(size=4096)
        for values in (noise + drift, cycles(4096, seed) + drift):
            alarms += len(starts(pd.Series(values, times(4096))))
    assert alarms <= 1
    values = cycles(6000) + slope * np.arange(6000)
    values[4000:4004] += 1.5
    assert starts(values) == [4000]


def test_a_straight_line_is_no_event():
    assert starts(0.1 * np.arange(9000)) == []


def test_a_weekday_like_a_weekend_is_an_event():
    index = pd.date_range("2024-01-01", periods=24 * 56, freq="h")
    is_open = (index.dayofweek < 5) & (index.hour > 7) & (index.hour < 18)
    is_open[24 * 44 : 24 * 45] = False
    values = 10 + 30 * is_open + np.random.default_rng(1).normal(size=len(index))
    (start,) = [row for row in starts(pd.Series(values, index)) if row > 24 * 15]
    assert start // 24 == 44


def test_no_column_mutes_another_and_those_that_alarm_together_are_one_event():
    values = np.column_stack([cycles(4000, seed) for seed in range(3)])
    values[1000:, 0] += 4
    values[1050, 1] += 4
    values[3000, 1:] += [3, 9]
    events = [event for event, _ in watched(values, 1)]
    assert [(e.start, e.channel) for e in events] == [(1000, "0"), (1050, "1"), (3000, "2")]
    assert [each.channel for each in events[2].contributors] == ["2", "1"]


def test_a_column_that_was_flat_raises_an_event_when_it_moves():
    values = np.column_stack([cycles(), np.zeros(2400)])
    good = values.copy()
    values[2000:2050, 1] = np.random.default_rng(1).integers(50, 500, 50)
    assert starts(values) == starts(values, baseline=good) == [2000]


def test_a_series_that_freezes_is_an_event():
    values = np.random.default_rng(2).normal(size=2000)
    values[1500:] = 0.1
    ((event, reported),) = watched(values, 1)
    assert (event.kind, event.start) == ("stuck", 1500)
    assert reported < 1550


def fleet():
    series = {f"p{i}": cycles(2400, i) for i in range(4)}
    series["p0"][700] += 9
    series["p1"][700] += 5
    series["p2"][900:] = series["p3"][:1200] = np.nan
    series["p3"][1500] -= 5
    return long_frame(series)


def test_ids_come_and_go():
    rows = fleet()
    events = [event for event, _ in watched(rows, 300)]
    found = [(e.kind == "missing", [c.channel for c in e.contributors], e.time) for e in events]
    assert found == [
        (False, ["p0", "p1"], times(701)[-1].isoformat()),
        (True, ["p2"], times(900)[-1].isoformat()),
        (False, ["p3"], times(1501)[-1].isoformat()),
    ]


def test_events_depend_on_neither_the_calls_nor_the_threads_nor_a_pickle():
    rows = fleet()
    expected = summary(watched(rows, len(rows), resolved=True, threads=1))
    assert len(expected) == 6
    assert summary(watched(rows, 7, resolved=True)) == expected
    watch, events = kalta.Watch(resolved=True), []
    for first in range(0, len(rows), 191):
        events += [(event, 0) for event in watch.append(rows.iloc[first : first + 191])]
        watch = pickle.loads(pickle.dumps(watch))
    assert summary(events) == expected


def test_a_damaged_pickle_is_refused():
    watch = kalta.Watch()
    watch.append(cycles())
    saved = bytearray(pickle.dumps(watch))
    saved[len(saved) // 2] ^= 1
    with pytest.raises(kalta.InvalidArgument, match="damaged"):
        pickle.loads(saved)


def test_a_pattern_is_reported_when_it_happens_again():
    noise = np.random.default_rng(4)
    values, pattern = noise.normal(size=3000), 1.5 * noise.normal(size=40)
    for start, size in ((30, 1), (1000, 1.5), (2000, 100)):
        values[start : start + 40] = size * (pattern + noise.normal(0, 0.2, 40))
    events = [
        (e.start, e.length, end)
        for e, end in watched(values, 1, pattern=pattern)
        if e.kind == "pattern"
    ]
    assert events == [(30, 40, 71), (1000, 40, 1041)]


def test_silence_is_an_event_that_the_next_row_resolves():
    watch = kalta.Watch(resolved=True)
    watch.append(cycles()[:2000])
    (onset,) = watch.report_silence()
    assert (onset.kind, watch.report_silence()) == ("missing", [])
    assert [(e.id, e.resolved) for e in watch.append(cycles()[2000:])] == [(onset.id, True)]


def test_with_a_baseline_it_watches_from_the_first_row_and_through_gaps():
    values = np.column_stack([cycles(seed=2), with_odd_shape(cycles(), 48)])
    values[500:600] = values[900::50] = np.nan
    good = np.column_stack([cycles(seed=3), cycles(seed=4)])
    (event, _), (gap, _) = watched(values, 100, baseline=good)
    assert is_near(event.start, event.length, 48)
    assert (event.channel, gap.kind, gap.start) == ("1", "missing", 500)


def test_refuses_what_cannot_work():
    with pytest.raises(kalta.InvalidArgument, match="at least 16 windows"):
        kalta.Watch(100, history=500)
    with pytest.raises(kalta.InvalidArgument, match="too short"):
        kalta.Watch(100, baseline=cycles(500))
    with pytest.raises(kalta.InvalidArgument, match="1 column"):
        kalta.Watch(baseline=cycles()).append(np.ones((9, 2)))
    with pytest.raises(kalta.InvalidArgument, match="no times"):
        kalta.Watch("1d").append(cycles())
    with pytest.raises(kalta.InvalidArgument, match="constant"):
        kalta.Watch(pattern=np.ones(9))
