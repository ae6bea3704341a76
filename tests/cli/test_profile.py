import io
import resource

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view


def naive_profile(a, b, window, normalize, exclusion):
    def windows(series):
        rows = sliding_window_view(series, window)
        if not normalize:
            return rows
        return (rows - rows.mean(1, keepdims=True)) / rows.std(1, keepdims=True)

    distances = np.linalg.norm(windows(a)[:, None] - windows(b)[None], axis=2)
    i, j = np.indices(distances.shape)
    distances[(abs(i - j) <= exclusion) | np.isnan(distances)] = np.inf
    nearest = distances.min(1)
    return nearest, np.where(np.isinf(nearest), -1, distances.argmin(1))


def assert_profile(text, expected):
    table = np.genfromtxt(io.StringIO(text), delimiter=",", names=True)
    np.testing.assert_allclose(table["distance"], expected[0], atol=1e-9)
    np.testing.assert_array_equal(table["index"], expected[1])


@pytest.fixture
def walk(tmp_path):
    values = np.random.default_rng(1).normal(size=300).cumsum()
    values[100] = np.nan
    np.savetxt(tmp_path / "walk.txt", values)
    return values


@pytest.mark.parametrize(
    ("flags", "normalize", "exclusion"),
    [([], True, 5), (["--no-normalize"], False, 5), (["--exclusion", 40], True, 40)],
)
def test_self_join(kalta, walk, flags, normalize, exclusion):
    text = kalta("profile", "walk.txt", "--window", 20, *flags)
    assert_profile(text, naive_profile(walk, walk, 20, normalize, exclusion))
    assert "\ninf,-1\n" in text


def test_joins_standard_input_with_another_file(kalta, walk):
    other = np.random.default_rng(2).normal(size=90)
    text = kalta("profile", "-", "walk.txt", "--window", 20, input="\n".join(map(str, other)))
    assert_profile(text, naive_profile(other, walk, 20, True, -1))


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4", "f2", "i1", ">i2", "i4", "u1", "u4", "?"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_reads_a_column_of_any_npy_array(kalta, tmp_path, dtype, order):
    numbers = np.random.default_rng(3).normal(size=(60, 3)) * 20
    array = np.array(
        numbers if dtype[-2:-1] in ("f", "i") else abs(numbers) // 9, dtype, order=order
    )
    np.save(tmp_path / "array.npy", array)
    np.savetxt(tmp_path / "column.txt", array[:, 1].astype(float))
    flags = ["--window", 8, "--no-normalize"]
    assert kalta("profile", "array.npy", "--column", 1, *flags) == kalta(
        "profile", "column.txt", *flags
    )


@pytest.mark.parametrize("name", ["counts.npy", "counts.txt"])
def test_large_integers_keep_their_last_digits(kalta, tmp_path, name):
    small = np.random.default_rng(4).integers(0, 500, size=100)
    np.save(tmp_path / "counts.npy", small + 2**62)
    np.savetxt(tmp_path / "counts.txt", small + 2**62, fmt="%d")
    expected = naive_profile(small, small, 8, True, 2)
    assert_profile(kalta("profile", name, "--window", 8), expected)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros(0), "empty"),
        (np.zeros((4, 4, 4)), "3 dimensions"),
        (np.zeros(9, complex), "type is 'c16'"),
        (np.zeros(9, [("a", "f8")]), "named fields"),
    ],
)
def test_refuses_an_array_that_is_no_series(kalta, tmp_path, array, cause):
    np.save(tmp_path / "array.npy", array)
    assert cause in kalta.refusal("profile", "array.npy", "--window", 3)


@pytest.mark.parametrize(("size", "cause"), [(9, "damaged"), (40, "damaged"), (200, "cut short")])
def test_refuses_a_truncated_array(kalta, tmp_path, walk, size, cause):
    path = tmp_path / "array.npy"
    np.save(path, walk)
    path.write_bytes(path.read_bytes()[:size])
    assert cause in kalta.refusal("profile", path, "--window", 3)


@pytest.mark.usefixtures("walk")
def test_the_output_appears_whole_or_not_at_all(kalta, tmp_path):
    arguments = ["profile", "walk.txt", "--window", 20]
    output = tmp_path / "out.csv"
    output.write_text("earlier")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    failed = kalta.run(
        *arguments, "--output", output, "--device", "cpu", preexec_fn=limit_file_size
    )
    assert (failed.returncode, output.read_text()) == (1, "earlier")
    assert "cannot write" in failed.stderr

    assert kalta(*arguments, "--output", output) == ""
    assert output.read_text() == kalta(*arguments)
    assert {path.name for path in tmp_path.iterdir()} == {"walk.txt", "out.csv"}
    assert "cannot write" in kalta.refusal(*arguments, "--output", "absent/out.csv")
    assert "also an input" in kalta.refusal(*arguments, "--output", "walk.txt")
