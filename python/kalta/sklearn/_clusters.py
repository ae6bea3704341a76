from __future__ import annotations

from typing import Any, Literal

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from kalta._arguments import as_choice, as_int
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, Values
from kalta.clustering import Clusters, k_means, k_shape
from kalta.distances import between
from kalta.sklearn._base import SeriesEstimator


class _Clusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, SeriesEstimator):
    n_clusters: int
    init: Any
    n_init: int
    max_iter: int
    random_state: Any

    def _cluster(self, series: list[Values], k: int, **options: Any) -> Clusters:
        raise NotImplementedError

    def _assigned(self, X: Any) -> Clusters:
        series, centres = self._series(X), list(self.cluster_centers_)
        return self._cluster(series, len(centres), initial_centroids=centres, max_iterations=0)

    def fit(self, X: Any, y: Any = None) -> Any:
        series, k = self._series(X, is_fitting=True), as_int(self.n_clusters, "n_clusters", 1)
        if len(series) < k:
            raise InvalidArgument(f"n_samples={len(series)} is too few; use n_clusters={k} or more")
        if isinstance(self.init, str):
            as_choice(self.init, "init", ("k-means++",))
            seed = check_random_state(self.random_state).randint(2**31 - 1)
            start = {"seed": seed, "starts": self.n_init}
        else:
            start = {"initial_centroids": list(np.asarray(self.init))}
        found = self._cluster(series, k, max_iterations=self.max_iter, **start)
        self.cluster_centers_, self.labels_ = found.centroids, found.labels
        self.inertia_, self.n_iter_, self._n_features_out = found.inertia, found.iterations, k
        return self

    def predict(self, X: Any) -> Integers:
        """The nearest centre of each series."""
        check_is_fitted(self)
        return self._assigned(X).labels

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the sum of the squared distances to the nearest centres."""
        check_is_fitted(self)
        return -self._assigned(X).inertia


class KMeans(_Clusterer):
    """Lloyd's k-means, under the `metric` "euclidean", or under "dtw" with barycentres.

    `init` is "k-means++", of which the best of `n_init` is kept, or an array of centres. After fit
    it has `cluster_centers_`, `labels_`, `inertia_` and `n_iter_`. See kalta.clustering.k_means.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: Literal["euclidean", "dtw"] = "euclidean",
        band: int | None = None,
        init: Any = "k-means++",
        n_init: int = 1,
        max_iter: int = 100,
        random_state: Any = None,
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.band = band
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.device = device
        self.threads = threads

    def _cluster(self, series: list[Values], k: int, **options: Any) -> Clusters:
        return k_means(series, k, metric=self.metric, band=self.band, **options, **self._where())

    def transform(self, X: Any) -> Floats:
        """The distance from each series to each centre."""
        series, centres = self._series(X), list(self.cluster_centers_)
        return between(series, centres, self.metric, band=self.band, **self._where())


class KShape(_Clusterer):
    """k-Shape, which groups series by shape whatever their level, scale and shift in time.

    Its arguments and attributes are those of KMeans. See kalta.clustering.k_shape.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int = 1,
        max_iter: int = 100,
        random_state: Any = None,
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.device = device
        self.threads = threads

    def _cluster(self, series: list[Values], k: int, **options: Any) -> Clusters:
        return k_shape(series, k, **options, **self._where())

    def transform(self, X: Any) -> Floats:
        """The shape-based distance from each series to each centre."""
        return between(self._series(X), list(self.cluster_centers_), "sbd", **self._where())
