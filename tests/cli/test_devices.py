import json
import os

import numpy as np
import pytest


def environment(**variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("OCL_ICD_")}
    return {**inherited, **{name: str(value) for name, value in variables.items()}}


@pytest.fixture
def with_test_driver(kalta):
    return environment(OCL_ICD_VENDORS=kalta.path.parent.parent / "lib" / "libkalta_test_driver.so")


def test_json_lists_the_cpu_first(kalta):
    cpu = json.loads(kalta("devices", "--json"))[0]
    assert (cpu["id"], cpu["has_fp64"], cpu["why_unavailable"]) == ("cpu", True, None)
    assert cpu["compute_units"] == len(os.sched_getaffinity(0))


def test_json_gives_partitions_and_reasons(kalta, with_test_driver):
    devices = {d["name"]: d for d in json.loads(kalta("devices", "--json", env=with_test_driver))}
    assert devices["Fissile"]["affinity_domains"] == ["numa", "l1_cache"]
    assert devices["Fissile"]["platform"] == "Legacy (OpenCL 1.1 test)"
    assert devices["Video GPU"]["partition_types"] == []
    assert "no float64" in devices["Float GPU"]["why_unavailable"]


def test_the_tree_shows_platforms_and_what_is_missing(kalta, with_test_driver):
    tree = kalta("devices", env=with_test_driver)
    assert "  Empty (OpenCL three)\n    no devices\n" in tree
    # This driver lists the GPU, but cannot run anything on it.
    assert "Video GPU\n      132 compute units, 1.0 GB, fp64, GPU\n      unavailable: " in tree
    assert "unavailable: Float GPU has no float64" in tree


def test_missing_opencl_is_explained(kalta, tmp_path):
    for variables, reason in [
        ({"KALTA_OPENCL_LIBRARY": tmp_path / "absent.so"}, "the OpenCL library did not load"),
        ({"OCL_ICD_VENDORS": tmp_path}, "no OpenCL platform is installed"),
    ]:
        assert f"OpenCL\n  unavailable: {reason}" in kalta("devices", env=environment(**variables))
        result = kalta.run("devices", "--json", env=environment(**variables))
        assert "opencl" not in {device["backend"] for device in json.loads(result.stdout)}
        assert reason in result.stderr


def test_auto_falls_back_to_the_cpu_when_its_gpu_fails(kalta, with_test_driver):
    np.save(kalta.folder / "a.npy", np.random.default_rng(1).normal(size=400_000))
    job = ("profile", "a.npy", "--window", 16, "--threads", 1)
    result = kalta.run(*job, env={**with_test_driver, "CUDA_VISIBLE_DEVICES": ""})
    assert result.returncode == 0, result.stderr
    assert "failed, so the CPU does the work" in result.stderr
    assert len(result.stdout.splitlines()) == 1 + 400_000 - 15
    named = result.stderr.split(" failed")[0].split()[-1]
    assert kalta.run(*job, "--device", named, env=with_test_driver).returncode != 0
