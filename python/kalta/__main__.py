"""Starts the kalta command, a native program that is installed inside the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores these, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "_core" / "bin" / "kalta", ["kalta", *sys.argv[1:]])


if __name__ == "__main__":
    main()
