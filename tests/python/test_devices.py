import os
import pickle

import numpy as np
import pytest

import kalta

SERIES = np.random.default_rng(7).normal(size=200)


def test_a_device_describes_itself(device):
    opened = kalta.Device(device)
    listed = {each.id: each for each in kalta.list_devices(opened.backend)}
    assert listed[device].name == opened.name
    assert kalta.Device(listed[device]) == opened == pickle.loads(pickle.dumps(opened))
    assert opened.backend in kalta.available_backends()
    assert opened.name in kalta.describe(opened)


def test_a_missing_back_end_has_a_reason():
    for backend in {"cuda", "opencl"}.difference(kalta.available_backends()):
        assert kalta.why_unavailable(backend)
        with pytest.raises(kalta.DeviceUnavailable):
            kalta.set_backend(backend)
    with pytest.raises(ValueError, match="use one of 'auto'"):
        kalta.device_count("metal")


def test_the_current_device_and_the_budget():
    device, budget = kalta.current_device(), kalta.memory_budget_gb()
    try:
        kalta.set_device("cpu/1")
        kalta.set_memory_budget_gb(1.5)
        assert kalta.matrix_profile(SERIES, 8).device == "cpu/1"
        assert (kalta.current_backend(), kalta.memory_budget_gb()) == ("cpu", 1.5)
    finally:
        kalta.set_device(device)
        kalta.set_memory_budget_gb(budget)


def test_parts_of_the_cpu():
    cpu = kalta.Device("cpu")
    parts = cpu.partition()
    assert len(set(parts)) == cpu.compute_units
    assert cpu.partition(kalta.ByNames([0])) == cpu.partition(kalta.ByCounts([1])) == parts[:1]
    assert kalta.matrix_profile(SERIES, 8, device=parts[-1]).device == parts[-1].id
    with pytest.raises(ValueError, match="partition"):
        cpu.partition(kalta.Equally(10**6))
    with pytest.raises(TypeError, match="use Equally"):
        cpu.partition(2)


def test_opencl_platforms_and_sub_devices():
    if not os.environ.get("CI") and (reason := kalta.why_unavailable("opencl")):
        pytest.skip(reason)
    root = kalta.opencl.compute_device("opencl:0")
    assert root.platform() in kalta.opencl.platforms()
    assert root in root.platform().devices()
    assert (root.parent(), root.partition_style()) == (None, None)
    if "equally" not in root.partition_types:
        pytest.skip("opencl:0 has no sub-devices")
    part = root.partition(kalta.Equally(1))[0]
    assert (part.parent(), part.partition_style()) == (root, kalta.Equally(1))
    profile = kalta.matrix_profile(SERIES, 8, device=part.to_device())
    assert profile.device.startswith("opencl:0/1")
    np.testing.assert_array_equal(profile.index, kalta.matrix_profile(SERIES, 8).index)


def test_a_driver_error_survives_a_pickle():
    error = pickle.loads(pickle.dumps(kalta.DeviceError("failed", -5, "CL_OUT_OF_RESOURCES")))
    assert (str(error), error.code, error.code_name) == ("failed", -5, "CL_OUT_OF_RESOURCES")
