"""Khiva's matrix module, beside searches of every pair of windows."""

import itertools

import numpy as np
import pytest
from khiva_abi import ARGUMENT, SIZE, TYPE, check, z_normalised

FLT_MAX = np.finfo(np.float32).max
NO_INDEX = 2**32 - 1


def noise(n, count, seed=0):
    return np.random.default_rng(seed).normal(size=(n, count))


def coarse(n, count, seed=0):
    """Few values, so that many windows tie or are constant."""
    return np.random.default_rng(seed).integers(0, 3, (n, count)).astype(float)


def all_distances(a, b, m, skip_constant=False):
    """A row for each window of a, and a column for each of b."""

    def shapes(x):
        windows = np.lib.stride_tricks.sliding_window_view(x, m)
        return np.array(
            [w * np.nan if skip_constant and np.ptp(w) == 0 else z_normalised(w) for w in windows]
        )

    others = shapes(b)
    distances = np.array([np.linalg.norm(others - shape, axis=1) for shape in shapes(a)])
    return np.where(np.isnan(distances), np.inf, distances)


def offsets(size):
    """j - i"""
    return -np.subtract.outer(range(size), range(size))


def nearest(distances, no_distance, no_index):
    """The least of each row, and the last column that ties with it."""
    least = distances.min(1)
    last = distances.shape[1] - 1 - np.argmax(distances[:, ::-1] <= least[:, None] + 1e-9, axis=1)
    found = np.isfinite(least)
    return np.where(found, least, no_distance), np.where(found, last, no_index)


def check_profile(actual, expected, dtype="f8"):
    check(actual[0], expected[0], dtype, 1e-6)
    check(actual[1], expected[1], "u4")


def with_flaws(x):
    x[8:18, 0], x[30, 0] = 2, np.nan
    return x


@pytest.mark.parametrize(("make", "m"), [(noise, 8), (coarse, 3), (coarse, 5)])
def test_stomp_names_the_last_of_the_nearest(anywhere, make, m):
    a, b = with_flaws(make(50, 3)), make(40, 2, 1)
    profile, index = anywhere.stomp(a, b, m)
    assert profile.shape == (41 - m, 3, 2)
    for i, j in itertools.product(range(3), range(2)):
        expected = nearest(all_distances(b[:, j], a[:, i], m), 1e8, 50 - m)
        check_profile((profile[:, i, j], index[:, i, j]), expected)
    profile, index = anywhere.stomp_self_join(a, m)
    for i in range(3):
        distances = all_distances(a[:, i], a[:, i], m)
        distances[abs(offsets(51 - m)) <= np.ceil(m / 2)] = np.inf
        check_profile((profile[:, i], index[:, i]), nearest(distances, 1e8, 50 - m))


