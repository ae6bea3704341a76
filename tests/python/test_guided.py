"""Motifs and discords under a mask or weights, against all pairs."""

import numpy as np
import pytest

import kalta

WINDOW = 16
SERIES = np.random.default_rng(41).normal(size=500).cumsum()
PROFILE = kalta.matrix_profile(SERIES, WINDOW, exclusion=WINDOW // 2)
WINDOWS = np.lib.stride_tricks.sliding_window_view(SERIES, WINDOW)
SHAPES = (WINDOWS - WINDOWS.mean(1, keepdims=True)) / WINDOWS.std(1, keepdims=True)
DISTANCES = np.linalg.norm(SHAPES[:, None] - SHAPES, axis=2)
PLACES = np.arange(len(WINDOWS))
DISTANCES[np.abs(PLACES[:, None] - PLACES) <= WINDOW // 2] = np.inf


@pytest.mark.parametrize("seed", range(6))
def test_the_first_motif_is_the_best_pair_by_weight(seed):
    weights = np.random.default_rng(seed).choice([0, 0, 0.5, 0.8, 1], len(WINDOWS))
    with np.errstate(divide="ignore"):
        weighted = DISTANCES / np.minimum.outer(weights, weights)
    found = kalta.motifs(SERIES, PROFILE, weights=weights, radius=2.5)
    first, second, *rest = found[0].start
    assert {first, second} == set(np.unravel_index(weighted.argmin(), weighted.shape))
    np.testing.assert_allclose(found[0].distance[1:], DISTANCES[first, [second, *rest]], atol=1e-6)
    for motif in found:
        assert (weights[motif.start] > 0).all()
        assert (motif.distance[2:] <= 2.5 * weights[motif.start[2:]]).all()


def test_a_window_whose_neighbor_is_masked_finds_another():
    series = SERIES.copy()
    series[100:116] = SERIES[20:36]
    series[250:266] = series[400:416] = SERIES[20:36] + np.tile([0, 0.01], 8)
    mask = np.zeros(500, bool)
    mask[100:116] = mask[250:266] = True
    (motif,) = kalta.motifs(series, kalta.matrix_profile(series, WINDOW), mask=mask)
    assert list(motif.start) == [100, 250]


def test_equal_weights_change_nothing():
    guided, plain = (kalta.motifs(SERIES, PROFILE, **x) for x in ({"weights": np.ones(500)}, {}))
    assert list(guided.to_frame()["start"]) == list(plain.to_frame()["start"])


def test_discords_are_ranked_by_weight_and_keep_their_distance():
    weights, mask = np.linspace(1, 0.2, len(WINDOWS)), np.arange(500) % 100 < 60
    found = kalta.discords(PROFILE, top=5, weights=weights, mask=mask)
    allowed = np.lib.stride_tricks.sliding_window_view(mask, WINDOW).all(axis=1)
    assert found.start[0] == (DISTANCES.min(axis=1) * weights * allowed).argmax()
    assert allowed[found.start].all()
    np.testing.assert_array_equal(found.distance, PROFILE.distance[found.start])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mask": np.ones(7)}, "500 samples, or of the 485 windows"),
        ({"mask": np.arange(500)}, "True and False"),
        ({"weights": np.full(500, np.nan)}, "from 0 to 1"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(kalta.InvalidArgument, match=message):
        kalta.discords(PROFILE, **options)
