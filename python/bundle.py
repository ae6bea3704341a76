"""Puts the libraries that Kalta loads into an installed package, with their licences.

Each gets a private name. The loader goes by names, so a module that is imported later would
otherwise be given Kalta's copy in place of its own.
"""

import argparse
import hashlib
import importlib.metadata
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

RUNTIMES = re.compile(r"(ld-.*|lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+))\.so")
# A header of each library that is compiled in.
HEADERS = (
    "CL/cl.h",
    "CLI/App.hpp",
    "boost/version.hpp",
    "eigen3/Eigen/Core",
    "kissfft/kissfft.hh",
    "nlohmann/json.hpp",
    "xxhash.h",
)
COMMON_LICENCES = Path("/usr/share/common-licenses")


def patchelf(*arguments: object) -> None:
    files = importlib.metadata.files("patchelf") or []
    program = next(file.locate() for file in files if file.name == "patchelf")
    subprocess.run([str(word) for word in (program, *arguments)], check=True)


def loaded_by(program: Path) -> dict[str, Path]:
    """From the name that each library is asked for by, to its file."""
    listing = subprocess.check_output(["ldd", program], text=True)
    if "not found" in listing:
        raise SystemExit(f"{program} cannot be loaded:\n{listing}")
    found = re.findall(r"^\s*(\S+) => (.+) \(0x", listing, re.MULTILINE)
    return {name: Path(path) for name, path in found if not RUNTIMES.match(Path(name).name)}


def bundle(core: Path, folder: Path, libraries: dict[str, Path]) -> None:
    folder.mkdir(exist_ok=True)
    renamings = []
    for name, path in libraries.items():
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
        private = name.replace(".so", f"-kalta{digest}.so", 1)
        shutil.copy(path, folder / private)
        patchelf("--set-soname", private, folder / private)
        patchelf("--force-rpath", "--set-rpath", "$ORIGIN", folder / private)
        renamings += ["--replace-needed", name, private]
    for user in (*folder.glob("*-kalta*"), *core.glob("*.so"), core / "bin" / "kalta"):
        patchelf(*renamings, user)
    # The paths of the machine that built them must not be searched.
    for user in core.glob("*.so"):
        patchelf("--force-rpath", "--set-rpath", f"$ORIGIN/{folder.name}", user)
    patchelf("--force-rpath", "--set-rpath", f"$ORIGIN/../{folder.name}", core / "bin" / "kalta")


def debian_notices(pattern: str) -> Iterator[tuple[str, Path]]:
    """The copyright file of the package that has such a file, and the licences that it names."""
    if not shutil.which("dpkg-query"):
        return
    query = ["dpkg-query", "--search", pattern]
    package = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split(":")[
        0
    ]
    notice = Path("/usr/share/doc", package, "copyright")
    if not package or not notice.exists():
        return
    text = notice.read_text(errors="replace")
    yield package, notice
    for licence in COMMON_LICENCES.iterdir():
        if re.search(rf"(?<![\w-]){re.escape(licence.name)}(?![\w-])", text):
            yield package, licence


def notices(libraries: dict[str, Path], cuda: str) -> Iterator[tuple[str, Path]]:
    for name in libraries:
        yield from debian_notices(f"*/{name}")
    for header in HEADERS:
        yield from debian_notices(f"/usr/include/{header}")
    for file in importlib.metadata.files("nanobind") or []:
        if file.name.startswith("LICENSE"):
            yield "robin_map" if "robin_map" in file.parts else "nanobind", Path(str(file.locate()))
        elif file.name == "robin_map.h":
            yield "robin_map", Path(str(file.locate()))
    for pattern in ("EULA.txt", "dist-info/*cuda_runtime*/licenses/*") if cuda else ():
        yield from (("cuda", file) for file in Path(cuda).parent.glob(pattern))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("core", type=Path, help="the installed kalta/_core")
    parser.add_argument("folder", help="the name of its folder of libraries")
    parser.add_argument("command", type=Path, help="the kalta command in the build tree")
    parser.add_argument("--cuda", default="", help="nvcc's folder")
    parser.add_argument("--notices", default="", help="a folder of further licences")
    arguments = parser.parse_args()
    libraries, licences = loaded_by(arguments.command), arguments.core / "licenses"
    bundle(arguments.core, arguments.core / arguments.folder, libraries)
    for package, file in notices(libraries, arguments.cuda):
        (licences / package).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, licences / package / file.name)
    if arguments.notices:
        shutil.copytree(arguments.notices, licences, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
