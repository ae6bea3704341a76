import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "layers.py"
TREE = {
    "src/low/CMakeLists.txt": "kalta_add_layer(low)",
    "src/low/a.hpp": "",
    "src/high/CMakeLists.txt": "kalta_add_layer(high USES low)",
    "src/high/b.hpp": '#include "low/a.hpp"',
}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, ""),
        ({"src/low/a.hpp": '#include "high/b.hpp"'}, "low does not use high"),
        ({"src/low/CMakeLists.txt": "kalta_add_layer(low USES high)"}, "cycle"),
        ({"src/low/a.hpp": "#include <unistd.h>"}, "src/runtime"),
        ({"cli/main.cpp": '#include "low/a.hpp"'}, "include/kalta"),
    ],
)
def test_the_check_of_layers(tmp_path, change, fault):
    for name, text in {**TREE, **change}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    result = subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True)
    assert result.returncode == bool(fault)
    assert fault in result.stderr
