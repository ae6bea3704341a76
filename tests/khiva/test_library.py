import ctypes
import subprocess

from khiva_abi import ARGUMENT, BACKEND, LIBRARY, SIGNATURES


def test_the_exports_are_the_header(khiva):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j", LIBRARY], text=True)
    assert {name for name in listing.split() if name[0] != "_" or name[1] == "Z"} == set(SIGNATURES)
    assert len(SIGNATURES) == 153


def test_version_and_description(khiva):
    assert khiva.text("version", 20) == "0.5.0"
    info = khiva.text("backend_info", 1000)
    assert info.startswith("ArrayFire is not used: Kalta ")
    assert "CPU back end" in info


def test_each_advertised_back_end_and_device_can_be_chosen(khiva):
    assert (khiva.get_backend(), khiva.get_device_count(), khiva.get_device_id()) == (1, 1, 0)
    for backend, name in [(2, "CUDA"), (4, "OpenCL"), (1, "CPU")]:
        if not khiva.get_backends() & backend:
            before = khiva.get_backend()
            assert khiva.refusal("set_backend", backend) == BACKEND
            assert khiva.get_backend() == before
            continue
        khiva.set_backend(backend)
        for device in range(khiva.get_device_count()):
            khiva.set_device(device)
            assert (khiva.get_backend(), khiva.get_device_id()) == (backend, device)
            assert f"{name} back end" in khiva.text("backend_info", 1000)
        assert khiva.refusal("set_device", khiva.get_device_count()) == ARGUMENT


def test_the_default_names_a_real_back_end(khiva):
    khiva.set_backend(0)
    assert khiva.get_backend() in (1, 2, 4)
    assert khiva.get_backend() & khiva.get_backends()
    assert khiva.refusal("set_backend", 3) == ARGUMENT


def test_the_memory_setting_is_the_budget(khiva):
    budget = khiva.library["_ZN5kalta16memory_budget_gbEv"]
    budget.restype = ctypes.c_double
    before = budget()
    khiva.set_device_memory_in_gb(1.5)
    assert budget() == 1.5
    khiva.set_device_memory_in_gb(before)
    assert khiva.refusal("set_device_memory_in_gb", -1) == ARGUMENT
