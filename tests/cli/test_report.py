"""The page that --report writes, in a real browser."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from readings import as_csv, cycles, with_odd_shape

NAME = "</script><script>document.title='run'</script><img src=x>"


def data_of(path):
    return json.loads(re.search(r'json">(.*?)</script>', path.read_text())[1])


def texts(page, selector):
    return page.locator(selector).all_text_contents()


@pytest.fixture
def result(kalta, tmp_path, page):
    values = np.column_stack([with_odd_shape(cycles(), 480), cycles(seed=2)])
    values[1000:1100, 1] = np.nan
    (tmp_path / "a.csv").write_text(as_csv(values, f"timestamp,{NAME},=cmd()"))
    found = json.loads(kalta("scan", "a.csv", "--json", "--report", "page.html"))
    page.goto((tmp_path / "page.html").as_uri())
    return found


def test_opens_with_the_verdict_and_keeps_names_as_text(page, result):
    assert (page.title(), page.locator("img").count()) == ("a.csv · Kalta", 0)
    assert texts(page, "#verdict") == ["Unusual: 2 anomalies are significant."]
    assert texts(page, "#charts text.name") == [NAME, "=cmd()"]
    assert texts(page, "#notes li") == result["notes"]
    assert len(texts(page, "#least-typical .card")) == 3
    for card, anomaly in zip(texts(page, "#anomalies .card"), result["anomalies"][:2], strict=True):
        assert f"score {anomaly['score']:.2f}, threshold {result['threshold']:.2f}" in card
        assert f"{anomaly['contributors'][0]['expected']:.4g}" in card
    expect(page.locator("#anomalies path.line.own")).to_have_count(2)
    assert page.locator("path[d*=NaN], path[d*=undefined]").count() == 0


def test_zooms_by_mouse_and_keyboard(page, result):
    def width():
        return page.locator("#charts .mark.significant").first.bounding_box()["width"]

    whole = width()
    page.locator("#anomalies .card", has_text="shape").locator(".show").press("Enter")
    chosen = width()
    page.locator("#charts").press("+")
    assert chosen > 3 * whole
    assert width() == pytest.approx(2 * chosen, rel=0.01)
    page.locator("#charts").press("0")
    box = page.locator("#charts > svg").first.bounding_box()
    page.mouse.move(box["x"] + 0.15 * box["width"], box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 50)
    page.mouse.up()
    assert 3 < width() / whole < 5
    assert texts(page, "#readout")[0].startswith("2024-01-")


def test_labels_outlast_a_reload_and_stay_text_in_the_export(page, result):
    page.locator("#anomalies .label").first.fill('=HYPERLINK("x")')
    page.locator("#anomalies .dismiss").last.click()
    page.reload()
    assert page.locator("#charts .mark.significant").count() == 1
    with page.expect_download() as download:
        page.click("#export")
    _, first, second, *rest = download.value.path().read_text().splitlines()
    assert first.endswith(',true,"\'=HYPERLINK(""x"")",false')
    assert second.endswith(",true")
    assert '"\'=cmd()"' in first + second
    assert len(rest) == 3


def test_fits_a_phone(page, result):
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


def test_many_series_are_ranked_and_can_be_filtered(kalta, tmp_path, page):
    values = np.column_stack([cycles(400, seed) for seed in range(60)])
    values[200:230, 41] += 2
    header = "timestamp," + ",".join(f"pump {i}" for i in range(60))
    (tmp_path / "fleet.csv").write_text(as_csv(values, header))
    kalta("scan", "fleet.csv", "--motifs", 0, "--report", "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert texts(page, "#ranking span")[0].startswith("pump 411 significant")
    assert "pump 41" in texts(page, "#charts text.name")
    page.fill("#filter", "pump 57")
    page.click("#ranking button")
    assert "pump 57" in texts(page, "#charts text.name")


def test_a_long_series_is_a_band_that_keeps_its_extremes(kalta, tmp_path, page):
    values = np.random.default_rng(1).normal(size=1_000_000)
    values[1000:] = np.nan
    values[777_777] = 1234
    np.save(tmp_path / "long.npy", values)
    kalta("scan", "long.npy", "--window", 32, "--report", "page.html")
    assert (tmp_path / "page.html").stat().st_size < 1_000_000
    whole = data_of(tmp_path / "page.html")["channels"][0]["sketches"][0]
    assert whole["high"][int(777_777 / whole["step"])] == 1234
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator("#charts path.range").count() > 0


def test_a_stray_time_does_not_squeeze_the_chart(kalta, tmp_path):
    (tmp_path / "a.csv").write_text(
        as_csv(cycles()).replace("2024-01-01 00:00", "1970-01-01 00:00")
    )
    kalta("scan", "a.csv", "--report", "page.html")
    assert data_of(tmp_path / "page.html")["axis"]["unit"] == "row"


def test_a_search_shows_its_matches(kalta, tmp_path, page):
    (tmp_path / "a.csv").write_text(as_csv(with_odd_shape(cycles(), 480, 1440)))
    kalta("search", "a.csv", "--like", "470..540", "--top", 4, "--report", "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert texts(page, "#verdict")[0].startswith("The nearest match is at 2024-01-30 19:00")
    assert len(texts(page, "#matches li")) == page.locator("#charts .mark.similar").count() == 3