def test_a_long_stomp_names_the_last_repeat_at_any_level_and_scale(khiva):
    pattern, m = np.rint(100 * noise(37, 1)[:, 0]), 24
    x = np.concatenate([np.tile(pattern, 6), 3 * np.tile(pattern, 5) + 7, np.zeros(60), pattern])
    x[100] = np.nan
    distances = all_distances(x, x, m)
    distances[abs(offsets(len(distances))) <= m // 2] = np.inf
    check_profile(khiva.stomp_self_join(x, m), nearest(distances, 1e8, len(x) - m))
    other = np.append(np.tile(pattern, 12), np.nan)
    check_profile(
        khiva.stomp(other, x, m), nearest(all_distances(x, other, m), 1e8, len(other) - m)
    )


@pytest.mark.parametrize("m", [5, 8, 13])
def test_matrix_profile_lets_constant_windows_match_nothing(anywhere, m):
    a, b = noise(70, 2), noise(40, 2, 1)
    a[8 : 8 + m, 0], a[45, 0], b[20 : 20 + m, 1] = 2, np.nan, 3
    profile, index = anywhere.matrix_profile(a, b, m)
    for i, j in itertools.product(range(2), repeat=2):
        expected = nearest(all_distances(b[:, j], a[:, i], m, True), FLT_MAX, NO_INDEX)
        check_profile((profile[:, i, j], index[:, i, j]), expected)

    both, sides = anywhere.matrix_profile_self_join(a, m), anywhere.matrix_profile_lr(a, m)
    chains, offset = anywhere.get_chains(a, m), offsets(71 - m)
    for i in range(2):
        distances = all_distances(a[:, i], a[:, i], m, True)
        distances[abs(offset) < max(m // 4, 1)] = np.inf
        check_profile([each[:, i] for each in both], nearest(distances, FLT_MAX, NO_INDEX))
        left = nearest(np.where(offset < 0, distances, np.inf), FLT_MAX, 70)
        right = nearest(np.where(offset > 0, distances, np.inf), FLT_MAX, 70)
        check_profile([each[:, i] for each in sides[:2]], left)
        check_profile([each[:, i] for each in sides[2:]], right)
        check(chains[:, :, i], chain_table(left[1], right[1]), "u4")


def chain_table(left, right):
    links = {i: j for i, j in enumerate(right) if j < len(left) and left[j] == i}
    chains = [[start] for start in links if start not in links.values()]
    for chain in chains:
        while chain[-1] in links:
            chain.append(links[chain[-1]])
    chains.sort(key=len, reverse=True)
    rows = [(start, number) for number, chain in enumerate(chains, 1) for start in chain]
    return rows + [(0, 0)] * (len(left) - len(rows))


def test_series_in_which_nothing_can_match(khiva):
    short, flat = np.int32([10, 11, 10, 10, 11, 10]), np.ones(5, "f4")
    check_profile(khiva.stomp_self_join(short, 3), ([0, 1e8, 1e8, 0], [3, 3, 3, 0]), "f4")
    check_profile(khiva.stomp_self_join(short, 5), ([1e8] * 2, [1] * 2), "f4")
    check_profile(khiva.stomp(np.nan * flat, flat, 4), ([1e8] * 2, [1] * 2), "f4")
    check_profile(khiva.matrix_profile(flat, short, 5), ([FLT_MAX] * 2, [NO_INDEX] * 2))
    check_profile(khiva.matrix_profile_self_join(flat, 4), ([FLT_MAX] * 2, [NO_INDEX] * 2))
    check_profile(khiva.matrix_profile_lr(flat, 4)[2:], ([FLT_MAX] * 2, [5] * 2), "f4")
    check(khiva.get_chains(flat, 4), np.zeros((2, 2)), "u4")


@pytest.mark.parametrize("make", [noise, coarse])
def test_queries(anywhere, make):
    q, t = make(5, 3), 1e6 + make(200, 2, 1)
    distances = anywhere.mass(q, t)
    best, positions = anywhere.find_best_n_occurrences(q, t, 30)
    assert (distances.shape, best.shape) == ((196, 3, 2), (30, 3, 2))
    for i, j in itertools.product(range(3), range(2)):
        expected = all_distances(q[:, i], t[:, j] - 1e6, 5)[0]
        check(distances[:, i, j], expected, "f8", 1e-6)
        order = np.argsort(expected.round(7), kind="stable")[:30]
        check_profile((best[:, i, j], positions[:, i, j]), (expected[order], order))


def best_entries(profile, index, m, n, self_join, order):
    taken = []
    for position in order:
        pair = np.array([index[position], position])
        views = [pair, pair[::-1]] if self_join else [pair]
        if not any(abs(view - other).max() <= m // 2 for view in views for other in taken):
            taken.append(pair)
    neighbors, positions = np.transpose(taken[:n])
    return profile[positions], neighbors, positions


@pytest.mark.parametrize("self_join", [False, True])
def test_motifs_and_discords(khiva, self_join):
    generator = np.random.default_rng(3)
    profile = generator.integers(0, 9, (30, 2, 2)).astype("f4")
    index = generator.integers(0, 30, (30, 2, 2)).astype("u4")
    motifs = khiva.find_best_n_motifs(profile, index, 7, 6, self_join)
    discords = khiva.find_best_n_discords(profile, index, 7, 6, self_join)
    for i, j in itertools.product(range(2), repeat=2):
        falling = np.argsort(-profile[:, i, j], kind="stable")
        for actual, order in [(discords, falling), (motifs, falling[::-1])]:
            expected = best_entries(profile[:, i, j], index[:, i, j], 7, 6, self_join, order)
            for got, wanted, dtype in zip(actual, expected, ["f4", "u4", "u4"], strict=True):
                check(got[:, i, j], wanted, dtype)


def test_misfits_are_refused(khiva):
    x, index = noise(8, 1), np.zeros(8, "u4")
    assert khiva.refusal("stomp_self_join", x, 9) == ARGUMENT
    assert khiva.refusal("stomp", x[:4], x, 5) == ARGUMENT
    assert khiva.refusal("matrix_profile_self_join", noise(8, 4).reshape(8, 2, 2), 3) == SIZE
    assert khiva.refusal("mass", x, x[:4]) == SIZE
    assert khiva.refusal("find_best_n_occurrences", x[:4], x, 6) == ARGUMENT
    assert khiva.refusal("find_best_n_motifs", x, index[:4], 4, 1, False) == SIZE
    assert khiva.refusal("find_best_n_motifs", x, x, 4, 1, False) == TYPE
    assert khiva.refusal("find_best_n_motifs", x, index, 4, 5, False) == ARGUMENT
    assert khiva.refusal("find_best_n_discords", x, index, 4, 4, False) == ARGUMENT
