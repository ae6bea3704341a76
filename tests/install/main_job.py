"""Checks an installed package: it finds a planted repeat, with no library from outside itself."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import kalta

series = np.random.default_rng(1).normal(size=10_000)
series[7000:7100] = series[1000:1100]
assert kalta.matrix_profile(series, 100).index[1000] == 7000

core = Path(kalta.__file__).parent / "_core"
if sys.version_info >= (3, 11):
    import pyarrow as pa
    import pyarrow.parquet as pq

    with tempfile.NamedTemporaryFile() as file:
        pq.write_table(pa.table({"v": series}), file.name)
        assert np.array_equal(kalta.read_table(file.name).columns["v"], series)
        command = [core / "bin" / "kalta", "inspect", file.name]
        subprocess.run(command, check=True, capture_output=True)
try:
    kalta.matrix_profile(series, 2)
except kalta.InvalidArgument:
    pass
else:
    raise AssertionError("an error did not cross from the library")
assert list((core / "licenses").glob("libcsv*/LGPL-2.1"))
assert (core / "licenses" / "nanobind").is_dir()
assert (core / "profile.pyi").exists()
assert (core.parent / "py.typed").exists()
for binary in [*core.glob("*.so"), core / "bin" / "kalta"]:
    listing = subprocess.check_output(["ldd", binary], text=True)
    for name, place in re.findall(r"(\S+) => (\S+)", listing):
        is_runtime = re.match(r"lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+)\.so", name)
        assert is_runtime or ("-kalta" in name and Path(place).is_relative_to(core)), listing
