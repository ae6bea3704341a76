"""A matrix profile of points that keep arriving."""

from __future__ import annotations

import numbers
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from kalta._arguments import as_bool, as_int, as_optional_int
from kalta._core import mining as core
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, Values
from kalta._job import Progress, job
from kalta._profile import MatrixProfile
from kalta._result import Result, axes, check_pickle_version, frame
from kalta._series import SeriesLike, as_series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

T = TypeVar("T")
PICKLE_VERSION = 1


def _as_points(values: SeriesLike) -> Values:
    if isinstance(values, float):  # The usual call, and one that needs none of the checks below.
        return np.array((values,))
    is_single = isinstance(values, numbers.Number | np.generic) or getattr(values, "ndim", 1) == 0
    return as_series(np.reshape(np.asarray(values), 1) if is_single else values, "values")


@dataclass(frozen=True, eq=False, repr=False)
class StreamNeighbors(Result):
    """The neighbors of consecutive windows. Positions count from the stream's first point."""

    start: int
    """The position of the first of the windows."""
    distance: Floats
    """Infinity where there is no neighbor."""
    index: Integers
    """The position of the neighbor, or -1."""

    def __len__(self) -> int:
        return len(self.index)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each window, indexed by position."""
        positions = range(self.start, self.start + len(self))
        return frame({"distance": self.distance, "index": self.index}, positions)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the distances with matplotlib."""
        ax = axes(ax)
        ax.plot(self.start + np.arange(len(self)), self.distance, **style)
        ax.set_ylabel("distance")
        return ax


class StreamingProfile:
    """A matrix profile that is kept up to date as points arrive.

    However long it has run, it is the matrix_profile of the points in its history: all of them, or
    the latest `history`, which bounds memory and the time a point takes. Positions count from the
    first point ever appended. The `device` takes appends of 4,096 points or more, and the host
    takes smaller ones. Threads may share it, and it pickles.
    """

    def __init__(
        self,
        window: int,
        *,
        history: int | None = None,
        normalize: bool = True,
        k: int = 1,
        exclusion: int | None = None,
        skip_constant: bool = False,
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self._options: dict[str, Any] = {
            "window": as_int(window, "window"),
            "normalize": as_bool(normalize, "normalize"),
            "exclusion": as_optional_int(exclusion, "exclusion"),
            "k": as_int(k, "k"),
            "skip_constant": as_bool(skip_constant, "skip_constant"),
            "history": as_optional_int(history, "history"),
        }
        self._device, self._threads = device, threads
        self._quiet_job = job(device, threads)
        self._stream = core.Stream(*self._options.values())
        self._lock = threading.RLock()
        self._is_busy = False

    def _use(self, method: Callable[..., T], *arguments: Any) -> T:
        with self._lock:
            if self._is_busy:
                raise InvalidArgument("the stream is in use; leave it alone in a progress callback")
            try:
                self._is_busy = True
                return method(self._stream, *arguments)
            finally:
                self._is_busy = False

    def _compute(self, method: Callable[..., T], *arguments: Any, progress: Progress = False) -> T:
        chosen = (
            self._quiet_job if progress is False else job(self._device, self._threads, progress)
        )
        return self._use(method, *arguments, chosen)

    def append(self, values: SeriesLike, *, progress: Progress = False) -> StreamNeighbors:
        """Adds a point or many, and returns the left neighbor of each window that they complete.

        That is the nearest earlier window in the history, so a large distance marks something new.
        Many points at once take less time each. After Ctrl-C, `size` tells how many went in.
        """
        points = _as_points(values)
        return StreamNeighbors(**self._compute(core.Stream.append, points, progress=progress))

    @property
    def window(self) -> int:
        return int(self._options["window"])

    @property
    def size(self) -> int:
        """How many points were ever appended."""
        return self._use(core.Stream.size)

    @property
    def start(self) -> int:
        """The position of the first point in the history, and so of the first window."""
        return self._use(core.Stream.start)

    @property
    def values(self) -> Floats:
        """The points in the history."""
        return self._use(core.Stream.values)

    @property
    def distance(self) -> Floats:
        """From each window in the history to its nearest; of shape (windows, k) if k is over 1."""
        return self._k_each(self._compute(core.Stream.distance))

    @property
    def index(self) -> Integers:
        """The positions of those neighbors in the stream, or -1."""
        return self._k_each(self._compute(core.Stream.index))

    def nearest(self) -> StreamNeighbors:
        """`start`, `distance` and `index` at once."""
        return self._neighbors(**self._compute(core.Stream.nearest))

    def _k_each(self, flat: Values) -> Values:
        return flat.reshape(-1, k) if (k := self._options["k"]) > 1 else flat

    def _neighbors(self, start: int, distance: Floats, index: Integers) -> StreamNeighbors:
        return StreamNeighbors(start, self._k_each(distance), self._k_each(index))

    def left(self) -> StreamNeighbors:
        """What append returned for each window in the history. A neighbor may since have left."""
        return StreamNeighbors(**self._use(core.Stream.left))

    def right(self) -> StreamNeighbors:
        """The k nearest later windows of each window in the history."""
        return self._neighbors(**self._compute(core.Stream.right))

    def profile(self) -> MatrixProfile:
        """The nearest with positions counted from `start`, for discords and motifs of `values`."""
        return MatrixProfile(**self._compute(core.Stream.profile))

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each window in the history."""
        return self.nearest().to_frame()

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the distances with matplotlib."""
        return self.nearest().plot(ax, **style)

    def __repr__(self) -> str:
        shown = {**self._options, "size": self.size}
        settings = (f"{name}={value}" for name, value in shown.items() if value is not None)
        return f"StreamingProfile({', '.join(settings)})"

    def __getstate__(self) -> tuple[int, dict[str, Any], tuple[Any, ...]]:
        options = {**self._options, "threads": self._threads}
        state = self._use(core.Stream.state)
        left = tuple(state["left"][name] for name in ("start", "distance", "index"))
        return PICKLE_VERSION, options, (state["origin"], state["values"], left)

    def __setstate__(self, state: tuple[int, dict[str, Any], tuple[Any, ...]]) -> None:
        check_pickle_version(self, state[0], PICKLE_VERSION)
        _, options, (origin, values, left) = state
        StreamingProfile.__init__(self, **options, device="cpu")
        self._stream.resume(origin, values, *left)
