"""Starts the kalta command, a native program that is installed inside the package."""

import os
import signal
import ssl
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores these, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # The bundled OpenSSL would look for these in a folder of the machine that built it.
    trusted = ssl.get_default_verify_paths()
    os.environ.setdefault("SSL_CERT_FILE", trusted.openssl_cafile)
    os.environ.setdefault("SSL_CERT_DIR", trusted.openssl_capath)
    os.environ.setdefault("OPENSSL_CONF", os.devnull)
    os.execv(Path(__file__).parent / "_core" / "bin" / "kalta", ["kalta", *sys.argv[1:]])


if __name__ == "__main__":
    main()
