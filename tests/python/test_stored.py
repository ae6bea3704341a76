"""What the first release stored still opens, whole."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import kalta

STORED = Path(__file__).parents[1] / "stored" / "2a1b3ae"
SERIES = np.load(STORED / "series.npy")


def stored(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("profile", lambda: kalta.matrix_profile(SERIES, 16)),
        ("discords", lambda: kalta.discords(kalta.matrix_profile(SERIES, 16))),
        ("motifs", lambda: kalta.motifs(SERIES, kalta.matrix_profile(SERIES, 16))),
        ("search", lambda: kalta.search(SERIES[:16], SERIES)),
        ("multichannel", lambda: kalta.multichannel_profile([SERIES, SERIES[::-1]], 16)),
        ("features", lambda: kalta.features.extract(SERIES.reshape(4, 100), "minimal")),
    ],
)
def test_a_pickle_holds_what_is_found_today(name, make):
    old, new = stored(name).to_frame(), make().to_frame()
    assert list(old) == list(new)
    # A series and its reverse have exact ties, of which either may be named.
    compared = [each for each in old if name != "multichannel" or "distance" in each]
    np.testing.assert_allclose(old[compared].astype(float), new[compared].astype(float), atol=1e-6)


def test_a_stream_goes_on():
    old, new = stored("stream"), kalta.StreamingProfile(16, history=200)
    old.append(SERIES[300:])
    new.append(SERIES)
    np.testing.assert_array_equal(old.index, new.index)
    np.testing.assert_allclose(old.distance, new.distance, atol=1e-6)


def test_a_checkpoint_resumes(tmp_path):
    series, shares = np.load(STORED / "job.npy"), []
    path = shutil.copy(STORED / "job.checkpoint", tmp_path)
    resumed = kalta.matrix_profile(series, 64, checkpoint=path, progress=shares.append)
    np.testing.assert_allclose(
        resumed.distance, kalta.matrix_profile(series, 64).distance, atol=1e-6
    )
    assert shares[-1] == 1
