"""kalta explore: its page in a real browser, and its server."""

import json
import shlex
import socket

import numpy as np
import pytest
from playwright.sync_api import expect
from readings import as_csv, cycles

ROWS = 20_000
PLANTED = (3000, 9000, 15_000)
SHAPE = 4 * np.sin(np.linspace(0, 3 * np.pi, 100) ** 1.3) * np.hanning(100)


def with_repeats(seed=1, starts=PLANTED):
    values = 20 + np.random.default_rng(seed).normal(0, 0.1, ROWS)
    for start in starts:
        values[start : start + len(SHAPE)] += SHAPE
    return values


@pytest.fixture
def server(explore, tmp_path):
    values = np.column_stack([with_repeats(), with_repeats(2, PLANTED[:2])])
    (tmp_path / "my pump.csv").write_text(as_csv(values, "timestamp,flow,=heat"))
    return explore("my pump.csv")


def drag(page, first, last, charts=(0, 0)):
    """Over these rows of the view."""
    view = [x / 1800 for x in page.evaluate("charts.view")]
    for step, row, chart in zip(("down", "up"), (first, last), charts, strict=True):
        box = page.locator("#charts > svg").nth(chart).bounding_box()
        x = box["x"] + 62 + (box["width"] - 62) * (row - view[0]) / (view[1] - view[0])
        page.mouse.move(x, box["y"] + 60, steps=3)
        getattr(page.mouse, step)()


def command(page, name):
    return shlex.split(page.text_content(f"#{name}-line"))[1:]


def open_settled(page, server):
    page.goto(server.address)
    expect(page.locator("#outcome")).to_have_attribute("data-state", "done", timeout=60_000)


@pytest.mark.parametrize(("charts", "repeats"), [((0, 0), PLANTED), ((0, 1), PLANTED[:2])])
def test_the_whole_loop(kalta, tmp_path, page, server, charts, repeats):
    open_settled(page, server)
    expect(page.locator("#verdict")).to_contain_text("Unusual")
    expect(page.locator("#charts path.range")).to_have_count(2)

    page.check("#drag-zooms")
    drag(page, 2700, 3400)
    expect(page.locator("#charts path.line")).to_have_count(2)
    page.check("#drag-finds")
    drag(page, 2995, 3105, charts)
    expect(page.locator("#likeness")).to_have_attribute("data-state", "found")
    expect(page.locator("#matches li")).to_have_count(len(repeats) - 1)
    page.click("#reset")
    expect(page.locator("#charts > svg").first.locator(".mark.similar")).to_have_count(
        len(repeats) - 1
    )
    listed = [line.split(",") for line in kalta(*command(page, "search")).splitlines()[1:]]
    assert sorted(int(row[0]) for row in listed) == pytest.approx(repeats, abs=8)

    with page.expect_download() as download:
        page.click("#save-pattern")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    events = map(json.loads, kalta(*command(page, "watch"), "--no-follow").splitlines())
    starts = {event["start"] for event in events if event["kind"] == "pattern"}
    assert sorted(starts) == pytest.approx(PLANTED, abs=8)

    page.locator("#closeness").fill("0.2")
    assert page.locator("#matches li").count() > 3


def test_a_scan_against_a_marked_range_is_that_of_the_command_shown(kalta, page, server):
    open_settled(page, server)
    drag(page, 4000, 8500)
    expect(page.locator("#likeness")).to_have_attribute("data-state", "found")
    page.click("#mark-normal")
    expect(page.locator("#scan-line")).to_contain_text("--normal 2024-03-", timeout=60_000)
    page.select_option("#rate", "0.01")
    expect(page.locator("#scan-line")).to_contain_text("rate 0.01 --normal", timeout=60_000)
    result = json.loads(kalta(*command(page, "scan"), "--json"))
    assert result == server.json("/findings")["findings"]["scan"]
    assert result["baseline"]
    assert sorted(each["start"] for each in result["anomalies"]) == pytest.approx(PLANTED, abs=30)
    page.fill("#window", "fortnight")
    page.click("#rescan")
    expect(page.locator("#trouble")).to_contain_text("--window")


