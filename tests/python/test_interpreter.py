"""Kalta as a guest in an interpreter: its threads, processes, signals and exit."""

import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kalta

SERIES = np.random.default_rng(8).normal(size=5000)
PRELUDE = """
import functools, multiprocessing, os, signal, sys, threading, time
import numpy as np
import kalta

short, endless = np.split(np.random.default_rng(8).normal(size=4_000_000), [5000])
profile = functools.partial(kalta.matrix_profile, window=32, device="cpu")
"""


def run(code):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)


def output_of(code):
    result = run(code)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_threads_share_a_device(device):
    def index(window):
        return kalta.matrix_profile(SERIES[:1000], window, device=device).index.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index, range(8, 20))) == list(map(index, range(8, 20)))


def test_progress(capsys):
    seen = []
    kalta.matrix_profile(SERIES, 32, progress=seen.append)
    assert seen == sorted(seen)
    assert seen[-1] == 1
    kalta.matrix_profile(SERIES, 32, progress=True)
    assert "100%" in capsys.readouterr().err


def test_an_error_in_the_progress_function_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        kalta.matrix_profile(SERIES, 32, progress=lambda share: share / 0)


@pytest.mark.parametrize(
    "job",
    [
        "profile(endless)",
        "kalta.sum_profile(endless, 32, device='cpu')",
        "kalta.multichannel_profile([endless, -endless], 32, device='cpu')",
        "kalta.snippets(endless, 1000, device='cpu')",
        "kalta.search(short, endless, band=2000, device='cpu')",
        "kalta.StreamingProfile(32, device='cpu').append(endless)",
        "kalta.features.extract(endless[:2_000_000].reshape(2, -1), device='cpu')",
    ],
)
def test_ctrl_c_stops_a_job_that_would_run_for_many_minutes(job):
    result = run(f"""
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        {job}
    """)
    assert result.returncode == -signal.SIGINT
    assert result.stderr.endswith("KeyboardInterrupt\n")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes_after_a_job(method):
    code = f"""
        expected = profile(short).index
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(all((p.index == expected).all() for p in pool.map(profile, [short] * 4)))
    """
    assert output_of(code) == "True"


def test_a_fork_during_a_job_is_refused_in_the_child():
    code = """
        started = threading.Event()
        work = functools.partial(profile, endless, progress=lambda _: started.set())
        threading.Thread(target=work, daemon=True).start()
        started.wait()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.apply(profile, [short])
            except kalta.DeviceUnavailable as error:
                print(error)
    """
    assert "spawn the process instead" in output_of(code)


@pytest.mark.parametrize("series", ["short", "endless"])
def test_exit_while_daemon_threads_compute(series):
    code = f"""
        def work():
            while True:
                profile({series}, progress=lambda _: time.sleep(0.05))

        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.3)
        print("done")
    """
    assert output_of(code) == "done"


def test_importing_loads_no_optional_package_and_no_driver():
    code = """
        kalta.matrix_profile(short, 32)
        print({"pandas", "polars", "matplotlib", "distributed", "scipy"} & sys.modules.keys(),
              "libOpenCL" in open("/proc/self/maps").read())
    """
    assert output_of(code) == "set() False"
