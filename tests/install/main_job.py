"""Checks an installed package: it finds a planted repeat, with no library from outside itself."""

import re
import subprocess
from pathlib import Path

import numpy as np

import kalta

series = np.random.default_rng(1).normal(size=10_000)
series[7000:7100] = series[1000:1100]
assert kalta.matrix_profile(series, 100).index[1000] == 7000

core = Path(kalta.__file__).parent / "_core"
assert (core / "profile.pyi").exists()
assert (core.parent / "py.typed").exists()
for binary in [*core.glob("*.so"), core / "bin" / "kalta"]:
    listing = subprocess.check_output(["ldd", binary], text=True)
    for name, place in re.findall(r"(\S+) => (\S+)", listing):
        is_runtime = re.match(r"lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+)\.so", name)
        assert is_runtime or Path(place).is_relative_to(core), listing
