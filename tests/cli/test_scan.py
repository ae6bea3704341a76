import csv
import json
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from readings import as_csv, cycles, with_odd_shape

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
    assert scan(kalta, text.replace("Wert", "value")) == scan(kalta, plain_file())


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
    assert json.loads(kalta("scan", "odd.csv", "--json"))["channels"] == ["\x1b[2J\ufffdC"]
    assert "\x1b" not in kalta("scan", "odd.csv", errors="replace")


def test_the_example_has_a_heartbeat(kalta):
    result = json.loads(kalta("scan", EXAMPLE, "--json"))
    assert 0.4 < result["window_seconds"] < 0.8
    assert sum(motif["count"] for motif in result["motifs"]) > 30
    assert len(result["anomalies"]) == 5


def test_a_formula_in_a_name_stays_text_in_csv(kalta):
    text = plain_file().replace("value", '"=cmd(""a"",1)"')
    rows = list(csv.DictReader(kalta("scan", "-", "--csv", input=text).splitlines()))
    assert [row["channel"] for row in rows] == ['\'=cmd("a",1)'] * 5
    assert int(rows[0]["start"]) == scan(kalta, text)["anomalies"][0]["start"]


def test_scans_all_columns_or_those_named(kalta):
    values = np.column_stack([cycles(), cycles(seed=2), with_odd_shape(cycles(seed=3), 480)])
    text = as_csv(values, "time,a,b,c")
    assert scan(kalta, text)["anomalies"][0]["channel"] == "c"
    assert scan(kalta, text, "-c", "b", "-c", 1)["channels"] == ["b", "a"]


@pytest.mark.parametrize("order", [sorted, list], ids=["interleaved", "in blocks"])
def test_scans_each_sensor_of_a_long_file_on_its_own(kalta, order):
    sensors = {"north": cycles(2000) * 9, "south": readings()}
    rows = order(
        f"{t},{name},{v}" for name in sensors for t, v in zip(TIMES, sensors[name], strict=True)
    )
    first = scan(kalta, "\n".join(["time,sensor,value", *rows]))["anomalies"][0]
    assert first["channel"] == "south"
    assert first["time"] == scan(kalta, plain_file())["anomalies"][0]["time"]
    assert rows[first["start"]].startswith(first["time"].replace("T", " ") + ",south")


def test_with_a_baseline_nothing_unusual_is_an_answer(kalta, tmp_path):
    (tmp_path / "good.csv").write_text(as_csv(cycles(seed=2)))
    flags = ["--baseline", "good.csv"]
    assert "Nothing unusual." in kalta("scan", "-", *flags, input=as_csv(cycles()))
    result = scan(kalta, as_csv(with_odd_shape(cycles(), 480)), *flags)
    assert (len(result["anomalies"]), result["false_alarm_rate"]) == (1, 0.05)
    assert "add --baseline" in kalta.refusal("scan", "good.csv", "--false-alarm-rate", 0.1)
