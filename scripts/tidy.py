"""Runs clang-tidy on the named files, skipping those that passed before and have not changed.

Most of clang-tidy's time goes to library headers, so files with the same flags are checked in
batches, as one translation unit. A file that a batch complains of is checked again alone, since
the fault may be only a clash of private names. A header is checked through a file that includes it.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
CONFIG = ROOT / ".clang-tidy"
PASSED = BUILD / "tidy-passed"
BATCH_SIZE = 16


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)


@cache
def settings() -> bytes:
    return run(["clang-tidy", "--version"]).stdout.encode() + CONFIG.read_bytes()


@dataclass
class Unit:
    """A source file, with its compiler flags and the project's files that it reads."""

    source: Path
    flags: tuple[str, ...]
    inputs: list[Path]
    marker: Path  # Its presence says that exactly this content has passed.


def load_unit(entry: dict[str, str]) -> Unit:
    words = shlex.split(entry["command"])
    compiler, *flags = words[: words.index("-o")]
    rule = run([compiler, *flags, "-MM", "-MG", entry["file"]]).stdout.replace("\\\n", " ")
    names = [entry["file"], *shlex.split(rule)[1:]]
    inputs = [path for name in names if (path := (BUILD / name).resolve()).is_file()]
    digest = hashlib.sha256(settings() + shlex.join(flags).encode())
    for path in inputs:
        digest.update(path.read_bytes())
    return Unit(inputs[0], tuple(flags), inputs, PASSED / digest.hexdigest())


def select_units(files: set[Path], pool: ThreadPoolExecutor) -> list[Unit]:
    entries = {
        Path(entry["file"]).resolve(): entry
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if entry["file"].endswith((".c", ".cpp")) and Path(entry["file"]).is_file()
    }
    units = list(pool.map(load_unit, (entries[file] for file in sorted(files & entries.keys()))))
    headers = {file for file in files if file.suffix in (".h", ".hpp")}
    headers.difference_update(*(unit.inputs for unit in units))
    for source in sorted(entries.keys() - files):
        if not headers:
            break
        unit = load_unit(entries[source])
        if headers.intersection(unit.inputs):
            headers.difference_update(unit.inputs)
            units.append(unit)
    return units


def batches(units: list[Unit]) -> list[list[Unit]]:
    groups = defaultdict(list)
    for unit in units:
        groups[unit.flags, unit.source.suffix].append(unit)
    return [
        group[start : start + BATCH_SIZE]
        for group in groups.values()
        for start in range(0, len(group), BATCH_SIZE)
    ]


def tidy(batch: list[Unit]) -> subprocess.CompletedProcess[str]:
    first = batch[0]
    with tempfile.NamedTemporaryFile("w", suffix=first.source.suffix) as together:
        together.writelines(f'#include "{unit.source}"\n' for unit in batch)
        together.flush()
        source = together.name if len(batch) > 1 else str(first.source)
        return run(["clang-tidy", "--quiet", f"--config-file={CONFIG}", source, "--", *first.flags])


def passes(batch: list[Unit]) -> bool:
    result = tidy(batch)
    if result.returncode == 0:
        for unit in batch:
            unit.marker.touch()
        return True
    if len(batch) == 1:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    named = set(re.findall(r"^(.+?):\d+:\d+: error:", result.stdout, re.MULTILINE))
    suspects = [unit for unit in batch if str(unit.source) in named] or batch
    others = [unit for unit in batch if unit not in suspects]
    results = [passes(part) for part in [*([unit] for unit in suspects), others] if part]
    return all(results)


def main() -> int:
    PASSED.mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        units = select_units({Path(name).resolve() for name in sys.argv[1:]}, pool)
        results = list(pool.map(passes, batches([u for u in units if not u.marker.exists()])))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
