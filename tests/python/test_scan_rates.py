"""How often the verdict is right on generated series. The design was not tuned on these seeds."""

import numpy as np
import pytest

import kalta

SIZE = 1000
TRIALS = 60


def noise(random, size):
    return random.normal(size=size)


def cycle(random, size):
    period = random.uniform(20, 80)
    return 10 * np.sin(np.arange(size) * 2 * np.pi / period) + noise(random, size)


HEALTHY = {
    "white noise": noise,
    "red noise": lambda random, size: np.convolve(
        noise(random, size + 49), 0.8 ** np.arange(50), "valid"
    ),
    "cycle": cycle,
    "drifting cycle": lambda random, size: cycle(random, size) + np.arange(size) / 50,
    "counts": lambda random, size: random.poisson(30, size),
    "rare counts": lambda random, size: random.poisson(random.uniform(0.1, 1), size),
}
# In standard deviations of the noise.
FAULTS = {
    "spike": lambda random: [10],
    "shift": lambda random: np.full(30, -4),
    "slight, long shift": lambda random: np.full(300, 3),
    "noise": lambda random: random.normal(0, 4, 60),
}


def scans(make, fault, has_baseline):
    random = np.random.default_rng(2024)
    for _ in range(TRIALS):
        good, values = make(random, 2 * SIZE).astype(float).reshape(2, SIZE)
        added = fault(random)
        start = random.integers(250, SIZE - len(added))
        values[start : start + len(added)] += added
        result = kalta.scan(values, baseline=good if has_baseline else None, motifs=0, threads=1)
        yield result, range(start, start + len(added))


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize("kind", HEALTHY)
def test_healthy_series_alarm_no_more_often_than_stated(kind, has_baseline):
    verdicts = [result.verdict for result, _ in scans(HEALTHY[kind], lambda _: [], has_baseline)]
    assert verdicts.count("normal") >= 0.95 * TRIALS


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize("make", [noise, cycle])
@pytest.mark.parametrize("fault", FAULTS)
def test_plain_faults_are_significant_and_come_first(fault, make, has_baseline):
    hits = 0
    for result, rows in scans(make, FAULTS[fault], has_baseline):
        first = result.anomalies[0] if result.verdict == "unusual" else None
        hits += first is not None and first.start + first.length // 2 in rows
    assert hits >= 0.8 * TRIALS


def test_a_lower_rate_asks_for_a_higher_score():
    values = noise(np.random.default_rng(1), SIZE)
    thresholds = [
        kalta.scan(values, false_alarm_rate=rate, motifs=0).threshold for rate in (0.2, 0.05, 1e-4)
    ]
    assert thresholds[0] < thresholds[1] < thresholds[2]
