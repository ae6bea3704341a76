"""A join on a real Dask cluster of two worker processes equals the one made here."""

import os
import signal

import numpy as np
import pytest

import kalta

WALK = np.random.default_rng(9).normal(size=60_000).cumsum()
# It has a whole block of gaps, and flat stretches that tie across blocks.
ROUGH = WALK[:26_000].copy()
ROUGH[6000:13_500] = np.nan
ROUGH[500:600] = ROUGH[20_000:20_100] = 3


@pytest.fixture(scope="module")
def client():
    from distributed import Client

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **options) as client:
        yield client


def assert_same(found, expected, has_ties=False):
    for name, value in vars(expected).items():
        if isinstance(value, np.ndarray) and "distance" in name:
            np.testing.assert_allclose(getattr(found, name), value, atol=1e-6, strict=True)
        elif isinstance(value, np.ndarray) and has_ties:
            np.testing.assert_array_equal(getattr(found, name) < 0, value < 0)
        else:
            np.testing.assert_array_equal(getattr(found, name), value, strict=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"normalize": False},
        {"k": 3, "left_right": True},
        {"left_right": True, "exclusion": 9000},
        {"b": WALK[40_000:], "k": 2},
        {"b": WALK[3:20_000], "exclusion": 50},
    ],
    ids=lambda options: "-".join(options),
)
def test_each_kind_of_join(client, options):
    found = kalta.matrix_profile(WALK[:20_000], 32, **options, device="cpu", client=client)
    assert_same(found, kalta.matrix_profile(WALK[:20_000], 32, **options, device="cpu"))


@pytest.mark.parametrize("series", [ROUGH, WALK[:100]], ids=["rough", "short"])
def test_awkward_series(client, series):
    found = kalta.matrix_profile(series, 32, device="cpu", client=client)
    assert_same(found, kalta.matrix_profile(series, 32, device="cpu"), has_ties=True)


def test_a_block_of_constants_is_skipped(client):
    options = {"a": np.nan_to_num(ROUGH), "window": 32, "skip_constant": True, "device": "cpu"}
    expected = kalta.matrix_profile(**options)
    assert (expected.index[6000:13_000] == -1).all()
    assert_same(kalta.matrix_profile(**options, client=client), expected, has_ties=True)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"window": 70_000}, ValueError, "has 60000 points"),
        ({"exclusion": 60_000}, ValueError, "has 60000 points"),
        ({"a": np.full(20_000, np.nan)}, ValueError, "matrix_profile"),
        ({"k": 0}, ValueError, "k is 0"),
        ({"time_budget": 1}, ValueError, "takes no time_budget"),
        ({"device": "cuda:99"}, kalta.DeviceUnavailable, "cuda:99"),
        ({"client": "localhost"}, TypeError, "use a dask.distributed.Client"),
    ],
)
def test_refusals(client, arguments, error, message):
    with pytest.raises(error, match=message):
        kalta.matrix_profile(**{"a": WALK, "window": 32, "client": client, **arguments})


@pytest.mark.parametrize("b", [None, WALK[40_000:]], ids=["self", "ab"])
@pytest.mark.parametrize("tally", [kalta.neighbor_counts, kalta.sum_profile, kalta.matrix_summary])
def test_tallies(client, tally, b):
    found = tally(ROUGH, 32, b, device="cpu", client=client)
    np.testing.assert_array_equal(found, tally(ROUGH, 32, b, device="cpu"))


@pytest.mark.parametrize("join", [kalta.matrix_profile, kalta.sum_profile])
def test_a_worker_killed_in_the_middle_costs_only_its_tiles(client, join):
    workers = client.run(os.getpid)
    shares = []

    def kill_one(share):
        shares.append(share)
        if len(shares) == 3:
            os.kill(min(workers.values()), signal.SIGKILL)

    found = join(WALK, 32, device="cpu", client=client, progress=kill_one)
    assert shares[2] < 0.5
    assert shares == sorted(set(shares))
    assert shares[-1] == 1
    assert_same(found, join(WALK, 32, device="cpu"))
    client.wait_for_workers(2)
    assert min(workers.values()) not in client.run(os.getpid).values()
