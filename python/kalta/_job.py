"""The `device`, `threads` and `progress` arguments of every operation that computes."""

import sys
import time
from collections.abc import Callable

from kalta._arguments import as_int
from kalta._core.job import Job
from kalta._devices import DeviceLike, native_device

Progress = bool | Callable[[float], object] | None


class ProgressBar:
    """A line on standard error, drawn again as the job goes on."""

    WIDTH = 30
    SECONDS_BETWEEN_DRAWINGS = 0.2

    def __init__(self) -> None:
        self._start = self._last = time.monotonic()

    def __call__(self, fraction: float) -> None:
        now = time.monotonic()
        is_done = fraction >= 1
        if not is_done and now - self._last < self.SECONDS_BETWEEN_DRAWINGS:
            return
        self._last = now
        elapsed = now - self._start
        if is_done or fraction == 0:
            times = f"{elapsed:.1f} s"
        else:
            times = f"{elapsed * (1 - fraction) / fraction:.0f} s left"
        bar = "#" * int(fraction * self.WIDTH)
        line = f"\r[{bar:{self.WIDTH}}] {fraction:4.0%} {times:16}"
        print(line, end="\n" if is_done else "", file=sys.stderr, flush=True)


def progress_callback(progress: Progress) -> Callable[[float], object] | None:
    if progress is None or isinstance(progress, bool):
        return ProgressBar() if progress else None
    if not callable(progress):
        raise TypeError(f"progress is {progress!r}; use True, or a function of the share done")
    return progress


def job(device: DeviceLike = None, threads: int | None = None, progress: Progress = False) -> Job:
    """What a binding's `const Job&` takes."""
    count = 0 if threads is None else as_int(threads, "threads", 0, 2**31 - 1)
    return Job(native_device(device), count, progress_callback(progress))
