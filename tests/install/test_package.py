"""What a wheel and an sdist hold. scripts/package builds and installs the real ones."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_files_of_a_wheel_work_on_their_own(tmp_path):
    first = tmp_path / "first"
    shutil.copytree(ROOT / "python/kalta", first / "kalta", ignore=shutil.ignore_patterns("_core"))
    run("cmake", "--install", ROOT / "build/release", "--component", "python", "--prefix", first)
    (first / "pyarrow").symlink_to(Path(sysconfig.get_path("purelib"), "pyarrow"))
    # Without its site module, Python does not see the package that is installed in .venv.
    python = sys.executable, "-S"
    folders = f"{first.rename(tmp_path / 'moved')}:{sysconfig.get_path('purelib')}"
    environment = {**os.environ, "PYTHONPATH": folders}
    run(*python, Path(__file__).with_name("main_job.py"), env=environment)
    assert run(*python, "-m", "kalta", "--version", env=environment).startswith("kalta ")


def test_the_sdist_holds_every_source_and_nothing_built(tmp_path):
    code = f"import scikit_build_core.build as b; print(b.build_sdist({str(tmp_path)!r}))"
    with tarfile.open(tmp_path / run(sys.executable, "-c", code, cwd=ROOT).split()[-1]) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    for folder in ("cli", "cmake", "compat", "include", "src", "python/bindings"):
        files = {str(f.relative_to(ROOT)) for f in (ROOT / folder).rglob("*") if f.is_file()}
        assert files <= names
    assert not [name for name in names if name.startswith("build/") or "/_core/" in name]


def test_the_command_is_installed_beside_python():
    assert run(Path(sys.executable).with_name("kalta"), "--version").startswith("kalta ")
