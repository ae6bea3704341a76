"""Series with planted events, for the tests of scan and watch."""

from datetime import datetime, timedelta

import numpy as np

PERIOD = 48


def cycles(size=2400, seed=1, noise=0.05):
    phase = np.arange(size) * 2 * np.pi / PERIOD
    wave = np.sin(phase) + 0.4 * np.sin(2 * phase + 1)
    return 20 + wave + np.random.default_rng(seed).normal(0, noise, size)


def with_odd_shape(values, *starts):
    """A cycle runs backwards, so that its values and its roughness are as usual."""
    for start in starts:
        values[start : start + PERIOD] = values[start : start + PERIOD][::-1].copy()
    return values


def times(size, first=datetime(2024, 1, 1), minutes=30):
    return [first + timedelta(minutes=minutes * i) for i in range(size)]


def as_csv(values, header="timestamp,value"):
    rows = zip(times(len(values)), np.round(values, 3).reshape(len(values), -1), strict=True)
    return header + "\n" + "".join(f"{t},{','.join(map(str, row))}\n" for t, row in rows)


def is_near(start, length, planted):
    """Whether a reported stretch has its centre in the cycle that starts at `planted`."""
    return planted <= start + length // 2 < planted + PERIOD


def rows_of(stretch):
    """Its first row, and one past its last."""
    return stretch.start, stretch.start + stretch.length


def significant(result):
    return [anomaly for anomaly in result.anomalies if anomaly.significant]
