"""The estimators: scikit-learn's own checks, their use in its tools, and their peers' answers."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from readings import cycles, times, with_odd_shape
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import kalta
from kalta.sklearn import AnomalyDetector, FeatureExtractor, KMeans, KNeighborsClassifier, KShape

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "scikit-learn.md").read_text()


def stated_exceptions(estimator):
    rows = re.findall(rf"^\| `{type(estimator).__name__}` \| (`check_.*?) \| (.*) \|$", PAGE, re.M)
    return {check: reason for checks, reason in rows for check in re.findall("`(.*?)`", checks)}


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        FeatureExtractor("minimal"),
        FeatureExtractor("minimal", select=True, false_discovery_rate=1),
        KNeighborsClassifier(),
        KMeans(3),
        KMeans(3, metric="dtw"),
        KShape(3),
        AnomalyDetector(),
    ],
    expected_failed_checks=stated_exceptions,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def shapes(count=60, channels=None, seed=0):
    """Bumps, dips and steps, each at a place of its own."""
    dice, labels = np.random.default_rng(seed), np.arange(count) % 3
    place = np.arange(64) - dice.uniform(24, 40, (count, 1, 1)) + np.arange(channels or 1)[:, None]
    kinds = np.array([np.exp(-(place**2) / 30), -np.exp(-(place**2) / 30), np.tanh(place)])
    series = kinds[labels, np.arange(count)] + dice.normal(0, 0.05, place.shape)
    return series if channels else series[:, 0], labels


@pytest.mark.parametrize("channels", [None, 2])
def test_features_in_a_pipeline_need_no_imputer(channels):
    extractor = FeatureExtractor(select=True).set_output(transform="pandas")
    model = make_pipeline(extractor, StandardScaler(), LogisticRegression())
    model = pickle.loads(pickle.dumps(model.fit(*shapes(90, channels))))
    assert model.score(*shapes(30, channels, seed=1)) == 1
    frame = model[0].transform(shapes(5, channels)[0])
    assert ("1__mean" if channels else "mean") in frame
    assert not any("length" in name for name in frame)


def test_what_a_series_lacks_is_the_median_of_fit():
    series = [*shapes(9)[0], np.ones(20)]
    raw = FeatureExtractor("autocorrelation", finite=False).fit_transform(series)
    assert np.isnan(raw[-1]).all()
    filled = FeatureExtractor("autocorrelation").fit(series).transform([np.ones(20), series[0]])
    np.testing.assert_allclose(filled, [np.median(raw[:-1], axis=0), raw[0]])


@pytest.mark.parametrize("kind", ["two", "three", "few", "numbers"])
def test_selection_keeps_what_tsfresh_keeps(kind):
    from tsfresh import select_features

    series, labels = shapes(21 if kind == "few" else 90)
    y = {"two": labels // 2, "numbers": series[:, 30]}.get(kind, labels)
    settings = [
        "minimal",
        "quantile",
        "autocorrelation",
        "large_standard_deviation",
        "number_peaks",
    ]
    every = FeatureExtractor(settings).set_output(transform="pandas").fit_transform(series)
    kept = FeatureExtractor(settings, select=True).fit(series, y).get_feature_names_out()
    assert 0 < len(kept) < every.shape[1]
    assert set(kept) == set(select_features(every, pd.Series(y), n_jobs=0))


def test_a_grid_search_over_bands():
    grid = {"band": [0, 12], "n_neighbors": [1, 3], "weights": ["uniform", "distance"]}
    series, labels = shapes(30, 2)
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=3).fit(
        series, np.array([*"abc"])[labels]
    )
    assert "".join(search.predict(shapes(6, 2, seed=1)[0])) == "abcabc"


def test_neighbors_of_other_lengths():
    series, labels = shapes(30)
    model = KNeighborsClassifier().fit([x[i % 7 :] for i, x in enumerate(series)], labels)
    assert model.score([x[: 64 - i] for i, x in enumerate(shapes(9, seed=1)[0])], labels[:9]) == 1
    with pytest.raises(ValueError, match="other channels"):
        model.predict(shapes(3, 2)[0])


@pytest.mark.parametrize("channels", [None, 2])
@pytest.mark.parametrize("model", [KMeans(3, metric="dtw"), KShape(3)], ids=repr)
def test_clusters(model, channels):
    series, labels = shapes(60, channels)
    model.set_params(n_init=5, random_state=0).fit(series)
    assert adjusted_rand_score(labels, model.labels_) == 1
    assert model.cluster_centers_.shape == (3, *series.shape[1:])
    np.testing.assert_array_equal(model.predict(series), model.labels_)
    np.testing.assert_allclose((model.transform(series).min(axis=1) ** 2).sum(), model.inertia_)


@pytest.mark.parametrize("has_times", [False, True])
def test_the_detector_flags_the_rows_of_an_event(has_times):
    good = pd.DataFrame(
        {"flow": cycles(), "heat": cycles(seed=2)}, times(2400) if has_times else None
    )
    data = good.assign(flow=cycles(seed=3), heat=with_odd_shape(cycles(seed=4), 480))
    model = make_pipeline(StandardScaler().set_output(transform="pandas"), AnomalyDetector())
    for flags in (model.fit_predict(data), model.fit(good).predict(data)):
        odd = np.flatnonzero(flags == -1)
        assert len(odd) > 24
        assert 470 <= odd.min() < odd.max() < 540
    assert (model.predict(good.assign(flow=cycles(seed=5), heat=cycles(seed=6))) == 1).all()
    (event,) = AnomalyDetector().fit(good).scan(data).anomalies
    assert (event.channel, event.time is not None) == ("heat", has_times)


def test_the_detector_says_what_it_could_not_examine():
    with pytest.warns(kalta.DataWarning, match="constant"):
        AnomalyDetector().fit_predict(np.column_stack([cycles(), np.ones(2400)]))
