"""Anomalies in rows as they come."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import Any

from kalta._arguments import as_float, as_optional_int
from kalta._channels import watched
from kalta._core import scan as core
from kalta._devices import DeviceLike
from kalta._job import job
from kalta._ordered import Window, as_window
from kalta._result import Result


@dataclass(frozen=True, eq=False, repr=False)
class WatchEvent(Result):
    kind: str
    channel: str
    start: int
    """Its first row, counted from the first that was appended."""
    length: int
    time: str | None
    """That of its first row, in ISO 8601."""
    score: float
    threshold: float
    ongoing: bool
    """Whether it is reported before its end, since it has lasted four windows or the data ended."""


class Watch:
    """Reports each anomaly once, within two windows of its end, as the command `kalta watch` does.

    What is normal is the `baseline`, or else the last `history` samples without their events.
    `false_alarm_rate` is the chance of a false alarm in that much normal data.
    """

    def __init__(
        self,
        window: Window = None,
        *,
        baseline: Any = None,
        history: int | None = None,
        false_alarm_rate: float = 0.01,
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self.notes: list[str] = []
        """What the latest call learnt or noticed, a sentence each."""
        self._job = job(device, threads)
        self._lock = threading.Lock()
        self._core = core.make_watch(
            None if baseline is None else watched(baseline, "baseline"),
            *as_window(window),
            as_optional_int(history, "history"),
            as_float(false_alarm_rate, "false_alarm_rate"),
            self._job,
        )

    def append(self, rows: Any) -> list[WatchEvent]:
        """Takes the next rows, in any form that scan takes, and returns the events they end."""
        with self._lock:
            events, self.notes = self._core.append(watched(rows, "rows"), self._job)
        return [WatchEvent(*fields) for fields in events]

    def finish(self) -> list[WatchEvent]:
        """Scores the last rows, and returns an event that is still open."""
        with self._lock:
            events, self.notes = self._core.finish(self._job)
        return [WatchEvent(*fields) for fields in events]
