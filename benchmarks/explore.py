"""Time kalta explore in Chromium while its first scan runs, and weigh the report of a fleet."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from commands import KALTA
from playwright.sync_api import Page, sync_playwright
from series import series
from table import Table

STRETCH = 500
# Each resolves once the page has drawn the answer.
ZOOM = """([from, to]) => new Promise((done) => {
  new MutationObserver(done).observe(byId("charts"), { attributeFilter: ["data-drawn"] });
  show(from, to);
})"""
SEARCH = """async (span) => {
  await select([channels[0]], span, true);
  return resemblances.matches.slice(0, 2).map((match) => match.start);
}"""


def time_search(page: Page, planted: list[int]) -> float:
    began = time.perf_counter()
    found = page.evaluate(SEARCH, [planted[0], planted[0] + STRETCH - 1])
    np.testing.assert_array_equal(sorted(found), planted)
    return time.perf_counter() - began


def time_page(page: Page, path: Path, rows: int, planted: list[int]) -> None:
    table = Table(f"{rows:,} rows", "Seconds")
    launched = time.perf_counter()
    command = [str(KALTA), "explore", str(path), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(next(iter(server.stdout or [])))
            page.wait_for_selector("#charts[data-drawn]")
            table.add(
                "From the start to the first chart, reading included",
                time.perf_counter() - launched,
            )
            seconds = []
            for length in np.geomspace(rows / 2, 20, 12):
                began = time.perf_counter()
                page.evaluate(ZOOM, [rows / 3, rows / 3 + length])
                seconds.append(time.perf_counter() - began)
            table.add("A zoom, the median of 12", float(np.median(seconds)))
            table.add("A zoom, the slowest", max(seconds))
            table.add(f"Matches for {STRETCH} rows", time_search(page, planted))
            page.wait_for_selector("#outcome[data-state=done]", timeout=0)
            table.add("From the start to the verdict", time.perf_counter() - launched)
            table.add("Matches, after the scan", time_search(page, planted))
        finally:
            server.kill()


def weigh_report(folder: Path, channels: int, rows: int) -> None:
    values = series("beat", channels * rows).reshape(channels, rows).T
    np.save(folder / "fleet.npy", values)
    command = [str(KALTA), "scan", "fleet.npy", "--report", "fleet.html"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    size = (folder / "fleet.html").stat().st_size
    Table("Report", "MB").add(f"{channels:,} series of {rows:,} rows", size / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    values, planted = series("walk", rows), [rows // 10, rows // 2]
    shape = values[planted[0] : planted[0] + STRETCH]
    values[planted[1] : planted[1] + STRETCH] = shape - shape[0] + values[planted[1]]
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        np.save(Path(name, "long.npy"), values)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        time_page(browser.new_page(), Path(name, "long.npy"), rows, planted)
        print()
        weigh_report(Path(name), 1000, 2000)


if __name__ == "__main__":
    main()
