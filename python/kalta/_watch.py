"""Anomalies in rows as they come."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kalta._arguments import as_bool, as_float, as_optional_int
from kalta._channels import watched
from kalta._core import watch as core
from kalta._devices import DeviceLike
from kalta._job import job
from kalta._ordered import Window, as_window
from kalta._result import Result, check_pickle_version
from kalta._scan import Contributor

PICKLE_VERSION = 1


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
    """True at its onset, and false when it is reported as resolved."""
    id: str | None = None
    """The same in both reports, and whenever the same rows are watched again."""
    contributors: Sequence[Contributor] = field(default=(), repr=False)
    resolved: bool = field(default=False, repr=False)
    became_normal: bool = field(default=False, repr=False)
    """Whether it ended only in that the change has lasted long enough to count as normal."""


class Watch:
    """Reports each anomaly on the row that shows it, as the command `kalta watch` does.

    What is normal is the `baseline`, or else the last `history` samples of each series.
    `false_alarm_rate` is the chance of a false alarm in that much noise. With `resolved`, each
    event is reported again when it ends. A `pattern` is reported whenever a stretch correlates with
    it by `pattern_match`. In a long frame, text is an id; `id_column` names the columns of ids
    instead. A Watch can be pickled, and then goes on exactly where it was.
    """

    def __init__(
        self,
        window: Window = None,
        *,
        baseline: Any = None,
        history: int | None = None,
        false_alarm_rate: float = 0.01,
        resolved: bool = False,
        pattern: Any = None,
        pattern_match: float = 0.9,
        id_column: str | Sequence[str] | None = None,
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self._start(device, threads)
        self._ids = [id_column] if isinstance(id_column, str) else id_column
        self._core = core.make(
            None if baseline is None else self._table(baseline, "baseline"),
            *as_window(window),
            as_optional_int(history, "history"),
            as_float(false_alarm_rate, "false_alarm_rate"),
            as_bool(resolved, "resolved"),
            None if pattern is None else watched(pattern, "pattern", [])[0],
            as_float(pattern_match, "pattern_match"),
            self._job,
        )

    def _start(self, device: DeviceLike, threads: int | None) -> None:
        self.notes: list[str] = []
        """What the latest call learnt or noticed, a sentence each."""
        self._threads = threads
        self._job = job(device, threads)
        self._lock = threading.Lock()

    def _table(self, rows: Any, name: str) -> Any:
        table, self._ids = watched(rows, name, self._ids)
        return table

    def _events(self, found: dict[str, Any]) -> list[WatchEvent]:
        self.notes = found["notes"]
        for event in found["events"]:
            event["contributors"] = [Contributor(**each) for each in event["contributors"]]
        return [WatchEvent(**event) for event in found["events"]]

    def append(self, rows: Any) -> list[WatchEvent]:
        """Takes the next rows, in any form that scan takes, and returns the events they show."""
        with self._lock:
            return self._events(self._core.append(self._table(rows, "rows"), self._job))

    def flush(self) -> list[WatchEvent]:
        """Returns an onset that is waiting for the other ids of its time."""
        with self._lock:
            return self._events(self._core.flush())

    def finish(self) -> list[WatchEvent]:
        """The same at the end of the rows. An event that is still open is not resolved."""
        with self._lock:
            return self._events(self._core.finish())

    def report_silence(self) -> list[WatchEvent]:
        """Returns the event that no rows come any more, which the next row resolves."""
        with self._lock:
            return self._events(self._core.report_silence())

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        with self._lock:
            saved = self._core.save()
        return PICKLE_VERSION, {"saved": saved, "ids": self._ids, "threads": self._threads}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        version, fields = state
        check_pickle_version(self, version, PICKLE_VERSION)
        self._start("cpu", fields["threads"])
        self._ids = fields["ids"]
        self._core = core.load(fields["saved"])
