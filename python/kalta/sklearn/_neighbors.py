from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from kalta._arguments import as_choice, as_int
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers
from kalta.distances import Metric, nearest
from kalta.sklearn._base import SeriesEstimator


class KNeighborsClassifier(ClassifierMixin, SeriesEstimator):
    """Gives a series the commonest class among its nearest, by a `metric` of kalta.distances.

    `band` keeps DTW within so many points of the diagonal, which also lets lower bounds rule out
    most pairs. With weights="distance" a neighbor's vote is the inverse of its distance. A tie goes
    to the first class.
    """

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        weights: str = "uniform",
        metric: Metric = "dtw",
        band: int | None = None,
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.band = band
        self.device = device
        self.threads = threads

    def fit(self, X: Any, y: Any) -> KNeighborsClassifier:
        if y is None:
            raise InvalidArgument("fit requires y to be passed, but the target y is None")
        series = self._series(X, is_fitting=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(series, y)
        check_classification_targets(y)
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        self._known = [each.copy() for each in series]
        return self

    def kneighbors(self, X: Any, n_neighbors: int | None = None) -> tuple[Floats, Integers]:
        """The distances and the places of each series' nearest among those of fit."""
        check_is_fitted(self)
        wanted = self.n_neighbors if n_neighbors is None else n_neighbors
        k = as_int(wanted, "n_neighbors", 1, len(self._known))
        found = nearest(
            self._series(X), self._known, self.metric, k=k, band=self.band, **self._where()
        )
        return found.distance, found.index

    def predict_proba(self, X: Any) -> Floats:
        distance, index = self.kneighbors(X)
        votes = np.ones_like(distance)
        if as_choice(self.weights, "weights", ("uniform", "distance")) == "distance":
            np.divide(distance[:, :1], distance, out=votes, where=distance > distance[:, :1])
        shares = np.zeros((len(index), len(self.classes_)))
        np.add.at(shares, (np.arange(len(index))[:, None], self._labels[index]), votes)
        shares /= votes.sum(axis=1, keepdims=True)
        return shares

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        classes: NDArray[Any] = self.classes_[best]
        return classes
