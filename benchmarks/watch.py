"""How well, and how fast, a watch finds events.

--nab FILE.npz scores it on files of the Numenta Anomaly Benchmark. FILE has the values x0, x1, ...,
their times t0, t1, ..., and `meta`, a JSON list in which `windows` has each file's labelled rows.
"""

import argparse
import json
import resource
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from table import Table

import kalta

Floats = NDArray[np.float64]
HISTORY = 4096


def alarm_rows(series: pd.Series) -> list[int]:
    """The rows on which events are reported, which may be later than those at which they start."""
    watch = kalta.Watch()
    return [row for row in range(len(series)) if watch.append(series.iloc[row : row + 1])]


def nab(path: Path) -> None:
    """The standard profile of Lavin and Ahmad (2015)."""

    def reward(position: float) -> float:
        return -1.0 if position > 3 else float(-np.tanh(2.5 * position))

    data = np.load(path)
    total, labelled, scored, found, false = 0.0, 0, 0, 0, 0
    for i, meta in enumerate(json.loads(str(data["meta"]))):
        series = pd.Series(data[f"x{i}"], pd.DatetimeIndex(data[f"t{i}"]))
        learning = min(int(0.15 * len(series)), 750)
        alarms = [row for row in alarm_rows(series) if row >= learning]
        labelled += len(meta["windows"])
        for first, last in meta["windows"]:
            hits = [row for row in alarms if first <= row <= last]
            scored += last >= learning
            found += bool(hits)
            if hits:
                total += 1 + reward((hits[0] - last - 1) / (last - first + 1)) / reward(-1)
        for row in alarms:
            first, last = max((w for w in meta["windows"] if w[0] <= row), default=(-2, -1))
            if row > last:
                false += 1
                total += 0.11 * (reward((row - last) / (last - first)) if last >= 0 else -1)
    table = Table("NAB, standard profile", "Events found", "False alarms")
    table.add(f"{100 * total / (labelled + scored):.1f}", f"{found} of {labelled}", false)


def clean_series(noise: np.random.Generator) -> dict[str, Floats]:
    rows, white = np.arange(HISTORY), noise.normal(size=HISTORY)
    cycle = np.sin(2 * np.pi * rows / noise.choice([24, 48, 100, 288])) + 0.1 * white
    return {
        "white noise": white,
        "noisy cycle": cycle,
        "noise that drifts": white + 0.003 * rows,
        "cycle that drifts": cycle + noise.uniform(-0.005, 0.005) * rows,
        "cycle in whole numbers": np.round(3 * cycle),
        "AR(1), 0.8": np.convolve(white, 0.8 ** np.arange(64))[:HISTORY],
        "counts (Poisson)": noise.poisson(noise.choice([0.5, 5]), HISTORY).astype(np.float64),
        "exponential": noise.exponential(size=HISTORY),
        "random walk": white.cumsum(),
    }


def false_alarms(trials: int = 300) -> None:
    times = pd.date_range("2024-01-01", periods=HISTORY, freq="30min")
    alarmed: dict[str, int] = {}
    for seed in range(trials):
        for name, values in clean_series(np.random.default_rng([2, seed])).items():
            events = kalta.Watch().append(pd.Series(values, times))
            alarmed[name] = alarmed.get(name, 0) + bool(events)
    table = Table("Clean series", "With a false alarm")
    for name, count in alarmed.items():
        table.add(name, f"{count / trials:.1%}")


def one_series(points: int = 1_000_000) -> None:
    values = np.sin(np.arange(points) * 2 * np.pi / 48) + np.random.default_rng(1).normal(
        0, 0.1, points
    )
    values[-100] += 10
    series = pd.Series(values, pd.date_range("2024-01-01", periods=points, freq="min"))
    start = time.perf_counter()
    events = kalta.Watch(threads=1).append(series)
    seconds = time.perf_counter() - start
    if events[-1].start != points - 100:
        raise SystemExit("the planted spike was missed")
    Table("Points", "Microseconds a point", "False alarms").add(
        f"{points:,}", 1e6 * seconds / points, len(events) - 1
    )


def fleet(count: int = 10_000, days: int = 8) -> None:
    """Each day's last hour comes a minute at a time, and is timed. It has one spike."""
    noise, watch = np.random.default_rng(1), kalta.Watch()
    ids, phases = [f"host-{i}" for i in range(count)], noise.uniform(0, 2 * np.pi, count)

    def rows(first: int, length: int) -> pd.DataFrame:
        minutes = np.arange(first, first + length)
        values = np.sin(minutes[:, None] * 2 * np.pi / 1440 + phases) + noise.normal(
            20, 0.1, (length, count)
        )
        values[minutes % 1440 == 1400, first // 1440] += 10
        return pd.DataFrame(
            {
                "time": np.repeat(np.datetime64("2024-01-01T00:00", "s") + 60 * minutes, count),
                "host": pd.Categorical.from_codes(np.tile(np.arange(count), length), pd.Index(ids)),
                "load": values.ravel(),
            }
        )

    table = Table("Day", "A minute's rows, s", "The slowest, s", "Peak MB", "False alarms")
    for day in range(days):
        events, seconds = [], []
        for first in range(1440 * day, 1440 * day + 1380, 20):
            events += watch.append(rows(first, 20))
        for minute in range(1440 * day + 1380, 1440 * (day + 1)):
            frame, start = rows(minute, 1), time.perf_counter()
            events += watch.append(frame) + watch.flush()
            seconds.append(time.perf_counter() - start)
        if not any(event.channel == ids[day] for event in events):
            raise SystemExit("the planted spike was missed")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
        table.add(day + 1, float(np.median(seconds)), max(seconds), peak, len(events) - 1)


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "alarms": false_alarms,
        "one": one_series,
        "fleet": fleet,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--nab", type=Path, metavar="FILE.npz")
    arguments = parser.parse_args()
    if arguments.nab:
        nab(arguments.nab)
        return
    for name in arguments.only:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
