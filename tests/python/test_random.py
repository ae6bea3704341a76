"""kalta.random. The streams themselves are tested in tests/random."""

import gc
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kalta
from kalta.random import DeviceArray, Generator, StatusError


def test_bits_are_those_of_curand():
    words = Generator("philox", seed=1234, device="cpu/1").bits(1000001)
    assert words.dtype == np.uint32
    assert words[[0, 1, -1]].tolist() == [0x2090B348, 0xDA7CF0AB, 0x1A0AAE71]


def test_distributions_follow_from_the_bits():
    def start():
        return Generator("philox", 5, offset=8)

    uniform = start().uniform(1000, dtype="float32")
    assert np.array_equal(uniform, start().bits(1000).astype("f4") * 2.0**-32 + 2.0**-33)
    u = start().uniform(1000)
    normal = np.sqrt(-2 * np.log(u[::2])) * np.sin(2 * np.pi * u[1::2])
    assert np.allclose(start().normal(999, 3, 2)[::2], 3 + 2 * normal, rtol=0, atol=1e-13)
    assert np.allclose(start().lognormal(999, 1, 0.5)[::2], np.exp(1 + normal / 2), rtol=1e-13)
    assert start().poisson(100000, 7.5).mean() == pytest.approx(7.5, rel=0.01)
    assert start().normal((2, 0, 3), dtype=np.float32).shape == (2, 0, 3)


def test_every_device_and_kind_of_memory_gets_the_same_bytes(device):
    expected = Generator("philox", 1, device="cpu/1").normal((3, 5, 101), dtype="float32")
    generator = Generator("philox", 1, device=device)
    assert np.array_equal(generator.normal((5, 101), dtype="float32"), expected[0])
    host = np.zeros((5, 101), np.float32)
    assert generator.normal(out=host) is host
    assert np.array_equal(host, expected[1])
    array = generator.normal(out=DeviceArray((5, 101), "float32", device))
    assert (array.shape, array.dtype, array.device) == ((5, 101), np.float32, device)
    assert np.array_equal(array, expected[2])
    assert array.__dlpack_device__() == ({"cpu": 1, "cuda:0": 2, "opencl:0": 4}[device], 0)


def test_dlpack_shares_the_memory_and_keeps_it_alive():
    array = DeviceArray((2, 300000), device="cpu")
    view = np.from_dlpack(array)
    Generator(device="cpu").uniform(out=array)
    del array
    gc.collect()
    assert np.array_equal(view, Generator().uniform((2, 300000)))


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_cuda_libraries_give_and_take_memory(name):
    library = pytest.importorskip(name)
    try:
        generator = Generator("philox", device="cuda:0")
    except kalta.DeviceUnavailable as error:
        pytest.skip(str(error))
    expected = Generator("philox", device="cpu").normal(2001, dtype="float32")
    shared = library.from_dlpack(generator.normal(out=DeviceArray(1001, "float32", "cuda:0")))
    assert shared.tolist() == expected[:1001].tolist()
    own = library.zeros_like(shared)
    generator.normal(dtype="float32", out=own[1:])
    assert own.tolist() == [0, *expected[1001:].tolist()]


def test_setters_restart_the_stream():
    generator = Generator()
    generator.bits(7)
    generator.set_seed(2**64 - 1)
    generator.set_offset(9)
    generator.set_ordering("SEEDED")
    settings = {"seed": 2**64 - 1, "offset": 9, "ordering": "seeded"}
    assert {name: getattr(generator, name) for name in settings} == settings
    assert np.array_equal(generator.bits(50), Generator("xorwow", **settings).bits(50))


