"""Whatever is passed, each function answers or raises ValueError or TypeError in its own words."""

import inspect

import numpy as np
import pytest

import kalta

CHANNELS = np.random.default_rng(11).normal(size=(3, 80))
WRONG = [
    None,
    "text",
    b"",
    -1,
    0,
    2.5,
    np.nan,
    2**62,
    -(2**63),
    10**400,
    1j,
    [],
    [[]],
    {},
    object(),
]
WRONG += [np.zeros((2, 2, 2)), np.full(80, np.nan), [2**62], [-1], ["text"]]
OPERATIONS = [
    name
    for name, function in vars(kalta).items()
    if inspect.isfunction(function) and not name.startswith(("set_", "_"))
]


def good_arguments(name, parameters):
    profile = kalta.matrix_profile(CHANNELS[0], 8, left_right=True)
    good = {"a": CHANNELS[0], "b": CHANNELS[1], "series": CHANNELS[0], "query": CHANNELS[1, :8]}
    good |= {"window": 8, "windows": [8, 9], "channels": CHANNELS, "profile": profile}
    good |= {"start": 3, "dimensions": 2, "backend": "cpu", "count": 2}
    if "channels" in parameters:
        good["profile"] = kalta.multichannel_profile(CHANNELS, 8)
    if name in ("matrix_profiles", "consensus_motif"):
        good["series"] = CHANNELS
    required = [key for key, each in parameters.items() if each.default is each.empty]
    return {key: good.get(key, CHANNELS[0]) for key in required}


@pytest.mark.parametrize("name", OPERATIONS)
def test_each_argument_in_turn(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = getattr(kalta, name)
    declared = inspect.signature(function).parameters
    parameters = {key: each for key, each in declared.items() if each.kind != each.VAR_KEYWORD}
    good = good_arguments(name, parameters)
    if "path" in good:
        np.save("series.npy", good["path"])
        good["path"] = "series.npy"
    function(**good)

    faults = []
    for parameter in parameters:
        for value in WRONG:
            try:
                function(**{**good, parameter: value})
            except Exception as error:
                is_clear = "incompatible function arguments" not in str(error)
                if not (isinstance(error, ValueError | TypeError) and is_clear):
                    faults.append(f"{parameter}={value!r:.20}: {error!r:.90}")
    assert not faults, "\n".join(faults)
