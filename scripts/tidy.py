"""Runs clang-tidy on the named files, skipping those that passed before and have not changed.

A header is checked through a source file that includes it.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
PASSED = BUILD / "tidy-passed"


@dataclass
class Unit:
    """A source file, with the command that compiles it and every file that it reads."""

    source: Path
    command: str
    inputs: list[Path]

    def marker(self, settings: bytes) -> Path:
        """The file whose presence says that exactly this content has passed."""
        digest = hashlib.sha256(settings + self.command.encode())
        for path in self.inputs:
            digest.update(path.read_bytes())
        return PASSED / digest.hexdigest()


def load_unit(entry: dict[str, str]) -> Unit:
    flags = entry["command"].rpartition(" -o ")[0]
    rule = subprocess.run(
        f"{flags} -MM -MG '{entry['file']}'",
        shell=True,
        cwd=entry["directory"],
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    names = rule.replace("\\\n", " ").replace("\\ ", "\0").split()[1:]
    inputs = [Path(entry["directory"], name.replace("\0", " ")).resolve() for name in names]
    source = Path(entry["file"]).resolve()
    return Unit(source, flags, [source, *filter(Path.is_file, inputs)])


def select_units(files: set[Path], pool: ThreadPoolExecutor) -> list[Unit]:
    entries = {
        Path(entry["file"]).resolve(): entry
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if entry["file"].endswith((".c", ".cpp"))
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


def passes(unit: Unit, settings: bytes) -> bool:
    marker = unit.marker(settings)
    if marker.exists():
        return True
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", BUILD, unit.source],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode == 0:
        marker.touch()
    else:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    PASSED.mkdir(exist_ok=True)
    settings = subprocess.check_output(["clang-tidy", "--version"])
    settings += (ROOT / ".clang-tidy").read_bytes()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        units = select_units({Path(name).resolve() for name in sys.argv[1:]}, pool)
        results = list(pool.map(lambda unit: passes(unit, settings), units))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
