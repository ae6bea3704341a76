from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from kalta._devices import DeviceLike
from kalta._errors import DataWarning
from kalta._input import Floats, Integers
from kalta._ordered import Window
from kalta._scan import ScanResult, scan
from kalta._series import as_table
from kalta._table import Table

MOST_EVENTS = 10_000


class AnomalyDetector(OutlierMixin, BaseEstimator):
    """kalta.scan as an estimator. X is one recording, of shape (rows, channels), with NaN for gaps.

    The rows are in the order of time, unless X is a frame whose index holds times. fit takes data
    that is known to be good, as the baseline, and predict gives -1 for the rows of significant
    anomalies and 1 for the rest. fit_predict scans a recording by itself. What could not be
    examined is a DataWarning.
    """

    def __init__(
        self,
        window: Window = None,
        *,
        false_alarm_rate: float = 0.05,
        device: DeviceLike = None,
        threads: int | None = None,
    ) -> None:
        self.window = window
        self.false_alarm_rate = false_alarm_rate
        self.device = device
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _recording(self, X: Any, *, is_fitting: bool) -> Table:
        """Every column is a channel, whatever it looks like."""
        values = validate_data(
            self, X, reset=is_fitting, dtype=np.float64, ensure_all_finite=False, copy=True
        )
        names = getattr(self, "feature_names_in_", range(values.shape[1]))
        columns = {str(name): column for name, column in zip(names, values.T, strict=True)}
        is_timed = getattr(getattr(X, "index", None), "dtype", values.dtype).kind in "Mm"
        timed = as_table(X.iloc[:, 0].astype(float)) if is_timed else None
        return replace(timed, columns=columns) if timed else Table(columns, None, [])

    def _scan(self, recording: Table, baseline: Table | None) -> ScanResult:
        result = scan(
            recording,
            self.window,
            top=MOST_EVENTS,
            motifs=0,
            baseline=baseline,
            false_alarm_rate=self.false_alarm_rate,
            device=self.device,
            threads=self.threads,
        )
        for part in result.unexamined or []:
            warnings.warn(f"not examined: {part}", DataWarning, stacklevel=3)
        return result

    @staticmethod
    def _oddness(result: ScanResult) -> Floats:
        """In units of the threshold, and over 1 in the significant anomalies alone."""
        scores: Floats = np.nan_to_num(np.asarray(result.scores)) / result.threshold
        oddness = np.minimum(scores, 1)
        for each in result.anomalies:
            if each.significant:
                rows = slice(each.start, each.start + each.length)
                oddness[rows] = np.maximum(scores[rows], np.nextafter(1, 2))
        return oddness

    def fit(self, X: Any, y: Any = None) -> AnomalyDetector:
        self.baseline_ = self._recording(X, is_fitting=True)
        self.offset_ = -1.0
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Integers:
        return np.where(self._oddness(self._scan(self.fit(X).baseline_, None)) > 1, -1, 1)

    def scan(self, X: Any) -> ScanResult:
        """The events behind predict, with their kinds, channels and report."""
        check_is_fitted(self)
        return self._scan(self._recording(X, is_fitting=False), self.baseline_)

    def score_samples(self, X: Any) -> Floats:
        """Lower is odder, and under -1 is significant."""
        return -self._oddness(self.scan(X))

    def decision_function(self, X: Any) -> Floats:
        """Negative in the significant anomalies."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Integers:
        return np.where(self.decision_function(X) < 0, -1, 1)
