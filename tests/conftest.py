"""Fixtures for every test of the command or the Python package."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("KALTA_BUILD_DIR", ROOT / "build" / "release")).resolve()


class Command:
    """The kalta command, run in one test's temporary folder."""

    path = BUILD / "bin" / "kalta"

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, **options):
        options = {"capture_output": True, "text": True, "timeout": 120, **options}
        return subprocess.run([self.path, *map(str, arguments)], cwd=self.folder, **options)

    def __call__(self, *arguments, **options):
        """The standard output of a run that must succeed."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def refusal(self, *arguments, **options):
        """The message of a run that must be refused: one line, no output and exit status 2."""
        result = self.run(*arguments, **options)
        assert (result.returncode, result.stdout) == (2, ""), result.stderr
        assert len(result.stderr.splitlines()) == 1, result.stderr
        return result.stderr


@pytest.fixture
def kalta(tmp_path):
    return Command(tmp_path)


@pytest.fixture(params=["cpu", "opencl:0", "cuda:0"])
def device(request):
    """The id of each kind of device. One that is absent skips the test, but CI must have OpenCL."""
    from kalta import Device, DeviceUnavailable

    try:
        Device(request.param)
    except DeviceUnavailable as error:
        if request.param == "opencl:0" and os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return request.param
