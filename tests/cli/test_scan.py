import json
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).parents[2] / "examples" / "ecg.csv"
TIMES = [datetime(2024, 1, 1) + timedelta(minutes=30 * i) for i in range(2000)]


def readings():
    values = 20 + np.sin(np.arange(len(TIMES)) * 2 * np.pi / 48)
    values += np.random.default_rng(1).normal(0, 0.05, len(TIMES))
    values[1200:1230] += 4
    return values.round(2)


def plain_file():
    return "timestamp,value\n" + "".join(
        f"{t},{v}\n" for t, v in zip(TIMES, readings(), strict=True)
    )


def scan(kalta, text, *flags):
    return json.loads(kalta("scan", "-", "--json", *flags, input=text))


def test_json_gives_the_rows_and_times_of_the_file(kalta):
    result = scan(kalta, plain_file(), "--top", 2)
    assert (result["window"], result["window_seconds"]) == (48, 86400)
    first, second = result["anomalies"]
    assert first["kind"] == "level"
    assert first["start"] <= 1215 < first["start"] + first["length"]
    assert first["time"] == TIMES[first["start"]].isoformat()
    assert first["score"] > 10 * second["score"]
    assert result["motifs"][0]["count"] == len(result["motifs"][0]["occurrences"]) > 30


def test_a_european_export_gives_the_same_answer(kalta):
    rows = [
        f"{t:%d.%m.%Y;%H:%M};7;{str(v).replace('.', ',')};ok\r\n"
        for t, v in zip(TIMES, readings(), strict=True)
    ]
    text = "\ufeffHalle 3\r\n\r\nDatum;Zeit;ID;Wert;Status\r\n" + "".join(rows)
    expected = scan(kalta, plain_file())
    assert scan(kalta, text) == {**expected, "column": "Wert"}


def test_takes_the_window_in_time(kalta):
    assert scan(kalta, plain_file(), "--window", "12h")["window"] == 24
    assert "too long" in kalta.refusal("scan", "-", "--window", "9w", input=plain_file())
    assert "not a length of time" in kalta.refusal("scan", "-", "--window", "soon", input="")


def test_shows_tables_and_keeps_notes_apart(kalta):
    result = kalta.run("scan", "-", input=plain_file())
    assert "Window: 48 samples (1 d), the period of the series" in result.stdout
    assert scan(kalta, plain_file())["anomalies"][0]["time"].replace("T", " ") in result.stdout
    assert "note:" not in result.stdout
    assert result.stderr.startswith("note: ")


def test_any_bytes_in_a_name_stay_harmless_text(kalta, tmp_path):
    (tmp_path / "odd.csv").write_bytes(plain_file().encode().replace(b"value", b"\x1b[2J\xb0C"))
    assert json.loads(kalta("scan", "odd.csv", "--json"))["column"] == "\x1b[2J\ufffdC"
    assert "\x1b" not in kalta("scan", "odd.csv", errors="replace")


def test_the_example_has_a_heartbeat(kalta):
    result = json.loads(kalta("scan", EXAMPLE, "--json"))
    assert 0.4 < result["window_seconds"] < 0.8
    assert sum(motif["count"] for motif in result["motifs"]) > 30
    assert len(result["anomalies"]) == 5
