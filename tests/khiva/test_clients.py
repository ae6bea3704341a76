"""Programs that were written for Khiva, run against this library."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from khiva_abi import HEADER, LIBRARIES

CLIENTS = Path(__file__).parent / "clients"
ANSWERS = {
    "array": [2, 4, 6, 8],
    "clustering": [2, 3, 4.5, 5.5],
    "dimensionality": [1.5, 3.5],
    "distances": [0, 0, 18, 0],
    "features": [10, 164],
    "library": "0.5.0",
    "linalg": [2],
    "matrix": [0, 0],
    "normalization": [0, 1, 2, 3],
    "polynomial": [2, 1],
    "refusal": "paa: bins is 5; use a value from 1 to 4",
    "regression": [2],
    "regularization": [4, 8],
    "statistics": [7.5],
}


def run(*command):
    environment = {**os.environ, "LD_LIBRARY_PATH": str(LIBRARIES)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def check_answers(output):
    assert json.loads(output) == {name: pytest.approx(each) for name, each in ANSWERS.items()}


def test_c(tmp_path):
    program, strict = tmp_path / "client", ["-std=c99", "-pedantic", "-Wall", "-Werror"]
    source = CLIENTS / "c_client.c"
    run("cc", *strict, f"-I{HEADER.parent}", source, f"-L{LIBRARIES}", "-lkhiva_c", "-o", program)
    assert run(program) == "2 20\n"


@pytest.mark.skipif(not shutil.which("ruby"), reason="Ruby is not installed")
def test_ruby_through_fiddle():
    check_answers(run("ruby", CLIENTS / "ruby_client.rb"))


@pytest.mark.skipif(
    sys.version_info >= (3, 12), reason="it needs a NumPy for Python 3.11 or earlier"
)
def test_the_python_package():
    python = Path(sys.prefix, "khiva", "bin", "python")
    check_answers(run(python, "-W", "ignore::DeprecationWarning", CLIENTS / "python_client.py"))
