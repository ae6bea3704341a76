import naive_mining as naive
import numpy as np
import pytest
from hard_series import HARD

import kalta

both_distances = pytest.mark.parametrize("normalize", [True, False], ids=["shape", "plain"])


def queries(rows, count):
    whole = np.flatnonzero(~np.isnan(rows).any(axis=1))
    return whole[np.linspace(0, len(whole) - 1, count).astype(int)]


@both_distances
@pytest.mark.parametrize("name", HARD)
def test_distance_profile_and_matches_hold_on_hard_inputs(name, normalize):
    series, window = HARD[name]
    rows = naive.windows(series, window, normalize)
    starts = queries(rows, 9)
    for start, exact in zip(starts, naive.distances(rows[starts], rows), strict=True):
        query = series[start : start + window]
        found = kalta.distance_profile(query, series, normalize=normalize)
        naive.assert_close(found, exact, normalize)
        assert found[start] == 0
        matches = kalta.search(query, series, top=5, normalize=normalize)
        naive.assert_greedy(matches.start, matches.distance, exact, 5, -(-window // 4), normalize)


@both_distances
@pytest.mark.parametrize("name", HARD)
def test_warped_search_holds_on_hard_inputs(name, normalize):
    series, window = HARD[name]
    rows = naive.windows(series, window, normalize)
    for start in queries(rows, 4)[1::2]:
        exact = naive.warped(rows[start], rows, 2)
        query = series[start : start + window]
        matches = kalta.search(query, series, top=4, band=2, normalize=normalize)
        naive.assert_greedy(matches.start, matches.distance, exact, 4, -(-window // 4), normalize)


@both_distances
@pytest.mark.parametrize("name", ["large_offset", "extreme_range", "lone_spike", "exact_repeats"])
def test_a_long_query_goes_through_the_transform(name, normalize):
    series = np.tile(HARD[name][0], 7)
    series[9000] = np.nan
    query = series[800:2400]
    found = kalta.distance_profile(query, series, normalize=normalize)
    for start in range(0, len(found), 97):
        exact = naive.join(query, len(query), series[start : start + len(query)], normalize)
        naive.assert_close(found[start], exact[0, 0], normalize)


@pytest.mark.parametrize(("length", "size"), [(1, 5), (2, 9), (7, 7), (33, 1100), (65, 9000)])
def test_any_lengths(length, size):
    query, series = naive.walk(length, 1), naive.walk(size, 2)
    naive.assert_close(kalta.distance_profile(query, series), naive.join(query, length, series)[0])


@both_distances
@pytest.mark.parametrize(
    ("band", "top", "exclusion"), [(1, 1, 6), (3, 7, 0), (5, 3, 200), (99, 6, 6), (4, 500, 9)]
)
def test_lower_bounds_lose_no_match(band, top, exclusion, normalize):
    query, series = naive.walk(24, 3), naive.walk(3000, 4)
    series[1500] = np.nan
    rows = naive.windows(series, 24, normalize)
    exact = naive.warped(naive.windows(query, 24, normalize)[0], rows, band)
    options = {"band": band, "exclusion": exclusion, "normalize": normalize}
    found = kalta.search(query, series, top=top, **options)
    naive.assert_greedy(found.start, found.distance, exact, top, exclusion, normalize)
    within = kalta.search(query, series, top=None, radius=found.distance[-1], **options)
    np.testing.assert_array_equal(within.start, found.start)


def test_channels_are_searched_together():
    series = np.array([naive.walk(500, seed) for seed in range(3)])
    query = series[:, 100:130] + np.random.default_rng(5).normal(size=(3, 30))
    exact = np.mean([naive.join(q, 30, x)[0] for q, x in zip(query, series, strict=True)], axis=0)
    found = kalta.search(query, series, top=6)
    naive.assert_greedy(found.start, found.distance, exact, 6, 8)


def test_gaps_match_nothing():
    assert np.isinf(kalta.distance_profile([1, np.nan, 2], naive.walk(9))).all()
    assert np.isinf(kalta.distance_profile([1, 3, 2], [np.nan] * 9)).all()
    assert len(kalta.search([1, 3, 2], [np.nan] * 9, band=1)) == 0


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ([], {}, "the query has 0 points"),
        (range(99), {}, "the query is the shorter one"),
        ([1, np.nan, 2], {}, "the query holds NaN"),
        ([[1, 2], [3, 4]], {}, "the query has 2 channels but the series has 1"),
        ([1, 2, 4], {"band": -1}, "band is -1"),
        ([1, 2, 4], {"top": -1}, "top is -1"),
        ([1, 2, 4], {"radius": np.nan}, "radius is nan"),
    ],
)
def test_refusals(query, options, message):
    with pytest.raises(ValueError, match=f"search: .*{message}"):
        kalta.search(query, naive.walk(50), **options)
