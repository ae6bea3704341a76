"""Stretches of a file that are named by a range: search --like and scan --normal."""

import csv
import json

import numpy as np
import pytest
from readings import as_csv, cycles, with_odd_shape

ODD = with_odd_shape(cycles(), 480, 1440)


def matches(kalta, *arguments):
    return list(csv.DictReader(kalta("search", *arguments, "--top", 2).splitlines()))


@pytest.mark.parametrize(
    ("text", "like"),
    [
        (as_csv(ODD), "480..527"),
        (as_csv(ODD), "2024-01-11..2024-01-11"),
        (as_csv(ODD), "2024-01-11 00:00..2024-01-11T23:30:00"),
        ("\n".join(map(str, ODD)), "480..527"),
        ("time_s,value\n" + "".join(f"{i / 4},{x}\n" for i, x in enumerate(ODD)), "2min..131.75"),
    ],
    ids=["rows", "day", "times", "bare", "seconds"],
)
def test_like_takes_rows_or_times(kalta, text, like):
    (kalta.folder / "a.csv").write_text(text)
    found = matches(kalta, "a.csv", "--like", like)
    assert [(row["start"], row["length"]) for row in found] == [("480", "48"), ("1440", "48")]
    assert float(found[0]["distance"]) < 1e-5


def test_several_columns_must_all_match(kalta):
    values = np.column_stack([with_odd_shape(cycles(), 480, 960, 1440), ODD])
    (kalta.folder / "a.csv").write_text(as_csv(values, "timestamp,flow,heat"))
    (kalta.folder / "q.csv").write_text(as_csv(values[480:528, ::-1], "timestamp,heat,flow"))
    for query in (["--like", "480..527"], ["q.csv"]):
        found = matches(kalta, "a.csv", *query, "-c", "flow", "-c", "heat")
        assert [row["start"] for row in found] == ["480", "1440"]


def test_among_files_of_one_time_the_id_must_be_named(kalta):
    (kalta.folder / "a.csv").write_text(as_csv(with_odd_shape(cycles(seed=2), 960)))
    (kalta.folder / "b.csv").write_text(as_csv(with_odd_shape(cycles(), 480)))
    search = ["a.csv", "b.csv", "--like", "2024-01-11..2024-01-11"]
    assert "--like-id" in kalta.refusal("search", *search)
    found = matches(kalta, *search, "--like-id", "b")
    assert [(row["id"], row["time"][:10]) for row in found] == [
        ("b", "2024-01-11"),
        ("a", "2024-01-21"),
    ]


@pytest.mark.parametrize(
    ("like", "message"),
    [
        ("480", "use FROM..TO"),
        ("527..480", "rising"),
        ("0..2400", "0 to 2399"),
        ("2030-01-01..", "the times run from"),
        ("soon..later", "use a time such as"),
        ("5..6", "too short"),
        ("90..120", "no value in row 100"),
        ("200..210", "constant"),
    ],
)
def test_a_bad_range_is_refused(kalta, like, message):
    values = ODD.copy()
    values[100], values[200:220] = np.nan, 3
    (kalta.folder / "a.csv").write_text(as_csv(values))
    assert message in kalta.refusal("search", "a.csv", "--like", like)


def test_normal_is_a_baseline_from_the_file_itself(kalta):
    values = cycles()
    values[1000:] += 2
    (kalta.folder / "a.csv").write_text(as_csv(values))
    (kalta.folder / "good.csv").write_text(as_csv(values[:960]))
    found = json.loads(kalta("scan", "a.csv", "--normal", "..2024-01-20", "--json"))
    assert found == json.loads(kalta("scan", "a.csv", "--baseline", "good.csv", "--json"))
    assert [(each["start"], each["length"]) for each in found["anomalies"]] == [(1000, 1400)]


@pytest.mark.parametrize("is_later", [True, False])
def test_one_id_is_normal_for_its_later_runs_but_not_for_its_neighbors(kalta, is_later):
    first, second = as_csv(cycles(960)), as_csv(cycles(960, seed=2) + 2)
    second = second.replace("2024", "2025") if is_later else second
    rows = [
        f"{id},{row}"
        for id, text in zip("ab", (first, second), strict=True)
        for row in text.splitlines()[1:]
    ]
    (kalta.folder / "a.csv").write_text("\n".join(["run,timestamp,value", *rows]))
    found = json.loads(kalta("scan", "a.csv", "--id-column", "run", "--normal", "0..959", "--json"))
    assert found["verdict"] == ("unusual" if is_later else "incomplete")
    assert found["channels"] == (["a", "b"] if is_later else ["a"])
