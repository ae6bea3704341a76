"""Runs profile_timer, which needs no Python package and so works on any machine."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from series import Floats

BINARIES = Path(__file__).resolve().parents[1] / "build/release/bin"


def parse_with_timer_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Read the command line. What it does not know goes to the timer, such as --avx2."""
    parser.add_argument("--devices", nargs="+", default=["cpu"])
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=3, help="after the first call")
    parser.add_argument("--binaries", type=Path, default=BINARIES)
    arguments, flags = parser.parse_known_args()
    arguments.flags = flags
    return arguments


def run_timer(
    series: list[Floats], device: str, arguments: argparse.Namespace, flags: list[str]
) -> tuple[dict[str, Any], Floats]:
    """Return the timer's report and its raw answer."""
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder, str(side)) for side in range(len(series))]
        for values, source in zip(series, sources, strict=True):
            values.tofile(source)
        answer = Path(folder, "answer")
        command = [arguments.binaries / "profile_timer", *sources, "--output", answer]
        command += [f"--device={device}", f"--threads={arguments.threads}"]
        command += [f"--runs={arguments.runs + 1}", *flags, *arguments.flags]
        return json.loads(subprocess.check_output(command)), np.fromfile(answer)
