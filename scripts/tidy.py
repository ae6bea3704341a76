"""Runs clang-tidy on the named files, skipping those that passed before and have not changed.

Most of clang-tidy's time goes to library headers, so files with the same flags are checked in
batches, as one translation unit. Files that a batch complains of are checked again apart, since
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
BATCH_SIZE = 30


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


@cache
def included_names(file: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*["<]([^">]+)', file.read_text(), re.MULTILINE)


def project_inputs(source: Path, folders: list[Path]) -> list[Path]:
    """The source, then every file of ours that it may include. The preprocessor is far slower."""
    inputs = [source]
    for file in inputs:
        for name in included_names(file):
            for path in (folder / name for folder in [file.parent, *folders]):
                if path.is_file() and path.resolve() not in inputs:
                    inputs.append(path.resolve())
    return inputs


def checking_flags(command: str) -> list[str]:
    """A file's flags, less those that only steer code generation and so would split batches."""
    command = re.sub(r" -include \S*cmake_pch\S*| -O\w| -D\w+_EXPORTS| -Winvalid-pch", "", command)
    words = shlex.split(command)
    return words[1 : words.index("-o")]


def load_unit(source: Path, command: str) -> Unit:
    flags = checking_flags(command)
    folders = [BUILD / flag.removeprefix("-I") for flag in flags if flag.startswith("-I")]
    inputs = project_inputs(source, folders)
    digest = hashlib.sha256(settings() + shlex.join(flags).encode())
    for path in inputs:
        digest.update(path.read_bytes())
    return Unit(inputs[0], tuple(flags), inputs, PASSED / digest.hexdigest())


def sources_of(compiled: Path) -> list[Path]:
    """The file itself, or those that CMake combined in it."""
    names = included_names(compiled) if compiled.parent.name == "Unity" else [str(compiled)]
    return [Path(name).resolve() for name in names if name.endswith((".c", ".cpp"))]


def select_units(files: set[Path]) -> list[Unit]:
    entries = {
        source: entry["command"]
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        for source in sources_of(Path(entry["file"]))
        if source.is_file()
    }
    units = [load_unit(file, entries[file]) for file in sorted(files & entries.keys())]
    headers = {file for file in files if file.suffix in (".h", ".hpp")}
    headers.difference_update(*(unit.inputs for unit in units))
    for source in sorted(entries.keys() - files):
        if not headers:
            break
        unit = load_unit(source, entries[source])
        if headers.intersection(unit.inputs):
            headers.difference_update(unit.inputs)
            units.append(unit)
    return units


def private_names(source: Path) -> set[str]:
    """A guess at the macros of a file, and at what its unnamed namespaces declare."""
    text = source.read_text()
    private = "".join(re.findall(r"^namespace \{$(.*?)^\}  // namespace$", text, re.M | re.S))
    declared = re.findall(
        r"^(?![A-Z_]+\(|template|using [\w:]+;)\w.*?(\w+)(?: [={:]|[({;])", private, re.M
    )
    return {*declared, *re.findall(r"^#define (\w+)", text, re.M)}


def batches(units: list[Unit]) -> list[list[Unit]]:
    """Each unit joins the first batch of its kind that has room, and none of its private names."""
    groups: dict[object, list[tuple[list[Unit], set[str]]]] = defaultdict(list)
    for unit in units:
        group, names = groups[unit.flags, unit.source.suffix], private_names(unit.source)
        for batch, taken in group:
            if len(batch) < BATCH_SIZE and not names & taken:
                batch.append(unit)
                taken |= names
                break
        else:
            group.append(([unit], names))
    # The longest first, so that the cores finish together.
    return sorted((batch for group in groups.values() for batch, _ in group), key=len, reverse=True)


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
    suspects = [unit for unit in batch if str(unit.source) in named]
    others = [unit for unit in batch if unit not in suspects]
    # Files that clash with others seldom clash among themselves, so they stay together if they can.
    parts = [suspects, others] if suspects and others else [batch[::2], batch[1::2]]
    results = [passes(part) for part in parts]
    return all(results)


def main() -> int:
    PASSED.mkdir(exist_ok=True)
    units = select_units({Path(name).resolve() for name in sys.argv[1:]})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, batches([u for u in units if not u.marker.exists()])))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
