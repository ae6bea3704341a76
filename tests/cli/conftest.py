"""A real browser, and a running kalta explore."""

import http.client
import json
import os
import shutil
import subprocess
import time
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium")
    # It resolves no name, so a page must work offline.
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def page(browser):
    """Any error in a script fails the test."""
    errors = []
    with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


class Server:
    def __init__(self, process):
        self.address = process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), process.stderr.read()
        parts = urlsplit(self.address)
        self.port, self.token = parts.port, parse_qs(parts.query)["token"][0]

    def ask(self, path, method="GET", body=None, headers=None, **parameters):
        """The status and the text of the answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        query = urlencode({"token": self.token, **parameters})
        connection.request(method, f"{path}?{query}", body, headers or {})
        answer = connection.getresponse()
        return answer.status, answer.read().decode()

    def json(self, path, **parameters):
        status, text = self.ask(path, **parameters)
        assert status == 200, text
        return json.loads(text)

    def settled_scan(self):
        while (status := self.json("/scan"))["state"] == "running":
            time.sleep(0.02)
        return status


@pytest.fixture
def explore(kalta):
    """Starts a server with these arguments, and ends it after the test."""
    processes = []

    def start(*arguments):
        command = [kalta.path, "explore", "--no-browser", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, cwd=kalta.folder, **pipes))
        return Server(processes[-1])

    yield start
    for process in processes:
        assert process.poll() is None
        process.kill()
        process.communicate()
