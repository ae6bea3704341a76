"""The channels of a scan, examined on a Dask cluster."""

from __future__ import annotations

from functools import partial
from typing import Any

from kalta._cluster import TASKS_A_THREAD, Cluster
from kalta._core import scan as core
from kalta._job import Progress, job, progress_callback

# The rest of the time goes to comparing the channels, here.
SHARE_OF_WORKERS = 0.7


def _answers(tasks: list[bytes], device: str | None, threads: int) -> list[bytes]:
    return [core.answer(task, job(device, threads)) for task in tasks]


def finish_on(cluster: Cluster, scanning: core.Scanning, progress: Progress) -> dict[str, Any]:
    """The fields of the result."""
    report, channels = progress_callback(progress) or (lambda _: None), scanning.size()
    count = min(channels, TASKS_A_THREAD * cluster.worker_threads())
    groups = [range(first, channels, count) for first in range(count)]
    done = 0

    def take(position: int, answers: list[bytes]) -> None:
        nonlocal done
        for channel, answer in zip(groups[position], answers, strict=True):
            scanning.take(channel, answer)
        done += len(answers)
        report(SHARE_OF_WORKERS * done / channels)

    calls = (
        partial(_answers, [scanning.task(i) for i in group], cluster.device, cluster.threads)
        for group in groups
    )
    cluster.map("scan", calls, take)
    return scanning.finish(
        job("cpu", None, lambda share: report(1 - (1 - SHARE_OF_WORKERS) * (1 - share)))
    )
