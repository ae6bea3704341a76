"""Many features in one call."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from kalta._batch import Batch, RowsLike, RunOptions
from kalta._cluster import TASKS_A_THREAD, Cluster
from kalta._core import features as core
from kalta._devices import DeviceLike
from kalta._input import Floats, Values
from kalta._job import Progress, job, progress_callback
from kalta._result import check_pickle_version, optional_import

if TYPE_CHECKING:
    from pandas import DataFrame

Settings: TypeAlias = Mapping[str, Iterable[Mapping[str, Any]] | None]
Features: TypeAlias = str | Iterable[str] | Settings

MOST_VALUES_A_TASK = 2**23


class FeatureTable(dict[str, Floats]):
    """A dictionary from each column's name to its value for each series.

    `names` lists the columns. Each is a view of `matrix`, which has a row for each series. For the
    series of a table, `labels` has each one's column, or its id and column.
    """

    _PICKLE_VERSION = 1

    def __init__(self, names: list[str], matrix: Floats, labels: list[Any] | None = None) -> None:
        """`matrix` has a column for each name."""
        super().__init__(zip(names, matrix.T, strict=True))
        self.names = names
        self.matrix = matrix
        self.labels = labels

    def __missing__(self, name: str) -> Floats:
        """A name is also found without the quotes that tsfresh puts round a word."""
        for quoted, column in self.items():
            if quoted.replace('"', "") == name:
                return column
        raise KeyError(name)

    def __repr__(self) -> str:
        return f"FeatureTable({len(self.matrix)} series, names={reprlib.repr(self.names)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.names, self.matrix, self.labels), self._PICKLE_VERSION

    def __setstate__(self, version: int) -> None:
        check_pickle_version(self, version, self._PICKLE_VERSION)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """NumPy, and so scikit-learn, sees the matrix."""
        return np.array(self.matrix, dtype) if copy else np.asarray(self.matrix, dtype)

    def to_frame(self, index: Any = None) -> DataFrame:
        """A pandas frame with a row for each series."""
        pandas = optional_import("pandas", "to_frame")
        if index is None and self.labels is not None:
            index = pandas.Index(self.labels)
        return pandas.DataFrame(self.matrix, columns=self.names, index=index)


def _column(feature: str, parameters: Mapping[str, Any]) -> str:
    parts = [
        f'{key}_"{value}"' if isinstance(value, str) else f"{key}_{value}"
        for key, value in sorted(parameters.items())
    ]
    return "__".join([feature, *parts])


def _names(features: Any) -> list[str]:
    if isinstance(features, Mapping):
        return [
            _column(feature, parameters)
            for feature, settings in features.items()
            for parameters in ([{}] if settings is None else settings)
        ]
    is_many = isinstance(features, Iterable) and not isinstance(features, str)
    names = list(features) if is_many else [features]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"features is {reprlib.repr(features)}; use a name or a list of names")
    return names


def column_names(features: Features = "comprehensive") -> list[str]:
    """The columns that `features` stand for, in order and without repeats."""
    return core.column_names(_names(features))


def _compute(batch: Batch, names: list[str], run: RunOptions) -> Floats:
    matrix = np.empty((batch.size, len(names)))
    core.extract_into(matrix, batch.view, names, job(**run))
    return matrix


def _compute_part(rows: list[Values], names: list[str], device: str | None, threads: int) -> Floats:
    matrix = np.empty((len(rows), len(names)))
    core.extract_into(matrix, core.BatchView(rows), names, job(device, threads))
    return matrix


def _compute_on(cluster: Cluster, batch: Batch, names: list[str], progress: Progress) -> Floats:
    matrix, report = np.empty((batch.size, len(names))), progress_callback(progress)
    ends = np.cumsum(batch.lengths + len(names))
    total = int(ends[-1]) if batch.size else 0
    tasks = max(TASKS_A_THREAD * cluster.worker_threads(), total // MOST_VALUES_A_TASK)
    edges = np.unique(np.searchsorted(ends, np.linspace(0, total, tasks + 1), side="right"))
    done = 0

    def take(position: int, part: Floats) -> None:
        nonlocal done
        matrix[edges[position] : edges[position + 1]] = part
        done += len(part)
        if report:
            report(done / batch.size)

    calls = (
        partial(_compute_part, batch.part(start, stop), names, cluster.device, cluster.threads)
        for start, stop in pairwise(edges)
    )
    cluster.map("features", calls, take)
    return matrix


def extract(
    rows: RowsLike,
    features: Features = "comprehensive",
    *,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
    client: Any = None,
) -> FeatureTable:
    """Computes many features of each series, sharing its moments, sort and Fourier transform.

    `rows` is an array or a plain frame of shape (series, samples), a list of series of any lengths,
    or one series. In a Table, or a frame with times or ids, each column of each id is a series, in
    the order of time unless `ignore_times` is set. `features` is tsfresh's dictionary of settings,
    or one or more names, each of which is:

    - a set: "minimal", "efficient" (all but the two template entropies) or "comprehensive";
    - a feature, such as "quantile", for all its usual parameters;
    - a column as tsfresh names it, such as "quantile__q_0.25" or "linear_trend__attr_slope".

    An array of shape (series, channels, samples), or a list of (channels, samples), gives those
    columns for each channel, after its number: "0__mean".

    With a Dask `client`, its workers share out the series.
    """
    names = column_names(features)
    run = RunOptions(device=device, threads=threads, progress=progress)
    batch = Batch(rows, ignore_times, trims=True, takes_channels=True)
    if client is None:
        matrix = _compute(batch, names, run)
    else:
        matrix = _compute_on(Cluster(client, device, threads), batch, names, progress)
    if batch.channels:
        names = [f"{channel}__{name}" for channel in range(batch.channels) for name in names]
        matrix = matrix.reshape(batch.size // batch.channels, len(names))
    return FeatureTable(names, matrix, batch.labels)


def extract_column(rows: RowsLike, run: RunOptions, feature: str, **parameters: Any) -> Any:
    batch = Batch(rows, trims=True, takes_channels=True)
    return batch.per_series(_compute(batch, [_column(feature, parameters)], run)[:, 0])
