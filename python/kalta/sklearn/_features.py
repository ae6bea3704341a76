from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from kalta._arguments import as_bool, as_choice, as_float
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._extract import Features, extract
from kalta._input import Floats
from kalta.sklearn._base import SeriesEstimator
from kalta.sklearn._relevance import discoveries, p_values


def _stand_ins(matrix: Floats) -> Floats:
    """The least, the median and the greatest finite value of each column, or zeros."""
    ordered = np.sort(np.where(np.isfinite(matrix), matrix, np.nan), axis=0)
    count = np.isfinite(matrix).sum(axis=0)
    places = np.maximum([0 * count, (count - 1) // 2, count // 2, count - 1], 0)
    least, lower, upper, greatest = np.nan_to_num(np.take_along_axis(ordered, places, axis=0))
    return np.array([least, lower / 2 + upper / 2, greatest])


class FeatureExtractor(TransformerMixin, SeriesEstimator):
    """Turns each series into a row of `features`, which are named as for kalta.features.extract.

    With `finite`, a feature that a series lacks takes the median of that column in fit, and an
    infinite one its least or greatest value. With `select`, only the columns that bear on y are
    kept, as by tsfresh, at that `false_discovery_rate`. `target` says whether y holds "classes" or
    "numbers"; by default, floats that are not all whole are numbers.

    After fit, `support_` says which columns are kept, and with `select`, `p_values_` has the least
    p-value of each.
    """

    def __init__(
        self,
        features: Features = "efficient",
        *,
        finite: bool = True,
        select: bool = False,
        false_discovery_rate: float = 0.05,
        target: str = "auto",
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self.features = features
        self.finite = finite
        self.select = select
        self.false_discovery_rate = false_discovery_rate
        self.target = target
        self.device = device
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = bool(self.select)
        return tags

    def _filled(self, matrix: Floats) -> Floats:
        least, median, greatest = self._stand_ins
        stand_in = np.where(np.isnan(matrix), median, np.where(matrix < 0, least, greatest))
        return np.where(np.isfinite(matrix), matrix, stand_in)

    def _kept(self, matrix: Floats) -> Floats:
        return (self._filled(matrix) if as_bool(self.finite, "finite") else matrix)[
            :, self.support_
        ]

    def _relevant(self, matrix: Floats, y: Any) -> NDArray[np.bool_]:
        if y is None:
            raise InvalidArgument("select requires y to be passed, but the target y is None")
        rate = as_float(self.false_discovery_rate, "false_discovery_rate")
        if not 0 < rate <= 1:
            raise InvalidArgument(f"false_discovery_rate is {rate}; use over 0, and up to 1")
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None)
        check_consistent_length(matrix, y)
        if len(np.unique(y)) < 2:
            raise InvalidArgument("y has only one class or value; use a target that varies")
        target = as_choice(self.target, "target", ("auto", "classes", "numbers"))
        if target == "auto":
            target = "numbers" if type_of_target(y) == "continuous" else "classes"
        if target == "classes" and len(np.unique(y)) > max(len(y) / 2, 20):
            raise InvalidArgument(
                f"y has {len(np.unique(y))} classes in {len(y)} series; if it holds quantities, "
                'set target="numbers"'
            )
        found = p_values(self._filled(matrix), y, target == "classes")
        self.p_values_ = found.min(axis=0)
        return discoveries(found, rate)

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        table = extract(self._series(X, is_fitting=True), self.features, **self._where())
        self._names = np.array(table.names, object)
        self._stand_ins = _stand_ins(table.matrix)
        self.support_: NDArray[np.bool_] = np.ones(len(table.names), bool)
        if as_bool(self.select, "select"):
            self.support_ = self._relevant(table.matrix, y)
        if not self.support_.any():
            warnings.warn(
                "no feature bears on y; use more series, or a higher false_discovery_rate",
                stacklevel=2,
            )
        return self._kept(table.matrix)

    def fit(self, X: Any, y: Any = None) -> FeatureExtractor:
        self.fit_transform(X, y)
        return self

    def transform(self, X: Any) -> Floats:
        return self._kept(extract(self._series(X), self.features, **self._where()).matrix)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """They do not depend on the names of X's columns."""
        check_is_fitted(self)
        names: NDArray[Any] = self._names[self.support_]
        return names
