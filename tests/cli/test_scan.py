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
    assert first["time"] == TIMES[first["start"]].isoformat()
    assert (first["start"], first["length"]) == (1200, 30)
    assert (result["verdict"], first["significant"], second["significant"]) == (
        "unusual",
        True,
        False,
    )
    (lead,) = first["contributors"]
    assert (lead["channel"], lead["share"]) == ("value", 1)
    assert lead["observed"] - lead["expected"] == pytest.approx(4, abs=0.1)
    assert result["motifs"][0]["count"] == len(result["motifs"][0]["occurrences"]) > 30


def test_a_european_export_gives_the_same_answer(kalta):
    rows = [
        f"{t:%d.%m.%Y;%H:%M};7;{str(v).replace('.', ',')};ok\r\n"
        for t, v in zip(TIMES, readings(), strict=True)
    ]
    text = "\ufeffHalle 3\r\n\r\nDatum;Zeit;ID;Wert;Status\r\n" + "".join(rows)
    found = scan(kalta, text.replace("Wert", "value"))
    assert {**found, "notes": []} == scan(kalta, plain_file())
    assert all(name in str(found["notes"]) for name in ("Halle 3", "'ID'", "'Status'"))


def test_takes_the_window_in_time(kalta):
    assert scan(kalta, plain_file(), "--window", "12h")["window"] == 24
    assert "too long" in kalta.refusal("scan", "-", "--window", "9w", input=plain_file())
    assert "not a length of time" in kalta.refusal("scan", "-", "--window", "soon", input="")


def test_shows_tables_and_keeps_notes_apart(kalta):
    result = kalta.run("scan", "-", input=plain_file().replace(",20.0\n", ",\n"))
    assert result.stdout.startswith("Unusual: 1 anomaly is significant.\n")
    significant, others = result.stdout.split("merely the least typical")
    assert ("1200-1229" in significant, "1200-1229" in others) == (True, False)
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


def test_fails_on_an_anomaly_only_if_asked(kalta):
    assert kalta.run("scan", "-", input=plain_file()).returncode == 0
    result = kalta.run("scan", "-", "--fail-on-anomaly", "--csv", input=plain_file())
    assert result.returncode == 3
    assert "verdict: Unusual" in result.stderr
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [row["significant"] for row in rows] == ["true"] + ["false"] * 4
    assert kalta("scan", "-", "--fail-on-anomaly", input=as_csv(cycles())).startswith(
        "Nothing unusual"
    )


@pytest.mark.parametrize("cell", ["0", ""])
def test_a_dead_column_of_a_file_is_not_passed_over(kalta, tmp_path, cell):
    (tmp_path / "good.csv").write_text(
        as_csv(np.column_stack([cycles(seed=2), cycles(seed=3)]), "time,flow,level")
    )
    text = (
        as_csv(cycles(), "time,flow")
        .replace("\n", f",{cell}\n")
        .replace(f"flow,{cell}", "flow,level")
    )
    result = scan(kalta, text, "--fail-on-anomaly")
    assert (result["verdict"], len(result["unexamined"])) == ("incomplete", 1)
    (anomaly,) = scan(kalta, text, "--baseline", "good.csv")["anomalies"]
    assert (anomaly["channel"], anomaly["start"], anomaly["length"]) == ("level", 0, 2400)


def test_writes_a_score_for_each_row_as_given(kalta, tmp_path):
    header, *lines = plain_file().splitlines()
    lines[7] = lines[7].split(",")[0] + ","
    result = scan(
        kalta, "\n".join([header, *reversed(lines)]), "--scores", "s.csv", "--report", "r.html"
    )
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert [(int(row["row"]), row["time"]) for row in rows] == [
        (i, t.isoformat()) for i, t in enumerate(reversed(TIMES))
    ]
    assert [i for i, row in enumerate(rows) if not row["score"]] == [1992]
    high = [i for i, row in enumerate(rows) if float(row["score"] or 0) > result["threshold"]]
    assert high == list(range(770, 800))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r.html", "s.csv"]


def test_refuses_scores_that_would_overwrite_something(kalta, tmp_path):
    (tmp_path / "a.csv").write_text(plain_file())
    assert "also an input" in kalta.refusal("scan", "a.csv", "--scores", "a.csv")
    assert "same file" in kalta.refusal("scan", "a.csv", "--scores", "x", "--report", "./x")
    assert "cannot write" in kalta.refusal("scan", "a.csv", "--scores", "none/x", "--report", "r")
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
