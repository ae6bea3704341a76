"""Runs this folder's tests again, on the adapter as built with AddressSanitizer and UBSan."""

import os
import subprocess
import sys
from pathlib import Path

from khiva_abi import LIBRARIES


def test_under_sanitizers(tmp_path):
    library = LIBRARIES / "libkhiva_c_sanitized.so"
    # Python is not built with either, and the sanitizer must see C++'s exceptions from the start.
    needed = [
        line.split() for line in subprocess.check_output(["ldd", library], text=True).splitlines()
    ]
    preload = [
        words[2]
        for name in ("libasan", "libstdc++")
        for words in needed
        if words[0].startswith(name)
    ]
    assert len(preload) == 2
    environment = {
        **os.environ,
        "ASAN_OPTIONS": "detect_leaks=0:protect_shadow_gap=0",
        "KHIVA_TEST_LIBRARY": library.name,
        "LD_PRELOAD": " ".join(preload),
        "OCL_ICD_VENDORS": str(tmp_path),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    chosen = "not (sanitizers or clients or exports or opencl or cuda)"
    options = [
        "-q",
        "-x",
        "--capture=sys",
        "--assert=plain",
        "-p",
        "no:cacheprovider",
        "-k",
        chosen,
    ]
    command = [sys.executable, "-m", "pytest", *options, Path(__file__).parent]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-6000:]
