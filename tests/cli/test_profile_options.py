import io
import resource
import subprocess
import time

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view


@pytest.fixture
def walk(tmp_path):
    def save(length):
        values = np.random.default_rng(1).normal(size=length).cumsum()
        np.save(tmp_path / "walk.npy", values)
        return values

    return save


def test_several_neighbors_on_each_side(kalta, walk):
    windows = sliding_window_view(walk(200), 8)
    apart = np.linalg.norm(windows[:, None] - windows[None], axis=2)
    ahead = np.arange(len(windows))[None] - np.arange(len(windows))[:, None]
    text = kalta("profile", "walk.npy", "-w", 8, "-k", 2, "--left-right", "--no-normalize")
    table = np.genfromtxt(io.StringIO(text), delimiter=",", names=True)
    for prefix, allowed in {"": abs(ahead) > 2, "left_": ahead < -2, "right_": ahead > 2}.items():
        expected = np.sort(np.where(allowed, apart, np.inf))
        np.testing.assert_allclose(table[f"{prefix}distance"], expected[:, 0])
        np.testing.assert_allclose(table[f"{prefix}distance_2"], expected[:, 1])


def test_says_when_time_ran_out(kalta, walk):
    walk(5000)
    result = kalta.run("profile", "walk.npy", "-w", 8, "--time-budget", 1e-9)
    assert result.returncode == 0
    assert "time ran out after 0%" in result.stderr


def test_a_killed_job_resumes_to_the_same_bytes(kalta, walk, tmp_path):
    walk(200_000)
    job = ["profile", "walk.npy", "-w", "64", "--no-normalize"]
    kept = [*job, "--checkpoint", "job.checkpoint", "-o", "out.csv"]
    checkpoint = tmp_path / "job.checkpoint"
    with subprocess.Popen([kalta.path, *kept, "--threads", "1"], cwd=tmp_path) as process:
        while process.poll() is None and not (
            checkpoint.exists() and checkpoint.stat().st_size > 1000
        ):
            time.sleep(0.01)
        process.kill()
    kalta(*kept)
    assert (tmp_path / "out.csv").read_text() == kalta(*job)
    assert "another job" in kalta.refusal(*kept, "-k", 2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--checkpoint", "walk.npy"], "not a Kalta checkpoint"),
        (["--checkpoint", "absent/job"], "cannot write the checkpoint"),
        (["--checkpoint", "same", "-o", "./same"], "same file"),
    ],
)
def test_refuses_a_checkpoint_that_cannot_be_kept(kalta, walk, tmp_path, flags, cause):
    values = walk(100)
    assert cause in kalta.refusal("profile", "walk.npy", "-w", 8, *flags)
    assert [path.name for path in tmp_path.iterdir()] == ["walk.npy"]
    np.testing.assert_array_equal(np.load(tmp_path / "walk.npy"), values)


def test_refuses_a_job_that_would_not_fit_in_memory(kalta, walk):
    walk(200_000)
    message = kalta.refusal(
        *("profile", "walk.npy", "-w", 8, "-k", 1000),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
    )
    assert "smaller k" in message
