"""What is unusual and what repeats in a file, a frame or a series."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from kalta._arguments import as_bool, as_float, as_int, as_optional_float
from kalta._channels import scanned
from kalta._cluster import Cluster
from kalta._cluster_scan import finish_on
from kalta._core import scan as core
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Time, Values
from kalta._job import Progress, job
from kalta._ordered import Window, as_window
from kalta._result import Result, axes, frame, times_at
from kalta._scan_display import Scanned, draw_findings, draw_readings, notebook_html, write_whole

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
class Contributor(Result):
    """A channel's part in an anomaly."""

    channel: str
    share: float
    """The shares of an anomaly's contributors add up to 1."""
    expected: float
    """The mean over a lasting shift, and otherwise the value where the two differ most."""
    observed: float
    """NaN where readings are missing."""


@dataclass(frozen=True, eq=False, repr=False)
class Anomaly(Stretch):
    kind: str
    """Such as "spike", "level", "shape", "stuck", "missing" or "relation"."""
    channel: str
    score: float
    """How far it stands out from the most unusual of the normal data. It is not a probability."""
    nearest: Stretch = field(repr=False)
    """The normal stretch that is most like it: in the baseline, if there is one."""
    threshold: float | None
    """The score that it had to exceed to be significant."""
    significant: bool | None = None
    """If false, it is merely among the least typical. None if the scan gave no verdict."""
    contributors: list[Contributor] = field(default_factory=list, repr=False)
    """The greatest share first."""

    _PICKLE_VERSION: ClassVar[int] = 2

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        version, fields = state
        if version == 1:
            # Only a scan with a baseline had a threshold, and it listed only what passed.
            significant = None if fields["threshold"] is None else True
            fields = {**fields, "significant": significant, "contributors": []}
        super().__setstate__((version, fields))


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
    """How far apart the two regimes are, from 0 to 1."""
    kind: str = "shape"
    """What changes: "shape", "level", "spread" or "trend"."""


@dataclass(frozen=True, eq=False, repr=False)
class ChannelRank(Result):
    channel: str
    score: float
    """That of its most notable event."""
    significant: int
    """How many of its events are significant."""


@dataclass(frozen=True, eq=False, repr=False)
class ScanResult(Result):
    window: int
    window_seconds: float | None
    window_reason: str
    channels: list[str]
    anomalies: list[Anomaly]
    """Distinct events, the most notable first. With a baseline, only the significant ones."""
    motifs: list[ScanMotif] = field(repr=False)
    regime_changes: list[RegimeChange]
    notes: list[str]
    """What was found in the data and what was done about it, a sentence each."""
    time: Time = field(default=None, repr=False)
    """That of each row, if the rows have times."""
    # These are None in a result that was saved before scans gave a verdict.
    verdict: str | None = None
    """Either "unusual", "normal", or "incomplete" if only an unexamined part leaves a doubt."""
    summary: str | None = field(default=None, repr=False)
    """The verdict in one sentence."""
    significant_count: int | None = None
    """How many anomalies are significant, listed or not."""
    unexamined: list[str] | None = field(default=None, repr=False)
    """What could not be examined and why, a phrase each."""
    threshold: float | None = field(default=None, repr=False)
    """The score over which an anomaly is significant."""
    scores: Values | None = field(default=None, repr=False)
    """For each row as it was given; NaN if it has no reading that was examined."""
    ranking: list[ChannelRank] | None = field(default=None, repr=False)
    """All channels, the most unusual first."""
    _scanned: Scanned | None = field(default=None, repr=False)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each anomaly."""
        names = ("kind", "channel", "start", "length", "time", "end_time", "score")
        columns = {name: [getattr(each, name) for each in self.anomalies] for name in names}
        columns["nearest_start"] = [each.nearest.start for each in self.anomalies]
        return frame({**columns, "significant": [each.significant for each in self.anomalies]})

    def plot(self, ax: Axes | None = None, channel: str | None = None) -> Axes:
        """Draws a channel, by default the most unusual, under its anomalies and regime changes.

        If `ax` has a plot already, and no channel is named, those of all channels are marked on it.
        """
        if channel is not None and channel not in self.channels:
            raise InvalidArgument(
                f"there is no channel {channel!r}; use one such as {self.channels[0]!r}"
            )
        ax = axes(ax)
        if self._scanned and self.ranking and (channel is not None or not ax.has_data()):
            channel = self.ranking[0].channel if channel is None else channel
            draw_readings(ax, self, self._scanned.readings(self.channels.index(channel)), channel)
        draw_findings(ax, self, channel)
        return ax

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes the page of `kalta scan --report`: one HTML file that works offline."""
        if self._scanned is None:
            raise InvalidArgument(
                "this result was pickled without its data; scan again for a report"
            )
        write_whole(path, self._scanned.page())

    def _repr_html_(self) -> str:
        return notebook_html(self, self._scanned.page() if self._scanned else None)


