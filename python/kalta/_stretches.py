"""Drawing stretches of a series."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._input import Time, Values
from kalta._result import axes, x_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def highlight(
    ax: Axes | None,
    channels: Iterable[Values],
    time: Time,
    groups: Iterable[tuple[Iterable[int], int, Iterable[int] | None]],
    style: dict[str, Any],
) -> Axes:
    """Draws channels in grey, one under another, and each group of stretches in its own colour.

    A group is the starts of its stretches, their length, and its channels or None for all.
    """
    ax = axes(ax)
    lines = [np.where(np.isfinite(channel), channel, np.nan) for channel in channels]
    if len(lines) > 1:
        lines = [_in_unit_range(line) - 1.2 * place for place, line in enumerate(lines)]
        ax.set_yticks(0.5 - 1.2 * np.arange(len(lines)), map(str, range(len(lines))))
    x = x_axis(time, len(lines[0]))
    for line in lines:
        ax.plot(x, line, color="0.7", linewidth=0.8)
    for rank, (starts, length, among) in enumerate(groups):
        inside = np.zeros(len(lines[0]), bool)
        for start in starts:
            inside[start : start + length] = True
        for place in range(len(lines)) if among is None else among:
            ax.plot(x, np.where(inside, lines[place], np.nan), **{"color": f"C{rank}", **style})
    return ax


def _in_unit_range(line: Values) -> Values:
    low, high = np.fmin.reduce(line), np.fmax.reduce(line)
    return np.asarray((line - low) / (high - low or 1))
