"""Several channels: relations, incidents and peers."""

import numpy as np
import pytest
from readings import PERIOD, cycles, rows_of, significant, times, with_odd_shape

import kalta


def scan(data, baseline=None, **options):
    return kalta.scan(data, baseline=baseline, **{"motifs": 0, "top": 20, **options})


def wandering(random, size=3000):
    return np.convolve(random.normal(size=size + 199), 0.95 ** np.arange(200), "valid")


def plant(seed):
    """The flow follows the speed, and the total is the sum of two independent loads."""
    random = np.random.default_rng(seed)
    speed, left, right = (50 + wandering(random) for _ in range(3))
    return {
        "speed": speed,
        "flow": 2 * speed + random.normal(0, 0.3, 3000),
        "left": left,
        "right": right,
        "total": left + right + random.normal(0, 0.2, 3000),
    }


@pytest.mark.parametrize("baseline", [None, plant(2)], ids=["alone", "baseline"])
@pytest.mark.parametrize(
    ("broken", "related"), [("flow", {"speed", "flow"}), ("total", {"left", "right", "total"})]
)
def test_a_broken_relation_is_one_incident(baseline, broken, related):
    data = plant(1)
    assert scan(data, baseline).verdict == "normal"
    # It fades over to another normal course and back, so nothing is odd in the channel itself.
    blend = np.clip(np.minimum(np.arange(3000) - 1500, 1800 - np.arange(3000)) / 10, 0, 1)
    data[broken] = data[broken] * (1 - blend) + plant(3)[broken] * blend
    assert scan(data[broken]).verdict == "normal"

    (anomaly,) = significant(scan(data, baseline))
    assert anomaly.kind == "relation"
    assert rows_of(anomaly) == pytest.approx((1500, 1800), abs=25)
    assert {broken} <= {each.channel for each in anomaly.contributors} <= related
    assert sum(each.share for each in anomaly.contributors) == pytest.approx(1)


def test_a_fault_of_one_channel_is_not_blamed_on_those_that_follow_it():
    data = plant(1)
    data["speed"][1000:1003] += 60
    (anomaly,) = significant(scan(data))
    assert (rows_of(anomaly), anomaly.kind) == ((1000, 1003), "spike")
    assert [each.channel for each in anomaly.contributors] == ["speed"]


def test_an_incident_names_each_channel_with_what_was_expected():
    data = {name: 10**i * cycles(seed=i) for i, name in enumerate("abcd")}
    data["b"][960:1056] += 30
    data["d"][961:1056] -= 2000
    (anomaly,) = significant(scan(data))
    assert rows_of(anomaly) == (960, 1056)
    assert anomaly.channel == anomaly.contributors[0].channel
    found = {each.channel: (each.expected, each.observed) for each in anomaly.contributors}
    assert found == {
        "b": pytest.approx((200, 230), rel=0.01),
        "d": pytest.approx((20_000, 18_000), rel=0.01),
    }


@pytest.mark.parametrize("has_baseline", [False, True])
def test_a_blip_in_one_channel_does_not_remove_a_long_shift_in_another(has_baseline):
    data = {"flow": cycles(4000, 3), "pressure": cycles(4000, 4)}
    good = {"flow": cycles(4000, 1), "pressure": cycles(4000, 2)} if has_baseline else None
    data["pressure"][1500:] += 1
    data["flow"][2000:2003] += 10
    found = {each.channel: rows_of(each) for each in significant(scan(data, good))}
    assert found == {"flow": (2000, 2003), "pressure": (1500, 4000)}


def test_finds_an_anomaly_in_one_channel_of_nine():
    channels = {f"c{i}": 10**i * np.roll(cycles(seed=i), 5 * i) for i in range(9)}
    with_odd_shape(channels["c2"], 970)
    result = scan({**channels, "dead": np.ones(2400)})
    assert result.channels == list(channels)
    (anomaly,) = significant(result)
    assert anomaly.channel == "c2"
    assert rows_of(anomaly) == pytest.approx((970, 970 + PERIOD), abs=6)
    assert "'dead' is constant" in result.summary


def fleet(count=120, size=600):
    """Servers that share a load which no one of them could predict."""
    random = np.random.default_rng(4)
    load = 50 + 10 * np.sin(np.arange(size) * 2 * np.pi / PERIOD) + wandering(random, size)
    return {
        f"web{i}": load * random.uniform(0.9, 1.1) + random.normal(0, 0.7, size)
        for i in range(count)
    }


def test_a_healthy_fleet_is_normal():
    assert scan(fleet()).verdict == "normal"


@pytest.mark.parametrize("fault", ["lags", "creeps", "high", "noisy", "left behind"])
def test_finds_the_series_that_departs_from_its_peers(fault):
    data = fleet()
    own = data["web77"]
    data["web77"] = {
        "lags": np.roll(own, PERIOD // 4),
        "creeps": own + np.clip(np.arange(600) - 300, 0, None) / 15,
        "high": own + 60,
        "noisy": own + np.random.default_rng(1).normal(0, 4, 600),
        "left behind": np.r_[own[:384], own[288:384], own[480:]],
    }[fault]
    result = scan(data)
    assert {each.channel for each in significant(result)} == {"web77"}
    assert result.anomalies[0].kind in ("peers", "relation")
    assert [each.channel for each in result.ranking if each.significant] == ["web77"]
    assert result.ranking[0].channel == "web77"
    assert sorted(each.channel for each in result.ranking) == sorted(data)


def test_what_befalls_a_whole_fleet_is_one_incident():
    data = fleet()
    for values in data.values():
        values[300:310] -= 45
    (anomaly,) = significant(scan(data))
    assert rows_of(anomaly) == (300, 310)
    assert len(anomaly.contributors) == len(data)


def test_a_column_of_another_quantity_has_no_peers():
    assert scan({**fleet(24), "pressure": 1e5 + 100 * cycles(600)}).verdict == "normal"


def test_an_id_that_stops_reporting_is_listed(tmp_path):
    lines = [
        f"{time},{name},{value:.3f}"
        for seed, name in enumerate(["north", "south", "west"])
        for time, value in zip(
            times(1500 if name == "south" else 2400), cycles(seed=seed), strict=False
        )
    ]
    (tmp_path / "long.csv").write_text("\n".join(["time,sensor,value", *sorted(lines)]))
    (anomaly,) = significant(scan(tmp_path / "long.csv"))
    assert (anomaly.kind, anomaly.channel) == ("missing", "south")
    assert anomaly.time == np.datetime64(times(1500)[-1])