def _title_of(data: Any) -> str:
    name = os.path.basename(data) if isinstance(data, str | os.PathLike) else "Scan"
    return os.fsencode(name).decode(errors="replace")


def _located(rows: dict[str, int], time: Time) -> tuple[int, int, Any, Any]:
    first, last = times_at(time, rows["earliest"]), times_at(time, rows["latest"])
    return rows["start"], rows["length"], first, last


def _anomaly(fields: dict[str, Any], time: Time, normal_time: Time) -> Anomaly:
    fields["nearest"] = Stretch(*_located(fields["nearest"], normal_time))
    fields["contributors"] = [Contributor(**each) for each in fields["contributors"]]
    rows = fields.pop("rows")
    return Anomaly(*_located(rows, time), **fields)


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
    ignore_times: bool = False,
    time_budget: float | None = 10,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
    client: Any = None,
) -> ScanResult:
    """Finds anomalies, motifs and regime changes, as the command `kalta scan` does.

    `data` is a path or a list of them, a Table, a frame, a dict of series, a series or an array of
    shape (rows, channels). Its rows may be in any order of time and leave gaps. `window` is the
    length of the motifs, in samples or as a time such as "1d"; with None each finds its own.
    Anomalies are sought at all lengths. The ids of a long table are channels, unless they are short
    stretches of one series; `by_id` takes those apart too.

    What is normal is learnt from the `baseline` of good data, or else from `data` itself. Normal
    data has a significant anomaly with a chance of at most `false_alarm_rate`. Without a baseline
    the least typical stretches fill the list up to `top`. A series whose joins would take one core
    over `time_budget` seconds is matched more coarsely; None asks for the full scan. With a
    Dask `client`, its workers share out the channels.
    """
    by_id, read_times = as_bool(by_id, "by_id"), not as_bool(ignore_times, "ignore_times")
    table, time = scanned(data, "data", by_id, read_times)
    good, normal_time = None, time
    if baseline is not None:
        good, normal_time = scanned(baseline, "baseline", by_id, read_times)
    cluster = None if client is None else Cluster(client, device, threads)
    where = job() if cluster else job(device, threads, progress)
    scanning = core.Scanning(
        table,
        good,
        *as_window(window),
        as_int(top, "top"),
        as_int(motifs, "motifs"),
        as_int(surrogates, "surrogates"),
        as_float(false_alarm_rate, "false_alarm_rate"),
        by_id,
        as_optional_float(time_budget, "time_budget"),
    )
    found = finish_on(cluster, scanning, progress) if cluster else scanning.finish(where)
    found["anomalies"] = [_anomaly(fields, time, normal_time) for fields in found["anomalies"]]
    found["motifs"] = [
        ScanMotif([Stretch(*_located(rows, time)) for rows in fields.pop("occurrences")], **fields)
        for fields in found["motifs"]
    ]
    found["regime_changes"] = [
        RegimeChange(**fields, time=times_at(time, fields["start"]))
        for fields in found["regime_changes"]
    ]
    found["ranking"] = [ChannelRank(**fields) for fields in found["ranking"]]
    lead = found["channels"].index(found["ranking"][0].channel)
    return ScanResult(**found, time=time, _scanned=Scanned(scanning, _title_of(data), lead))
