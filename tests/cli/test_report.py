"""The page that --report writes, in a real browser."""

import html
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from readings import as_csv, cycles, with_odd_shape

NAME = "</script><script>document.title='run'</script><img src=x>"
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")

# Uses the page as a person would, and writes what it saw into the page.
VISIT = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const width = () => all("#charts .band.significant")[0].getBoundingClientRect().width;
const colour = () => getComputedStyle(document.body).backgroundColor;
const texts = (selector) => all(selector).map((node) => node.textContent);
const seen = {title: document.title, images: all("img").length, names: texts("text.name"),
              paths: all(".card").map((card) => card.querySelectorAll("path").length),
              notes: texts("#notes li"), verdict: texts("#verdict"),
              cards: [all("#anomalies .card").length, all("#least-typical .card").length],
              widths: [width()], colours: [colour()]};
for (const selector of ["#anomalies .card", "#zoom-in", "#reset"]) {
  all(selector)[0].click();
  seen.widths.push(width());
}
const chart = all("#charts > svg")[0];
const box = chart.getBoundingClientRect();
for (const [type, share] of [["pointerdown", 0.15], ["pointermove", 0.4], ["pointerup", 0.4]]) {
  const clientX = box.left + share * box.width;
  chart.dispatchEvent(new PointerEvent(type, {clientX, bubbles: true}));
}
seen.widths.push(width());
seen.readout = all("#readout")[0].textContent;
all("#theme")[0].click();
seen.colours.push(colour());
seen.broken = all("path").filter((path) => /NaN|undefined/.test(path.getAttribute("d"))).length;
document.body.textContent = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(BROWSER is None, reason="there is no chromium")
def test_draws_zooms_and_keeps_names_as_text(kalta, tmp_path):
    values = np.column_stack([with_odd_shape(cycles(), 480), cycles(seed=2)])
    values[1000:1100, 1] = np.nan
    (tmp_path / "a.csv").write_text(as_csv(values, f"timestamp,{NAME},=cmd()"))
    result = json.loads(kalta("scan", "a.csv", "--json", "--report", "page.html"))
    page = tmp_path / "page.html"
    page.write_text(page.read_text().replace("</body>", VISIT + "</body>"))

    # The browser resolves no name, so the page must work offline.
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    command = [BROWSER, *flags, "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))

    assert (seen["title"], seen["images"], seen["broken"]) == ("a.csv · Kalta scan", 0, 0)
    assert seen["names"] == [NAME, "=cmd()"]
    assert seen["notes"] == result["notes"]
    assert seen["verdict"] == ["Unusual: 2 anomalies are significant."]
    assert seen["cards"] == [2, 3]
    assert seen["paths"] == [2] * 5 + [min(motif["count"], 20) for motif in result["motifs"]]
    whole, chosen, closer, reset, dragged = seen["widths"]
    assert chosen > 4 * whole
    assert (closer, reset) == pytest.approx((2 * chosen, whole), rel=0.01)
    assert 3 < dragged / whole < 5
    assert seen["readout"].startswith("2024-01-")
    assert seen["colours"][0] != seen["colours"][1]


def test_stays_light_and_keeps_the_extremes_of_a_long_series(kalta, tmp_path):
    values = np.random.default_rng(1).normal(size=1_000_000)
    values[1000:] = np.nan
    values[777_777] = 1234
    np.save(tmp_path / "long.npy", values)
    kalta("scan", "long.npy", "--window", 32, "--report", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert len(page) < 1_000_000
    assert "[777775,1234]" in page
