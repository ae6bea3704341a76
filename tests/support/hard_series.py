"""Inputs on which matrix-profile code goes wrong. All are the same on every run."""

import numpy as np


def _cases():
    """Yield (name, series, window)."""
    # Variation that is small next to the level it rides on.
    rng = np.random.default_rng(101)
    yield "large_offset", 1e10 + rng.normal(size=3000).cumsum(), 100

    rng = np.random.default_rng(102)
    ticks = 1_700_000_000_000 + rng.integers(995, 1006, size=2500).cumsum()
    yield "integer_counter", ticks.astype(np.float64), 48

    rng = np.random.default_rng(103)
    series = 0.7 + np.spacing(0.7) * rng.integers(-2, 3, size=2000)
    series[:600] += rng.normal(size=600)
    yield "last_bit_jitter", series, 32

    # Scales that meet an absolute threshold, or whose squares leave float64.
    rng = np.random.default_rng(104)
    yield "tiny_amplitude", 1e-10 * rng.normal(size=2000).cumsum(), 64

    rng = np.random.default_rng(105)
    series = rng.normal(size=2100) * np.repeat([1e170, 1.0, 1e-170], 700)
    yield "extreme_range", series, 40

    # Large values whose rounding error outlives them in a running sum.
    rng = np.random.default_rng(106)
    series = np.sin(np.arange(4000) / 13.7) + 0.2 * rng.normal(size=4000)
    series[700] = 1e10
    yield "lone_spike", series, 100

    rng = np.random.default_rng(107)
    series = rng.normal(size=3000) * np.repeat([1e5, 1e-3, 1e-3], 1000)
    yield "loud_then_quiet", series, 64

    rng = np.random.default_rng(108)
    series = np.repeat([0.0, 3e7, -1e7, 5e7, 0.0], 600) + rng.normal(size=3000)
    yield "level_steps", series, 52

    rng = np.random.default_rng(109)
    t = np.arange(3000)
    series = 1e8 * np.exp(-t / 120) * (np.sin(t / 5.3) + 0.3 * rng.normal(size=3000))
    yield "slow_decay", series, 80

    # Constant and non-finite windows.
    rng = np.random.default_rng(110)
    series = 40 * rng.normal(size=2500)
    series[:90] = 0.1
    series[800:1100] = 123.456
    series[950] += 1e-6
    series[-60:] = -1e3 / 3
    yield "flat_stretches", series, 60

    rng = np.random.default_rng(111)
    series = 1e7 + rng.normal(size=2500)
    series[[0, 400, 437, 1200, -1]] = [np.nan, np.inf, -np.inf, np.nan, np.inf]
    series[1700:1850] = np.nan
    yield "gaps_on_offset", series, 36

    # Identical windows, ties and near ties.
    rng = np.random.default_rng(112)
    series, shape = rng.normal(size=3000), rng.normal(size=200).cumsum()
    for start, gain in ((200, 1e4), (1100, 1.0), (1900, 1e-4), (2600, -1.0)):
        series[start : start + 200] = gain * shape
    yield "scaled_copies", series, 72

    rng = np.random.default_rng(113)
    yield "exact_repeats", np.tile(rng.normal(size=83), 30), 100

    rng = np.random.default_rng(114)
    noise = rng.normal(size=3000) * np.repeat(10 ** rng.uniform(-9, -5, size=20), 150)
    yield "near_ties", np.tile(rng.normal(size=150), 20) + noise, 64

    # Coarse values.
    rng = np.random.default_rng(115)
    yield "small_integers", rng.integers(0, 4, size=1000).astype(np.float64), 3

    rng = np.random.default_rng(116)
    narrow = (20_000 + 1e-3 * rng.normal(size=3000).cumsum()).astype(np.float32)
    yield "float32_steps", narrow.astype(np.float64), 24

    # Exclusion zone: middle rows with no neighbor; neighbors just past the zone.
    rng = np.random.default_rng(117)
    yield "window_near_length", rng.normal(size=550).cumsum(), 400

    yield "exclusion_edge", np.linspace(0.05, 3.0, 1500) ** 3.5, 30


HARD = {name: (series, window) for name, series, window in _cases()}
