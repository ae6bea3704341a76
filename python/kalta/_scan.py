"""What is unusual and what repeats in a file, a frame or a series."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kalta._arguments import as_bool, as_float, as_int, as_optional_float
from kalta._channels import Window, as_parts, as_window
from kalta._core import scan as core
from kalta._devices import DeviceLike
from kalta._input import Time
from kalta._job import Progress, job
from kalta._result import Result, axes, frame, times_at, x_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Stretch(Result):
    """Rows that follow each other in time."""

    start: int
    length: int
    time: Any
    """That of its earliest row; None if the rows have no times."""
    end_time: Any = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Anomaly(Stretch):
    kind: str
    """Either "shape" or "level"."""
    channel: str
    score: float
    """How far it stands out, in robust standard deviations. It is not a probability."""
    nearest: Stretch = field(repr=False)
    """The normal stretch that is most like it: in the baseline, if there is one."""
    threshold: float | None
    """With a baseline, the score that it had to exceed."""


@dataclass(frozen=True, eq=False, repr=False)
class ScanMotif(Result):
    occurrences: list[Stretch]
    """The closest pair, then the others from the nearest on."""
    channel: str
    correlation: float
    """That of the closest pair."""
    p_value: float | None
    """The chance that linear noise with this series' spectrum holds so close a pair."""

    @property
    def count(self) -> int:
        return len(self.occurrences)


@dataclass(frozen=True, eq=False, repr=False)
class RegimeChange(Result):
    start: int
    time: Any
    channel: str
    strength: float
    """From 0 to 1: the share by which fewer matches reach across it than on either side."""


@dataclass(frozen=True, eq=False, repr=False)
class ScanResult(Result):
    window: int
    window_seconds: float | None
    window_reason: str
    channels: list[str]
    anomalies: list[Anomaly]
    """Distinct events, the most notable first."""
    motifs: list[ScanMotif] = field(repr=False)
    regime_changes: list[RegimeChange]
    notes: list[str]
    """What was found in the data and what was done about it, a sentence each."""
    time: Time = field(default=None, repr=False)
    """That of each row, if the rows have times."""

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each anomaly."""
        names = ("kind", "channel", "start", "length", "time", "end_time", "score")
        columns = {name: [getattr(each, name) for each in self.anomalies] for name in names}
        return frame({**columns, "nearest_start": [each.nearest.start for each in self.anomalies]})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Marks the anomalies and regime changes on `ax`, a plot of the series over time."""
        ax = axes(ax)
        ends = [each.start + each.length for each in self.anomalies]
        x = x_axis(self.time, max([0, *ends, *(each.start + 1 for each in self.regime_changes)]))
        for anomaly, end in zip(self.anomalies, ends, strict=True):
            colour = "tab:purple" if anomaly.kind == "shape" else "tab:orange"
            ax.axvspan(x[anomaly.start], x[end - 1], color=colour, alpha=0.25)
        for change in self.regime_changes:
            ax.axvline(x[change.start], color="grey", linestyle="--")
        return ax


def _located(rows: tuple[int, int, int, int], time: Time) -> tuple[int, int, Any, Any]:
    start, length, earliest, latest = rows
    return start, length, times_at(time, earliest), times_at(time, latest)


def scan(
    data: Any,
    window: Window = None,
    *,
    top: int = 5,
    motifs: int = 3,
    baseline: Any = None,
    false_alarm_rate: float = 0.05,
    surrogates: int = 19,
    by_id: bool = False,
    time_budget: float | None = 10,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> ScanResult:
    """Finds anomalies, motifs and regime changes, as the command `kalta scan` does.

    `data` is a path, a Table, a frame, a dict of series, a series or an array of shape (rows,
    channels). Its rows may be in any order of time and leave gaps. `window` is a number of samples,
    a time such as "1d", or None to have it chosen.

    Without a `baseline` of good data the anomalies are a ranking. With one, only those over a
    threshold are listed, which data as good exceeds with chance `false_alarm_rate`. A series that
    would take over `time_budget` seconds is scanned more coarsely; None asks for the full scan.
    """
    parts = as_parts(data, "data")
    good = None if baseline is None else as_parts(baseline, "baseline")
    size, seconds, reason, channels, anomalies, patterns, changes, notes = core.scan(
        parts,
        good,
        *as_window(window),
        as_int(top, "top"),
        as_int(motifs, "motifs"),
        as_int(surrogates, "surrogates"),
        as_float(false_alarm_rate, "false_alarm_rate"),
        as_bool(by_id, "by_id"),
        as_optional_float(time_budget, "time_budget"),
        job(device, threads, progress),
    )
    time, normal_time = parts.time, (good or parts).time
    return ScanResult(
        size,
        seconds,
        reason,
        channels,
        [
            Anomaly(
                *_located(rows, time),
                kind,
                channel,
                score,
                Stretch(*_located(nearest, normal_time)),
                threshold,
            )
            for rows, kind, channel, score, nearest, threshold in anomalies
        ],
        [
            ScanMotif([Stretch(*_located(rows, time)) for rows in found], *rest)
            for found, *rest in patterns
        ],
        [RegimeChange(row, times_at(time, row), *rest) for row, *rest in changes],
        notes,
        time,
    )
