"""Checks that each folder of src includes only the layers that its CMakeLists.txt says it uses.

It also checks that the layers have no cycle, that only src/runtime calls the operating system, and
that the clients of the library keep to its public headers.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = {".cpp", ".hpp", ".h", ".cu", ".cuh", ".cl"}
CLIENTS = ("cli", "python/bindings", "compat", "include")
SYSTEM = re.compile(r"<(unistd|fcntl|dlfcn|pthread|sched|signal|hwloc|sys/\w+)\.h>")


def declared_uses(root: Path) -> dict[str, list[str]]:
    uses = {}
    for folder in sorted(path for path in (root / "src").iterdir() if path.is_dir()):
        text = (folder / "CMakeLists.txt").read_text()
        named = re.search(r"kalta_add_layer\(\w+\s+USES([a-z\s]+)", text)
        uses[folder.name] = named[1].split() if named else []
    return uses


def includes(folder: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix in SOURCES:
            for name in re.findall(r'^#include ("[^"]+"|<[^>]+>)', path.read_text(), re.MULTILINE):
                yield path, name


def faults(root: Path) -> Iterator[str]:
    uses = declared_uses(root)
    allowed: dict[str, set[str]] = {}
    try:
        for layer in graphlib.TopologicalSorter(uses).static_order():
            allowed[layer] = {layer}.union(*(allowed[below] for below in uses[layer]))
    except graphlib.CycleError as error:
        yield f"the layers have a cycle: {' -> '.join(error.args[1])}"
        return
    for layer in uses:
        for path, name in includes(root / "src" / layer):
            other = name[1:].split("/")[0]
            if name.startswith('"') and other in uses and other not in allowed[layer]:
                yield f"{path.relative_to(root)} includes {name}, but {layer} does not use {other}"
            if SYSTEM.fullmatch(name) and layer != "runtime":
                yield f"{path.relative_to(root)} includes {name}; put that call in src/runtime"
    for client in CLIENTS:
        for path, name in includes(root / client):
            if (root / "src" / name[1:-1]).is_file() and not (root / client / name[1:-1]).exists():
                yield f"{path.relative_to(root)} includes {name}; use the headers in include/kalta"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]))
    sys.exit("\n".join(found) or None)
