"""Keeps a Dask cluster busy with the tasks of one job, however its size changes."""

from __future__ import annotations

import math
import queue
import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from kalta._arguments import as_int
from kalta._devices import Device, DeviceLike, device_id, list_devices
from kalta._errors import InvalidArgument
from kalta._result import optional_import

# With this many tasks for each worker thread, all finish at about the same time.
TASKS_A_THREAD = 8
SECONDS_BETWEEN_COUNTS = 1


@dataclass(frozen=True)
class Task:
    """A submitted call, and what the client does once it has run."""

    future: Any
    then: Callable[[Any], object]
    """It takes the future, and is called once however often Dask had to run that."""
    is_work: bool = True
    """False for a brief one that only waits for others."""


def _would_use_gpu(device: str | None) -> bool:
    chosen = Device(device)
    if chosen.id != "auto":
        return any(member.is_gpu for member in chosen.members())
    return any(each.is_gpu and not each.why_unavailable for each in list_devices())


class Cluster:
    def __init__(self, client: Any, device: DeviceLike, threads: int | None) -> None:
        if not isinstance(client, optional_import("distributed", "client").Client):
            raise TypeError(f"client is {client!r}; use a dask.distributed.Client")
        if client.asynchronous:
            raise InvalidArgument("client is asynchronous; use one made with asynchronous=False")
        self._client = client
        # The id means something on the workers alone. Each of their threads runs its own task.
        self.device = None if device is None else device_id(device)
        self.threads = 1 if threads is None else as_int(threads, "threads", 0, 2**31 - 1)
        self._counted_at = -math.inf
        self._worker_threads = 1

    def worker_threads(self) -> int:
        if time.monotonic() - self._counted_at > SECONDS_BETWEEN_COUNTS:
            self._worker_threads = max(1, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        return self._worker_threads

    def all_have_gpus(self) -> bool:
        return all(self._client.run(_would_use_gpu, self.device).values())

    def submit(self, kind: str, function: Callable[..., Any], *inputs: Any, **options: Any) -> Any:
        """The future of a call. Dask expects the calls of one kind to take as long."""
        import dask

        # Dask would have us scatter the data instead, but that is lost with its worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
            key = f"kalta_{kind}-{uuid.uuid4().hex}"
            return self._client.submit(function, *inputs, key=key, **options)

    def run(self, tasks: Iterable[Task]) -> None:
        """Draws tasks as the workers need them. After an error, those in flight are cancelled."""
        waiting = iter(tasks)
        in_flight: dict[str, Task] = {}
        ended: queue.SimpleQueue[str] = queue.SimpleQueue()
        working = 0
        try:
            while True:
                while working < 2 * self.worker_threads() and (task := next(waiting, None)):
                    in_flight[task.future.key] = task
                    working += task.is_work
                    task.future.add_done_callback(lambda future: ended.put(future.key))
                if not in_flight:
                    return
                try:
                    task = in_flight.pop(ended.get(timeout=SECONDS_BETWEEN_COUNTS))
                except queue.Empty:
                    continue
                working -= task.is_work
                if task.future.status in ("error", "cancelled"):
                    task.future.result()
                task.then(task.future)
        finally:
            if in_flight:
                self._client.cancel([task.future for task in in_flight.values()])

    def map(
        self,
        kind: str,
        calls: Iterable[Callable[[], Any]],
        take: Callable[[int, Any], object],
    ) -> None:
        """Hands `take` each call's position and result, as they end."""

        def task(position: int, call: Callable[[], Any]) -> Task:
            return Task(self.submit(kind, call), lambda future: take(position, future.result()))

        self.run(task(position, call) for position, call in enumerate(calls))
