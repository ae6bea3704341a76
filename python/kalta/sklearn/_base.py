"""What the estimators of whole series share."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Values

FLOATS = [np.float64, np.float32]


def _is_ragged(data: Any) -> bool:
    return isinstance(data, list | tuple) and len({np.shape(series) for series in data}) > 1


class SeriesEstimator(BaseEstimator):
    device: DeviceLike
    threads: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _where(self) -> dict[str, Any]:
        return {"device": self.device, "threads": self.threads}

    def _series(self, data: Any, *, is_fitting: bool = False) -> list[Values]:
        """A list, which Kalta takes as it is meant however short its series are."""
        if not is_fitting:
            check_is_fitted(self)
        if _is_ragged(data):
            series = [check_array(each, ensure_2d=False, dtype=FLOATS) for each in data]
            for name in ("n_features_in_", "feature_names_in_") if is_fitting else ():
                self.__dict__.pop(name, None)
        else:
            series = list(validate_data(self, data, reset=is_fitting, allow_nd=True, dtype=FLOATS))
        if series[0].ndim > 2:
            raise InvalidArgument("X has over three axes; use (series, channels, samples)")
        channels = series[0].shape[:-1]
        if is_fitting:
            self._channels = channels
        elif channels != self._channels:
            shape = ", ".join(["series", *map(str, self._channels), "samples"])
            raise InvalidArgument(f"X has other channels than in fit; use the shape ({shape})")
        return series
