import numpy as np
import pytest
from readings import PERIOD, cycles, is_near, with_odd_shape

import kalta

STARTS = [1440, 2400, 2688, 5280]


def watched(values, piece, **options):
    """Each event, with the number of rows that had been given when it was reported."""
    watch = kalta.Watch(**options)
    ends = range(piece, len(values) + piece, piece)
    events = [(event, end) for end in ends for event in watch.append(values[end - piece : end])]
    return events + [(event, len(values)) for event in watch.finish()]


def test_reports_each_event_once_within_two_windows_of_its_end():
    values = with_odd_shape(cycles(6000), *STARTS)
    values[2400:2448] += 5
    events = watched(values, 1)
    for (event, reported), start in zip(events, STARTS, strict=True):
        assert is_near(event.start, event.length, start)
        assert reported <= start + PERIOD + 2 * PERIOD
    assert [event.kind for event, _ in events] == ["shape", "level", "shape", "shape"]

    for piece in (701, 6000):
        again = watched(values, piece)
        assert [(e.start, e.length) for e, _ in again] == [(e.start, e.length) for e, _ in events]
        assert [e.score for e, _ in again] == pytest.approx([e.score for e, _ in events])


def test_a_lasting_change_is_one_event_and_then_normal():
    values = with_odd_shape(cycles(12_000), 11_040)
    values[3000:] += 3
    (change, reported), (later, _) = watched(values, PERIOD)
    assert change.ongoing
    assert reported < 3000 + 6 * PERIOD
    assert is_near(later.start, later.length, 11_040)


def test_with_a_baseline_it_watches_from_the_first_row_and_through_gaps():
    values = np.column_stack([cycles(seed=2), with_odd_shape(cycles(), 48)])
    values[500:600] = values[900::50] = np.nan
    good = np.column_stack([cycles(seed=3), cycles(seed=4)])
    ((event, _),) = watched(values, 100, baseline=good)
    assert is_near(event.start, event.length, 48)
    assert event.channel == "1"


def test_refuses_what_cannot_work():
    with pytest.raises(kalta.InvalidArgument, match="at least 16 windows"):
        kalta.Watch(100, history=500)
    with pytest.raises(kalta.InvalidArgument, match="too short"):
        kalta.Watch(100, baseline=cycles(500))
    with pytest.raises(kalta.InvalidArgument, match="1 column"):
        kalta.Watch(baseline=cycles()).append(np.ones((9, 2)))
