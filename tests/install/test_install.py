"""What `cmake --install` leaves works from wherever it is moved."""

import re
import subprocess
from pathlib import Path

import pytest


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def prefix(kalta, tmp_path):
    run("cmake", "--install", kalta.path.parents[1], "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "moved")


def test_the_command_finds_its_own_library(prefix):
    command = prefix / "bin" / "kalta"
    assert run(command, "--version").startswith("kalta ")
    assert f"=> {prefix}/" in run("ldd", command)


def test_an_outside_project_finds_the_package(prefix, tmp_path):
    client, build = Path(__file__).parent / "client", tmp_path / "build"
    run("cmake", "-S", client, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    assert 1234 - 32 < int(run(build / "client")) <= 1234


def test_nothing_loads_libraries_from_the_current_folder(kalta, prefix):
    build = kalta.path.parents[1]
    binaries = [kalta.path, *build.glob("lib/*.so"), *build.glob("python/kalta/_core/*.so")]
    for binary in [*binaries, prefix / "bin" / "kalta", *prefix.rglob("*.so")]:
        for path in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", run("readelf", "--dynamic", binary)):
            assert all(each.startswith(("$ORIGIN", "/")) for each in path.split(":")), binary

    (kalta.folder / "libc.so.6").write_text("not a library")
    assert kalta("--version").startswith("kalta ")
