"""Servers on loopback for the tests of watch: real ones, and stand-ins."""

import contextlib
import http.server
import json
import socket
import subprocess
import threading
import time
import urllib.request


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=90):
    """What `check` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(OSError):
            if found := check():
                return found
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5) as reply:
        return reply.read()


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen([str(part) for part in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def _real(program, folder, port, configuration, *flags):
    (folder / f"{program}.yml").write_text(json.dumps(configuration))
    flags = f"--config.file={program}.yml", f"--web.listen-address=127.0.0.1:{port}", *flags
    with running(program, *flags, "--log.level=error", cwd=folder) as process:
        eventually(lambda: fetch(f"http://127.0.0.1:{port}/-/ready"))
        yield process


def prometheus(folder, port, target):
    job = {"job_name": "pump", "static_configs": [{"targets": [f"127.0.0.1:{target}"]}]}
    job |= {"scrape_interval": "100ms", "scrape_timeout": "100ms"}
    flags = ("--storage.tsdb.path=tsdb", "--query.max-samples=300")
    return _real("prometheus", folder, port, {"scrape_configs": [job]}, *flags)


def alertmanager(folder, port):
    configuration = {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}
    flags = "--storage.path=alerts", "--cluster.listen-address="
    return _real("prometheus-alertmanager", folder, port, configuration, *flags)


@contextlib.contextmanager
def stand_in(answer, port=0, tls=None):
    """Serves `answer(request, body)`, which returns a status and a text, and yields the port."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, text = answer(self, self.rfile.read(int(self.headers["Content-Length"] or 0)))
            self.send_response(status)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        if tls is not None:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
