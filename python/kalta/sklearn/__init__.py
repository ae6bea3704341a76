"""Estimators for scikit-learn, which `pip install kalta[sklearn]` adds.

X has the shape (series, samples) or (series, channels, samples). FeatureExtractor and
KNeighborsClassifier also take a list of series of different lengths. For AnomalyDetector, X is one
recording of shape (rows, channels).
"""

from kalta._result import optional_import

optional_import("sklearn", "kalta.sklearn", "scikit-learn")

from kalta.sklearn._anomalies import AnomalyDetector  # noqa: E402
from kalta.sklearn._clusters import KMeans, KShape  # noqa: E402
from kalta.sklearn._features import FeatureExtractor  # noqa: E402
from kalta.sklearn._neighbors import KNeighborsClassifier  # noqa: E402

__all__ = ["AnomalyDetector", "FeatureExtractor", "KMeans", "KNeighborsClassifier", "KShape"]
