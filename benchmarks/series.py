"""The series that matrix-profile speed is measured on.

A filter's speed depends on the data, so a speed claim covers all the ordinary kinds.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Maker = Callable[[int, np.random.Generator], Floats]


def _beat(length: int, rng: np.random.Generator) -> Floats:
    """A heartbeat of about 200 samples whose rate wanders."""
    knots = np.arange(0, length + 400, 400)
    rate = 1 + 0.05 * np.interp(np.arange(length), knots, rng.standard_normal(len(knots)))
    phase = np.cumsum(rate / 200) % 1
    pulse = np.zeros(length)
    for height, centre, width in (
        (1, 0.3, 0.015),
        (-0.2, 0.34, 0.02),
        (0.3, 0.6, 0.06),
        (0.12, 0.15, 0.04),
    ):
        pulse += height * np.exp(-(((phase - centre) / width) ** 2))
    return pulse + 0.02 * rng.standard_normal(length)


def _sensor(length: int, rng: np.random.Generator) -> Floats:
    """A rounded daily cycle with bursts, stuck readings, glitches and gaps."""

    def places(span: int, spacing: int) -> NDArray[np.int64]:
        return rng.integers(0, length - span, length // spacing)

    values: Floats = 300 + 5 * np.sin(np.arange(length) * 2 * np.pi / 1440)
    values += 0.2 * rng.standard_normal(length)
    envelope = 80 * np.exp(-np.arange(1000) / 120)
    for start in places(1000, 8000):
        values[start : start + 1000] += envelope * rng.standard_normal(1000)
    for start in places(600, 30000):
        values[start : start + 600] = values[start]
    values[places(0, 50000)] = -9999
    for start in places(40, 20000):
        values[start : start + 40] = np.nan
    return np.round(values, 1)


ORDINARY: dict[str, Maker] = {
    "walk": lambda length, rng: np.cumsum(rng.standard_normal(length)),
    "noise": lambda length, rng: rng.standard_normal(length),
    "beat": _beat,
    "sensor": _sensor,
}

TIED: dict[str, Maker] = {
    "sine": lambda length, _: np.sin(np.arange(length) / 23),
    "ramp": lambda length, _: np.linspace(0, 1, length, dtype=np.float64),
    "square": lambda length, _: (np.arange(length) // 50 % 2).astype(np.float64),
    "digits": lambda length, rng: rng.integers(0, 4, length).astype(np.float64),
}

AWKWARD: dict[str, Maker] = {
    "straight": lambda length, rng: np.arange(length) + 1e-3 * rng.standard_normal(length),
    "spikes": lambda length, rng: rng.normal(size=length)
    * np.where(rng.random(length) < 1e-3, 1e7, 1),
}


def series(kind: str, length: int) -> Floats:
    """Return a series of one of the kinds above, the same on every run."""
    return (ORDINARY | TIED | AWKWARD)[kind](length, np.random.default_rng(1))