def test_sobol_points_and_tables():
    generator = Generator("quasi_default")
    generator.set_dimensions(2)
    assert generator.algorithm == "sobol32"
    with pytest.raises(ValueError, match=r"use \(2, points\)"):
        generator.uniform((4, 2))
    assert np.allclose(generator.uniform((2, 4)), [[0, 0.5, 0.75, 0.25], [0, 0.5, 0.25, 0.75]])
    assert kalta.random.direction_vectors()[1, :3].tolist() == [2**31, 3 * 2**30, 5 * 2**29]

    first, second = Generator("scrambled_sobol64", 3, dimensions=20000).bits((20000, 2)).T
    assert np.array_equal(first, kalta.random.scramble_constants(64, seed=3))
    assert np.array_equal(first ^ second, kalta.random.direction_vectors(64, "kalta", 3)[:, 0])


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda g: g.poisson(3, 0), StatusError, "lambda is 0"),
        (lambda g: g.normal(3, stddev=-1), StatusError, "stddev is -1"),
        (lambda g: g.uniform(10**15), StatusError, "ALLOCATION_FAILED"),
        (lambda g: DeviceArray(10**15), StatusError, "ALLOCATION_FAILED"),
        (lambda g: g.uniform((2**40, 2**40)), ValueError, "the number of values"),
        (lambda g: g.uniform(-1), ValueError, "count is -1"),
        (lambda g: g.uniform(2.5), TypeError, "count is 2.5"),
        (lambda g: g.uniform(), TypeError, "give a count"),
        (lambda g: g.uniform(3, dtype="int32"), ValueError, "use one of 'float32'"),
        (lambda g: g.uniform(out=[0.0]), TypeError, "out is a list"),
        (lambda g: g.uniform(out=np.zeros(3, "f2")), StatusError, "none of float32"),
        (lambda g: g.uniform(out=np.zeros(3, ">f8")), ValueError, "in place"),
        (lambda g: g.uniform(out=np.zeros(6)[::2]), ValueError, "C-contiguous"),
        (lambda g: g.uniform(out=np.frombuffer(bytes(8))), ValueError, "writable"),
        (lambda g: g.uniform(4, out=np.zeros(3)), ValueError, "give only one"),
        (lambda g: g.uniform(dtype="f4", out=np.zeros(3)), ValueError, "array of float32"),
        (lambda g: g.set_ordering("seeded"), StatusError, "no ordering 'seeded'"),
        (lambda g: g.set_dimensions(2), StatusError, "no dimensions"),
        (lambda g: g.set_seed(-1), ValueError, "seed is -1"),
        (lambda g: Generator("pcg"), StatusError, "use one of xorwow"),
        (lambda g: Generator(1), TypeError, "use a name"),
        (lambda g: pickle.dumps(g), TypeError, "pass its seed"),
    ],
)
def test_a_refusal_leaves_the_stream(attempt, error, message):
    generator = Generator("philox")
    generator.bits(3)
    with pytest.raises(error, match=message):
        attempt(generator)
    assert np.array_equal(generator.bits(5), Generator("philox").bits(8)[3:])


def test_a_status_survives_pickling():
    with pytest.raises(kalta.InvalidArgument) as caught:
        Generator("sobol32", dimensions=20001)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.status_name) == (104, "CURAND_STATUS_OUT_OF_RANGE")


def test_threads_take_turns():
    generator = Generator()
    with ThreadPoolExecutor(4) as pool:
        parts = [part.tobytes() for part in pool.map(generator.bits, [200001] * 8)]
    assert sorted(parts) == sorted(part.tobytes() for part in Generator().bits((8, 200001)))


def test_an_interrupted_generator_restarts_at_a_setter():
    generator = Generator("mt19937", device="cpu/1")

    def draw_until_interrupted():
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        while True:
            generator.bits(10000)

    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            draw_until_interrupted()
    finally:
        signal.signal(signal.SIGALRM, previous)
    generator.set_seed(1234)
    assert generator.bits(2).tolist() == [0x31076B2F, 0x116E000A]


@pytest.mark.parametrize("method", ["shuffle", "block_shuffle", "iaaft", "iaaft_differences"])
def test_surrogates_keep_what_their_method_says(method):
    series = np.convolve(Generator().normal(1019), np.ones(20), "valid")
    rows = kalta.surrogates(series, 3, method, seed=4, block_length=100)
    assert rows.shape == (3, 1000)
    assert np.array_equal(rows[0], kalta.surrogate(series, method, seed=4, block_length=100))
    kept = np.diff if method == "iaaft_differences" else np.asarray
    assert np.allclose(np.sort(kept(rows)), np.sort(kept(series)))
    assert np.array_equal(np.sort(rows[0]), np.sort(series)) == (method != "iaaft_differences")
    is_smooth = np.corrcoef(rows[1, 1:], rows[1, :-1])[0, 1] > 0.8
    assert is_smooth == (method != "shuffle")
    has_first_block = series[:100].tobytes() in rows[2].tobytes()
    assert has_first_block == (method == "block_shuffle")


def test_surrogates_refuse_bad_arguments():
    assert kalta.surrogates([1, 2], 0).shape == (0, 2)
    with pytest.raises(ValueError, match="use one of 'shuffle'"):
        kalta.surrogate([1, 2], "fourier")
    with pytest.raises(ValueError, match="no finite value"):
        kalta.surrogate([np.nan])