def test_labels_outlast_a_reload_even_if_the_browser_forgets(page, server):
    open_settled(page, server)
    with page.expect_response(lambda response: "/labels" in response.url):
        page.locator("#anomalies .label").first.fill("<b>cavitation</b>")
    page.evaluate("localStorage.clear()")
    open_settled(page, server)
    expect(page.locator("#labels li")).to_contain_text("<b>cavitation</b>")


def test_matches_are_found_across_files(explore, tmp_path):
    for name, starts in {"a": (500,), "b": (7000, 12_000)}.items():
        (tmp_path / f"{name}.csv").write_text(as_csv(with_repeats(ord(name), starts)))
    server = explore("a.csv", "b.csv")
    found = server.json("/matches", channels=0, **{"from": 500 * 1800, "to": 599 * 1800})
    close = [match for match in found["matches"] if match["distance"] < 3]
    assert sorted((match["channels"], match["span"][0] / 1800) for match in close) == [
        ([0], 500),
        ([1], 7000),
        ([1], 12_000),
    ]


def test_a_sketch_holds_the_extremes_of_each_cell(explore, tmp_path):
    values = np.random.default_rng(5).normal(size=100_001)
    values[40_000:42_000] = np.nan
    np.save(tmp_path / "a.npy", values)
    server = explore("a.npy")
    sketch = server.json("/sketch", channel=0, cells=50, **{"from": 0, "to": 100_000})
    cells = np.split(values, range(0, 100_000, 1000))[1:]
    assert sketch["low"] == [None if np.isnan(x[0]) else x.min() for x in cells]
    assert sketch["high"] == [None if np.isnan(x[0]) else x.max() for x in cells]
    close = server.json("/sketch", channel=0, cells=50, **{"from": 10, "to": 20})
    assert (close["from"], close["values"]) == (9, list(values[9:22]))


def test_a_scan_can_be_cancelled(explore, tmp_path):
    np.save(tmp_path / "a.npy", cycles(3_000_000))
    server = explore("a.npy")
    assert server.ask("/cancel", "POST")[0] == 200
    assert server.settled_scan()["state"] == "cancelled"


def test_refuses_what_is_not_from_its_own_page(server, tmp_path):
    assert server.ask("/")[0] == 200
    for path in ("/", "/sketch", "/findings", "/labels"):
        assert server.ask(path, token="")[0] == server.ask(path, token="0" * 32)[0] == 403
    assert server.ask("/", headers={"Host": f"example.test:{server.port}"})[0] == 403
    assert server.ask("/cancel", "POST", headers={"Origin": "http://example.test"})[0] == 403
    assert server.ask("/labels", "POST", headers={"Content-Length": str(2**21)})[0] == 413
    assert server.ask("/labels", "POST", headers={"Transfer-Encoding": "chunked"})[0] == 411
    assert server.ask("/labels", "DELETE")[0] == 405
    assert server.ask("/my%20pump.csv")[0] == server.ask("/../my%20pump.csv")[0] == 404
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", server.port))
    assert [path.name for path in tmp_path.iterdir()] == ["my pump.csv"]


@pytest.mark.parametrize(
    ("path", "parameters", "message"),
    [
        ("/sketch", {"channel": 2, "cells": 100}, "no channel 2"),
        ("/sketch", {"channel": 0, "cells": 10**9}, "cells"),
        ("/sketch", {"channel": 0, "cells": 100, "from": "nan"}, "rising span"),
        ("/matches", {"channels": "0,0"}, "repeat"),
        ("/matches", {"channels": ""}, "no channel"),
        ("/matches", {"channels": 0, "to": 1800}, "too short"),
        ("/pattern", {"channels": 0, "from": -9, "to": -1}, "no rows"),
    ],
)
def test_a_bad_request_is_told_why(server, path, parameters, message):
    status, text = server.ask(path, **{"from": 0, "to": 90_000, **parameters})
    assert status == 400
    assert message in text


def test_a_port_in_use_is_refused(kalta, server):
    assert "in use" in kalta.refusal("explore", "my pump.csv", "--port", server.port)
