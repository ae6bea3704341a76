"""find_discords and find_motifs give what the whole profile does."""

import numpy as np
import pandas as pd
import pytest

import kalta

WALK = np.random.default_rng(21).normal(size=40_000).cumsum()
WALK[9000:9100] = np.nan
WALK[20_000:20_300] = WALK[20_000]
OPTIONS = [{}, {"normalize": False}, {"skip_constant": True, "exclusion": 200}]


@pytest.mark.parametrize(
    "options", [*OPTIONS, {"b": WALK[::-1][:15_000]}], ids=lambda each: "-".join(each)
)
def test_discords(options):
    expected = kalta.discords(kalta.matrix_profile(WALK, 64, **options), top=7)
    assert kalta.find_discords(WALK, 64, top=7, **options).to_frame().equals(expected.to_frame())


@pytest.mark.parametrize("options", OPTIONS, ids=lambda each: "-".join(each))
def test_motifs(options):
    expected = kalta.motifs(WALK, kalta.matrix_profile(WALK, 64, **options), top=4)
    assert kalta.find_motifs(WALK, 64, top=4, **options).to_frame().equals(expected.to_frame())


@pytest.mark.filterwarnings("ignore::kalta.DataWarning")
def test_times_with_a_hole_and_in_reverse(device):
    index = pd.date_range("2024-01-01", periods=3200, freq="min").delete(range(1000, 1200))
    series = pd.Series(WALK[:3000], index)[::-1]
    profile = kalta.matrix_profile(series, "1h")
    found = kalta.find_discords(series, "1h", device=device)
    assert found.to_frame().equals(kalta.discords(profile).to_frame())
    found = kalta.find_motifs(series, "1h", device=device)
    assert found.to_frame().equals(kalta.motifs(series, profile).to_frame())


@pytest.mark.parametrize(
    "options", [*OPTIONS, {"b": WALK[::-1][:5000]}], ids=lambda each: "-".join(each)
)
def test_discords_that_other_windows_bound(options):
    series = WALK[8000:21_000:3]
    windows = [64, 65, 63, 90, 300, 20, 21]
    found = kalta.find_discords(series, windows, top=3, **options)
    for window in windows:
        expected = kalta.discords(kalta.matrix_profile(series, window, **options), top=3)
        for name in ("start", "distance", "neighbor"):
            np.testing.assert_array_equal(
                getattr(found, name)[found.window == window], getattr(expected, name)
            )


def test_a_range_of_windows():
    shares = []
    found = kalta.find_motifs(WALK[:5000], range(20, 41, 10), progress=shares.append)
    for motifs, window in zip(found, (20, 30, 40), strict=True):
        assert motifs.to_frame().equals(kalta.find_motifs(WALK[:5000], window).to_frame())
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("find", [kalta.find_discords, kalta.find_motifs])
def test_an_exception_in_progress_stops_it(find):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        find(np.random.default_rng(1).normal(size=1_000_000), 256, progress=stop, device="cpu")
