import io
import os

import numpy as np
import pytest


def draw(kalta, arguments):
    kalta("random", *arguments.split(), "--output", "out.npy")
    return np.load(kalta.folder / "out.npy")


def test_bits_are_those_of_curand(kalta):
    words = draw(kalta, "--generator PHILOX --count 1000001 --seed 1234 --distribution bits")
    assert words.dtype == np.uint32
    assert words[[0, 1, -1]].tolist() == [0x2090B348, 0xDA7CF0AB, 0x1A0AAE71]


def test_a_count_of_several_batches_is_one_stream(kalta):
    words = draw(kalta, "-n 4200001 --distribution bits --ordering seeded")
    rest = draw(kalta, "-n 1001 --offset 4199000 --distribution bits --ordering seeded")
    assert np.array_equal(words[4199000:], rest)


@pytest.mark.parametrize(
    ("arguments", "dtype", "mean"),
    [
        ("", "float64", 0.5),
        ("--distribution normal --dtype float32 --mean -3 --stddev 2", "float32", -3),
        ("--distribution lognormal --stddev 0.5 -g mtgp32", "float64", np.exp(0.125)),
        ("--distribution poisson --lambda 12 -g mrg32k3a", "uint32", 12),
        ("--distribution bits -g scrambled_sobol64 --seed 4", "uint64", 2.0**63),
    ],
)
def test_distributions(kalta, arguments, dtype, mean):
    values = draw(kalta, f"--count 100001 {arguments}")
    assert (values.dtype, values.shape) == (dtype, (100001,))
    assert values.mean() == pytest.approx(mean, rel=0.01)


def test_sobol_is_written_dimension_by_dimension(kalta):
    points = draw(kalta, "-g sobol32 -n 8 --dimensions 2").reshape(2, 4)
    assert np.allclose(points, [[0, 0.5, 0.75, 0.25], [0, 0.5, 0.25, 0.75]])


def test_standard_output_and_an_empty_count(kalta):
    result = kalta.run("random", "-n", 0, "-o", "-", text=False)
    assert np.load(io.BytesIO(result.stdout)).shape == (0,)


@pytest.mark.parametrize("arguments", ["--ordering dynamic", "-g scrambled_sobol32"])
def test_a_stream_that_is_not_curands_says_so(kalta, arguments):
    result = kalta.run("random", "-n", 1, "-o", "out.npy", *arguments.split())
    assert result.returncode == 0
    assert "Kalta's own" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-n 5 -g pcg", "use one of xorwow"),
        ("-n -1", "the count is -1"),
        ("-n 1000000000000000", "CURAND_STATUS_ALLOCATION_FAILED"),
        ("-n 1000000000000000 -g sobol32 --dimensions 2", "CURAND_STATUS_ALLOCATION_FAILED"),
        ("-n 5 -g sobol32 --dimensions 2", "a multiple of 2"),
        ("-n 5 -g sobol32 --dimensions 20001", "use 1 to 20000"),
        ("-n 5 -g mt19937 --offset 1", "mt19937 has no offset"),
        ("-n 5 -g philox --ordering seeded", "philox has no ordering 'seeded'"),
        ("-n 5 --distribution poisson --lambda 0", "lambda is 0"),
        ("-n 5 --lambda 3", "--lambda needs --distribution poisson"),
        ("-n 5 -g scrambled_sobol32 --scramble curand", "set KALTA_CURAND_LIBRARY"),
    ],
)
def test_a_refusal_leaves_no_file(kalta, arguments, message):
    environment = os.environ | {"KALTA_CURAND_LIBRARY": "/absent/libcurand.so"}
    assert message in kalta.refusal("random", *arguments.split(), "-o", "out.npy", env=environment)
    assert not list(kalta.folder.iterdir())
