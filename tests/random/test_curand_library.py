"""libkalta_curand as an FFI binding meets it, beside NVIDIA's library where that is present."""

import ctypes
import functools
import hashlib
import os
import random
import re
import subprocess
import sys
from ctypes import byref, c_double, c_float, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KALTA_BUILD_DIR", ROOT / "build" / "release"))
OURS = BUILD / "lib" / "libkalta_curand.so"
REAL = re.search(r"KALTA_REAL_CURAND:INTERNAL=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
needs_curand = pytest.mark.skipif(not REAL, reason="libcurand is absent")

# Each function's output type, its further arguments, and how far the libraries may differ.
GENERATE = {
    "": ("u4", [], 0),
    "LongLong": ("u8", [], 0),
    "Uniform": ("f4", [], 0),
    "UniformDouble": ("f8", [], 0),
    "Normal": ("f4", [c_float(1), c_float(-1)], 4e-6),
    "NormalDouble": ("f8", [c_double(1), c_double(0.5)], 1e-13),
    "LogNormal": ("f4", [c_float(-1), c_float(0.25)], 4e-6),
    "LogNormalDouble": ("f8", [c_double(0), c_double(0.25)], 1e-13),
    "Poisson": ("u4", [c_double(6.5)], 0),
}


@functools.cache
def pinned_memory():
    """The CUDA driver, and host memory that a GPU can write to."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        pytest.skip("there is no CUDA driver")
    if driver.cuInit(0) != 0:
        pytest.skip("there is no CUDA device")
    context, memory, size = c_void_p(), c_void_p(), 1 << 16
    assert driver.cuDevicePrimaryCtxRetain(byref(context), 0) == 0
    assert driver.cuCtxSetCurrent(context) == 0
    assert driver.cuMemAllocHost_v2(byref(memory), c_size_t(size)) == 0
    return driver, (ctypes.c_char * size).from_address(memory.value)


class Generator:
    def __init__(self, path, kind, on_device=False):
        self.driver, self.memory = pinned_memory() if on_device else (None, bytearray(1 << 16))
        self.library = ctypes.CDLL(str(path))
        self.handle = c_void_p()
        create = "curandCreateGenerator" if on_device else "curandCreateGeneratorHost"
        assert getattr(self.library, create)(byref(self.handle), kind) == 0

    def call(self, name, *arguments):
        return getattr(self.library, "curand" + name)(self.handle, *arguments)

    def generate(self, name, count, *arguments):
        values = np.frombuffer(self.memory, GENERATE[name][0])[:count]
        values[:] = 0
        status = self.call("Generate" + name, values.ctypes, c_size_t(count), *arguments)
        assert self.driver is None or self.driver.cuCtxSynchronize() == 0
        return status, values.copy()


def random_setting(choose, on_device):
    # A device takes DYNAMIC, whose stream is Kalta's own.
    orderings = [100, 101, 102, 103, 201, 7] + ([] if on_device else [104])
    return choose.choice(
        [
            ("SetPseudoRandomGeneratorSeed", c_uint64(choose.choice([0, 1, 2**63 + 5]))),
            ("SetGeneratorOffset", c_uint64(choose.choice([0, 3, 70001, 2**32 - 9, 2**50 + 2]))),
            ("SetGeneratorOrdering", choose.choice(orderings)),
            ("SetQuasiRandomGeneratorDimensions", choose.choice([0, 1, 2, 3, 20001])),
            ("SetStream", None),
            ("GenerateSeeds",),
        ]
    )


@needs_curand
@pytest.mark.parametrize("place", ["host", "device"])
@pytest.mark.parametrize("kind", [100, 121, 141, 142, 161, 200, 202, 203, 204])
def test_any_sequence_of_calls_matches_nvidia(kind, place, monkeypatch):
    on_device = place == "device"
    if kind == 142 and not on_device:
        pytest.skip("NVIDIA's host generator takes seconds for each seeding of MT19937")
    monkeypatch.setenv("KALTA_CURAND_LIBRARY", REAL)
    choose = random.Random(kind)
    ours, real = Generator(OURS, kind, on_device), Generator(REAL, kind, on_device)
    history = []
    for step in range(150):
        # On a device, NVIDIA's MTGP32 does not start afresh when it is seeded again.
        if step == 0 or (choose.random() < 0.3 and not (kind == 141 and on_device)):
            setting = random_setting(choose, on_device)
            # NVIDIA takes a second for each seeding of MRG32K3A in its other orderings.
            is_slow = kind == 121 and not on_device
            if is_slow and (step == 0 or setting[0] == "SetGeneratorOrdering"):
                setting = ("SetGeneratorOrdering", 103)
            history.append(setting)
            assert ours.call(*setting) == real.call(*setting), history
            continue
        name = choose.choice(list(GENERATE))
        _, arguments, tolerance = GENERATE[name]
        if name == "Poisson" and choose.random() < 0.3:
            arguments = [c_double(choose.choice([0, -1, 400001]))]
        count = choose.choice([0, 1, 2, 3, 6, 30, 5001, 6006])
        history.append((name, count))
        status, values = ours.generate(name, count, *arguments)
        real_status, real_values = real.generate(name, count, *arguments)
        assert status == real_status, history
        # NVIDIA's doubles from MTGP32 are floats, which its device computes less exactly.
        if (kind, name, place) == (141, "NormalDouble", "device"):
            tolerance = 4e-6
        if tolerance:
            assert np.allclose(values, real_values, rtol=0, atol=tolerance), history
        else:
            assert np.array_equal(values, real_values), history
    assert ours.call("DestroyGenerator") == real.call("DestroyGenerator") == 0


@needs_curand
@pytest.mark.parametrize("place", ["host", "device"])
@pytest.mark.parametrize("count", [1, 3, 4, 6])
def test_philox_resumes_as_nvidias_does_near_its_start(count, place):
    def words(path):
        generator = Generator(path, 161, place == "device")
        generator.generate("", count)
        generator.call("SetPseudoRandomGeneratorSeed", c_uint64(1))
        return generator.generate("", 9)[1].tolist()

    assert words(OURS) == words(REAL)


def exports(path):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
    return {line.split()[2] for line in listing.splitlines() if line.split()[1] == "T"}


def test_exports_the_host_api_and_nothing_else():
    assert len(exports(OURS)) == 27
    assert not REAL or exports(OURS) == {n for n in exports(REAL) if n.startswith("curand")}


@pytest.mark.parametrize(
    ("width", "vector_set", "sha256"),
    [
        (32, 101, "6f3e7c46da9f98d9bbeec0577360fdd155518ce96cb3873b9b6091dae7756538"),
        (64, 103, "426cd71aa88cd5bd391c0d69c30b7b415fe7c1c3f9224ba8eb1dfa6a7bd0de11"),
    ],
)
def test_direction_vectors_are_those_of_curand(width, vector_set, sha256):
    getter = getattr(ctypes.CDLL(str(OURS)), f"curandGetDirectionVectors{width}")
    table = c_void_p()
    assert getter(byref(table), vector_set) == 0
    assert hashlib.sha256(ctypes.string_at(table, 20000 * width**2 // 8)).hexdigest() == sha256
    assert getter(byref(table), 204 - vector_set) == 104


def test_mt19937_has_no_offset_and_restarts_at_a_new_seed():
    generator = Generator(OURS, 142)
    assert generator.call("SetGeneratorOffset", c_uint64(0)) == 103
    assert generator.call("SetGeneratorOrdering", 100) == 104
    assert generator.generate("Normal", 3, c_float(0), c_float(1))[0] == 0
    assert generator.call("SetPseudoRandomGeneratorSeed", c_uint64(1234)) == 0
    assert generator.generate("", 2)[1].tolist() == [0x31076B2F, 0x116E000A]


def test_bad_handles_and_pointers_give_a_status():
    library = ctypes.CDLL(str(OURS))
    assert library.curandCreateGeneratorHost(byref(c_void_p()), 7) == 103
    assert library.curandCreateGeneratorHost(None, 100) == 104
    assert library.curandDestroyGenerator(None) == 101
    assert library.curandDestroyDistribution(None) == 101
    assert library.curandGetProperty(9, byref(ctypes.c_int())) == 104
    assert Generator(OURS, 100).call("Generate", None, c_size_t(1)) == 104
    assert Generator(OURS, 0).generate("", 1)[0] == 999


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"KALTA_CURAND_LIBRARY": "/absent/libcurand.so"}, 203),
        ({"KALTA_CURAND_LIBRARY": str(OURS)}, 203),
        ({"KALTA_CURAND_LIBRARY": "/absent/libcurand.so", "KALTA_CURAND_SCRAMBLE": "kalta"}, 0),
    ],
)
def test_the_scramble_is_never_swapped_silently(settings, status):
    program = (
        "import ctypes, sys; library = ctypes.CDLL(sys.argv[1]); out = ctypes.c_void_p();"
        "print(library.curandCreateGeneratorHost(ctypes.byref(out), 202),"
        " library.curandGetScrambleConstants64(ctypes.byref(out)))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", program, OURS], env=os.environ | settings, text=True, timeout=60
    )
    assert output.split() == [str(status)] * 2
