import functools
import os
import shutil
import subprocess
import sys
from importlib import import_module

import naive_distances as naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kalta
from kalta.distances import between, distance, pairwise

METRICS = list(naive.METRICS)


def assert_close(found, expected):
    # SBD is 1 minus a correlation, so its rounding is absolute. The others add positive terms.
    assert_allclose(found, expected, rtol=1e-13, atol=1e-13)


def walks(lengths, seed=0):
    random = np.random.default_rng(seed)
    return [random.normal(size=length).cumsum() for length in lengths]


def awkward_rows():
    """More series than a warp has lanes."""
    rows = np.array(walks([27] * 37))
    rows[1], rows[2] = 0.1, -3
    rows[3] = rows[4]
    rows[5, 7], rows[6, 0] = np.nan, np.inf
    rows[7:10] = 1e9 + rows[7:10] / 1000
    rows[10:14] = rows[10:14].round()
    return rows


@functools.cache
def awkward_answer(metric):
    return naive.pairwise(awkward_rows(), metric)


@pytest.mark.parametrize("metric", METRICS)
def test_pairwise_follows_the_definition(device, metric):
    found = pairwise(awkward_rows(), metric=metric, device=device)
    assert_close(found, awkward_answer(metric))
    assert_array_equal(found, found.T)
    assert np.nansum(found.diagonal()) == 0


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("split", [1, 11, 36])
def test_between_follows_the_definition(device, metric, split):
    rows = awkward_rows()
    found = between(rows[:split], rows[split:], metric, device)
    assert_close(found, awkward_answer(metric)[:split, split:])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("length", [0, 1, 2, 3])
def test_short_series(device, metric, length):
    rows = np.array(walks([length] * 4))
    assert_close(pairwise(rows, metric, device), naive.pairwise(rows, metric))


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "sbd"},
        {"metric": "dtw"},
        {"metric": "dtw", "step_cost": "absolute"},
        {"metric": "dtw", "band": 0},
        {"metric": "dtw", "band": 3, "step_cost": "absolute"},
        {"metric": "dtw", "band": 17},
        {"metric": "dtw", "band": 2**63 - 1},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_unequal_lengths_either_side_of_a_strip(device, options):
    rows = walks([25, 1, 0, 24, 6, 2, 73, 13, 5, 48, 12, 23, 7, 49, 11, 73, 1])
    expected = naive.pairwise(rows, **options)
    assert_close(pairwise(rows, device=device, **options), expected)
    assert_close(between(rows[:5], rows[5:], device=device, **options), expected[:5, 5:])
    assert_close(distance(rows[6], rows[9], device=device, **options), expected[6, 9])


@pytest.mark.parametrize("band", [None, 1500])
def test_a_table_too_large_for_one_pass(device, band):
    # Repeating points costs nothing, so the one changed point is all that the path pays for.
    levels = np.arange(2000.0) * 10
    a, b = np.repeat(levels, 3), np.repeat(levels, np.tile([2, 5], 1000))
    b[4001] += 3
    assert distance(a, b, band=band, device=device) == 3


@pytest.mark.parametrize("metric", METRICS)
def test_every_device_and_thread_count_agrees(device, metric):
    rows = np.array(walks([40] * 300))
    assert_close(pairwise(rows, metric, device), pairwise(rows, metric, "cpu", threads=1))


def test_a_memory_budget_only_changes_the_tiles(device):
    script = """if True:
        import sys, numpy as np, kalta
        rows = np.random.default_rng(0).normal(size=(150, 30))
        for metric in ("dtw", "sbd", "manhattan"):
            np.testing.assert_allclose(
                kalta.distances.pairwise(rows, metric, sys.argv[1]),
                kalta.distances.pairwise(rows, metric, "cpu"), atol=1e-13)
        for cluster in (kalta.clustering.k_means, kalta.clustering.k_shape):
            there, here = (cluster(rows, 40, device=d) for d in (sys.argv[1], "cpu"))
            np.testing.assert_array_equal(there.labels, here.labels)
        kalta.distances.distance(np.ones(9000), np.ones(9000), device=sys.argv[1])
    """
    environment = {**os.environ, "KALTA_MEMORY_BUDGET_GB": "0.00005"}
    command = [sys.executable, "-c", script, device]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if device == "cpu":
        assert result.returncode == 0, result.stderr
    else:
        assert "distance: series this long need" in result.stderr


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed")
def test_the_gpu_form_of_the_kernels_under_oclgrind():
    script = """if True:
        import numpy as np, kalta
        assert "Oclgrind" in kalta.Device("opencl:0").name
        rows = np.random.default_rng(0).normal(size=(4, 27))
        ragged = [rows[0], rows[1, :20], rows[2, :26], rows[3, :1]]
        for given, options in [
            (ragged, {}), (ragged, {"band": 2}), (ragged, {"metric": "sbd"}),
            (rows, {"metric": "euclidean"}),
        ]:
            there, here = (
                kalta.distances.pairwise(given, device=d, **options) for d in ("opencl:0", "cpu"))
            np.testing.assert_allclose(there, here, atol=1e-13)
    """
    command = ["oclgrind", "--data-races", sys.executable, "-c", script]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_types_and_strides_do_not_matter():
    rows = np.random.default_rng(1).integers(0, 200, (5, 20))
    expected = pairwise(rows.astype(float))
    for given in (rows.astype(np.uint8), np.asfortranarray(rows, np.float32), rows.tolist()):
        assert_array_equal(pairwise(given), expected)


def test_sbd_ignores_level_scale_and_shift():
    pulse = np.pad([1.0, -3.0, 2.0], (3, 20))
    rows = [pulse, 1e200 * np.roll(pulse, 9), 1e-200 * pulse, 1e12 + np.roll(pulse, -2)]
    assert_allclose(pairwise(rows, "sbd"), 0, atol=1e-14)


def test_no_series():
    assert pairwise([]).shape == (0, 0)
    assert between(np.ones((2, 3)), np.ones((0, 3)), "euclidean").shape == (2, 0)


def test_progress_can_stop_one_long_pair(device):
    def stop(_):
        raise KeyboardInterrupt

    a, b = walks([1_000_000] * 2)
    with pytest.raises(KeyboardInterrupt):
        distance(a, b, device=device, progress=stop)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[1, 2], [1]], {"metric": "euclidean"}, "from 1 to 2 points"),
        ([[1], [2]], {"metric": "cosine"}, "use one of 'dtw'"),
        ([[1], [2]], {"band": -1}, "band is -1"),
        ([[1], [2]], {"metric": "sbd", "band": 3}, "for DTW"),
        ([1, 2, 3], {}, "single series"),
        (np.ones((2, 2, 2, 2)), {}, "shape"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(kalta.InvalidArgument, match=message):
        pairwise(rows, **options)


@pytest.mark.parametrize("metric", ["euclidean", "squared_euclidean", "manhattan", "hamming"])
def test_against_scipy(metric):
    cdist = import_module("scipy.spatial.distance").cdist
    rows = np.array(walks([50] * 9)).round()
    name = {"squared_euclidean": "sqeuclidean", "manhattan": "cityblock"}.get(metric, metric)
    expected = cdist(rows, rows, name) * (50 if metric == "hamming" else 1)
    assert_close(pairwise(rows, metric), expected)


@pytest.mark.parametrize("band", [None, 4])
def test_against_tslearn(band):
    metrics = import_module("tslearn.metrics")
    rows = walks([30, 41, 30, 17])
    expected = [[metrics.dtw(a, b, sakoe_chiba_radius=band) for b in rows] for a in rows]
    assert_close(pairwise(rows, band=band), expected)
