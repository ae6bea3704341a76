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


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr("kalta._cluster_join.AMPLE_BLOCK", 1)
    monkeypatch.setattr("kalta._cluster_join.square_side", lambda _: 2)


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


@pytest.mark.parametrize("b", [None, WALK[:9000]], ids=["self", "ab"])
def test_a_small_job_is_cut_for_the_threads_at_hand(client, monkeypatch, b):
    monkeypatch.undo()
    shares = []
    found = kalta.matrix_profile(WALK, 32, b, device="cpu", client=client, progress=shares.append)
    assert_same(found, kalta.matrix_profile(WALK, 32, b, device="cpu"))
    assert 2 <= len(shares) <= 8


def test_more_tasks_are_in_flight_once_the_cluster_has_grown(client, monkeypatch):
    from kalta._cluster import Cluster

    monkeypatch.setattr("kalta._cluster.SECONDS_BETWEEN_COUNTS", 0)
    drawn, in_flight = [], []
    monkeypatch.setattr(client, "nthreads", lambda: {"workers": 10 if in_flight else 1})

    def calls():
        for position in range(30):
            drawn.append(position)
            yield os.getpid

    Cluster(client, None, None).map(
        "pid", calls(), lambda *_: in_flight.append(len(drawn) - len(in_flight))
    )
    assert in_flight[:2] == [2, 20]
    assert len(in_flight) == 30


@pytest.mark.parametrize(
    "rows",
    [WALK.reshape(300, 200), [WALK[:n] for n in (5, 300, 20_000, 40)], WALK[:500], np.ones((0, 9))],
    ids=["array", "ragged", "one", "none"],
)
def test_features(client, rows):
    found = kalta.features.extract(rows, "efficient", device="cpu", client=client)
    expected = kalta.features.extract(rows, "efficient", device="cpu")
    assert found.names == expected.names
    np.testing.assert_array_equal(found.matrix, expected.matrix, strict=True)


@pytest.mark.parametrize("has_baseline", [False, True])
def test_a_scan_of_many_series(client, has_baseline):
    cycles = np.sin(np.arange(4000) / 8)[:, None]
    good, data = np.split(cycles + np.random.default_rng(3).normal(0, 0.1, (4000, 12)), 2)
    data[700:740, 5] += 3
    data[1200:1300, 2] = np.nan
    options = {"baseline": good if has_baseline else None, "device": "cpu"}
    shares = []
    found = kalta.scan(data, **options, client=client, progress=shares.append)
    expected = kalta.scan(data, **options)
    assert {each.channel for each in found.anomalies if each.significant} == {"2", "5"}
    assert found.to_frame().equals(expected.to_frame())
    assert (found.notes, repr(found.regime_changes)) == (
        expected.notes,
        repr(expected.regime_changes),
    )
    np.testing.assert_array_equal(found.scores, expected.scores)
    assert shares[-1] == 1
    with pytest.raises(kalta.DeviceUnavailable, match="cuda:99"):
        kalta.scan(data, device="cuda:99", client=client)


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
