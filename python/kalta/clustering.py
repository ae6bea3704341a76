"""k-means and k-Shape, on any device.

Series are finite and of one length: (series, samples), or (series, channels, samples).
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from kalta._arguments import as_bool, as_choice, as_int, as_optional_float, as_optional_int
from kalta._core import clustering as core
from kalta._core.job import Job
from kalta._devices import DeviceLike
from kalta._input import Floats, Integers, as_values
from kalta._job import Progress, job
from kalta._result import Result, axes, frame
from kalta._rows import Channels, many_with_channels, shared_channels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

__all__ = ["Clusters", "k_means", "k_shape"]


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Result):
    """The centroids, and which is nearest to each series."""

    centroids: Floats
    """Of shape (k, samples), or (k, channels, samples)."""
    labels: Integers
    """Each series' nearest centroid. Ties go to the lowest label."""
    distances: Floats
    """Each series' distance to that centroid."""
    inertia: float
    """The sum of the squares of those distances."""
    iterations: int
    converged: bool
    """Whether it stopped by its rule, and not at max_iterations."""

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each series."""
        return frame({"label": self.labels, "distance": self.distances})

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the centroids with matplotlib, on `ax` or in a new figure."""
        ax = axes(ax)
        for label, centroid in enumerate(self.centroids):
            members = (self.labels == label).sum()
            ax.plot(centroid.T, **{"label": f"{label}: {members} series", **style})
        ax.legend()
        return ax


def _cluster(
    run: Callable[..., dict[str, Any]],
    where: Job,
    rows: ArrayLike,
    k: int,
    seed: int,
    starts: int,
    max_iterations: int,
    tolerance: float | None,
    initial_centroids: ArrayLike | None,
    initial_labels: ArrayLike | None,
    sign_from_first_member: bool = False,
    band: int | None = None,
) -> Clusters:
    labels = [] if initial_labels is None else as_values(initial_labels, "initial_labels").tolist()
    series, given = many_with_channels(rows, "rows"), Channels([], None)
    if initial_centroids is not None:
        given = many_with_channels(initial_centroids, "initial_centroids")
    fields = run(
        series.rows,
        as_int(k, "k"),
        as_int(seed, "seed", 0, 2**64 - 1),
        as_int(starts, "starts"),
        as_int(max_iterations, "max_iterations"),
        as_optional_float(tolerance, "tolerance"),
        given.rows,
        [as_int(label, "an initial label") for label in labels],
        as_bool(sign_from_first_member, "sign_from_first_member"),
        shared_channels(rows=series, initial_centroids=given),
        as_optional_int(band, "band"),
        where,
    )
    if series.channels:
        fields["centroids"] = fields["centroids"].reshape(k, series.channels, -1)
    return Clusters(**fields)


def k_means(
    rows: ArrayLike,
    k: int,
    *,
    metric: Literal["euclidean", "dtw"] = "euclidean",
    band: int | None = None,
    seed: int = 0,
    starts: int = 1,
    max_iterations: int = 100,
    tolerance: float | None = None,
    initial_centroids: ArrayLike | None = None,
    initial_labels: ArrayLike | None = None,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Clusters:
    """Lloyd's k-means, under the Euclidean distance or under DTW.

    Under "dtw", which `band` keeps within so many points of the diagonal, a centroid is the
    barycentre of its members: each of its points is the mean of those that they pair it with.

    It keeps the best of `starts` k-means++ starts drawn from `seed`, unless it is given centroids
    or labels to start from. It stops when no label changes or, with a `tolerance`, when the
    centroids move no more than that in all. With max_iterations=0 it only assigns the series to
    `initial_centroids`.
    """
    is_warped = as_choice(metric, "metric", ("euclidean", "dtw")) == "dtw"
    run, where = core.dtw_k_means if is_warped else core.k_means, job(device, threads, progress)
    search = (seed, starts, max_iterations, tolerance, initial_centroids, initial_labels)
    return _cluster(run, where, rows, k, *search, band=band)


def k_shape(
    rows: ArrayLike,
    k: int,
    *,
    seed: int = 0,
    starts: int = 1,
    max_iterations: int = 100,
    tolerance: float | None = None,
    initial_centroids: ArrayLike | None = None,
    initial_labels: ArrayLike | None = None,
    sign_from_first_member: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Clusters:
    """k-Shape, which groups series by shape whatever their level, scale and shift in time.

    It starts and stops as `k_means` does. The centroids are z-normalised, and take the sign that is
    nearer their members' sum or, with `sign_from_first_member`, their first member.
    """
    search = (seed, starts, max_iterations, tolerance, initial_centroids, initial_labels)
    where = job(device, threads, progress)
    return _cluster(core.k_shape, where, rows, k, *search, sign_from_first_member)
