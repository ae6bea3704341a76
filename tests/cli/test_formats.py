"""What is particular to each format, and to many files."""

import datetime
import decimal
import gzip
import json
import resource
import wave

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from table_files import PACKERS, zipped

import kalta as package

TIMES = pd.date_range("2024-01-10", periods=240, freq="h")
FRAME = pd.DataFrame({"time": TIMES, "flow": np.random.default_rng(3).normal(20, 2, 240).round(2)})
TEXT = FRAME.to_csv(index=False).encode()


def read(tmp_path, content, **options):
    (tmp_path / "data").write_bytes(content)
    return package.read_table(tmp_path / "data", **options)


def assert_is_frame(table):
    np.testing.assert_array_equal(table.time, TIMES)
    np.testing.assert_array_equal(table.columns["flow"], FRAME.flow)


def test_wav_gives_each_channel_with_its_times(tmp_path):
    samples = np.random.default_rng(1).integers(-(2**15), 2**15, (500, 2), np.int16)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    table = package.read_table(tmp_path / "a.wav")
    np.testing.assert_array_equal(np.stack(list(table.columns.values()), 1), samples / 2**15)
    assert table.time[8] == np.timedelta64(1, "ms")


def test_a_workbook_gives_its_largest_sheet_and_names_the_others(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    book.active.title = "About"
    for row in [("serial",), (7,), (3,), (9,)]:
        book.active.append(row)
    sheet = book.create_sheet("Log")
    sheet.append([None, "day", "clock", "flow"])
    for time, flow in FRAME.itertuples(index=False):
        sheet.append([None, time.date(), time.time(), flow])
    book.save(tmp_path / "a.xlsx")
    table = package.read_table(tmp_path / "a.xlsx")
    assert_is_frame(table)
    assert "left out 'About'" in str(table.notes)
    assert package.read_table(tmp_path / "a.xlsx", sheet="about").columns["serial"][2] == 9


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"n": 1, "hourly": {"time": list(map(str, TIMES)), "flow": list(FRAME.flow)}}),
        FRAME.to_json(orient="records", date_format="iso"),
        "Export\n\n" + FRAME.to_json(orient="records", lines=True, date_format="iso") + '{"time',
    ],
    ids=["columns", "records", "lines with a title and a broken end"],
)
def test_json_in_its_usual_shapes(tmp_path, text):
    assert_is_frame(read(tmp_path, text.encode()))


def test_json_may_nest_lack_keys_and_hold_nan(tmp_path):
    lines = b'{"a":{"x":1.5}}\n{"a":{"x":NaN},"b":2}\n{"a":{"x":"3"},"b":null}\n{"b":7,"a":{"x":2}}'
    table = read(tmp_path, lines, all_readings=True)
    np.testing.assert_array_equal(table.columns["a.x"], [1.5, np.nan, 3, 2])
    np.testing.assert_array_equal(table.columns["b"], [np.nan, 2, np.nan, 7])


def test_parquet_in_every_type(tmp_path):
    columns = {
        "time": pa.array(
            [1_704_067_200, 1_704_070_800, 1_720_000_000], pa.timestamp("s", "Europe/Paris")
        ),
        "small": pa.array([3, None, -1], pa.int8()),
        "half": pa.array(np.array([1.5, -2, 0.25], np.float16)),
        "exact": [decimal.Decimal("-1.25"), None, decimal.Decimal("12345678901234567890.50")],
        "on": [True, False, None],
        "nested": [[1], [2], [3]],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    table = package.read_table(tmp_path / "a.parquet", all_readings=True)
    expected = [[3, np.nan, -1], [1.5, -2, 0.25], [-1.25, np.nan, 1.2345678901234567e19]]
    np.testing.assert_array_equal(list(table.columns.values()), [*expected, [1, 0, np.nan]])
    assert (table.zone, table.utc_offsets.tolist()) == ("Europe/Paris", [60, 60, 120])
    assert table.unread == ["column 'nested' cannot be read"]


def test_only_the_wanted_columns_of_parquet_are_read(kalta, tmp_path):
    path = tmp_path / "a.parquet"
    FRAME.assign(other=FRAME.flow * 2)[["other", "time", "flow"]].to_parquet(path)
    chunk = pq.read_metadata(path).row_group(0).column(0)
    with path.open("r+b") as file:
        file.seek(chunk.dictionary_page_offset)
        file.write(b"\xff" * chunk.total_compressed_size)
    assert_is_frame(package.read_table(path, 2))
    assert "cannot be read" in kalta.refusal("scan", "a.parquet")


def test_arrays_keep_what_looks_like_a_code(tmp_path):
    coded = FRAME.assign(flow=FRAME.flow.mask(FRAME.index % 10 == 0, -9999))
    assert read(tmp_path, coded.to_parquet()).columns["flow"][0] == -9999
    assert package.read_table(coded).columns["flow"][0] == -9999
    assert np.isnan(package.read_table(coded, missing=-9999).columns["flow"][0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", ".xls"),
        (b"SQLite format 3\0", "SQLite"),
        (b"TDSm\x0e\0\0\0", "TDMS"),
        (b"%PDF-1.7\n", "PDF"),
        (b'<?xml version="1.0"?><a>1</a>', "XML"),
        (zipped(**{"META-INF/manifest.xml": ""}), ".ods"),
        (b'{"a": {"0": 1.5}}', "no array"),
        (b'[{"a": 1}, {"a": ', "JSON is not valid"),
        (b"RIFF\0\0\0\0WAVEjunk", "WAV"),
        (FRAME.to_parquet()[:-20], "damaged or cut short"),
        (gzip.compress(TEXT)[:-6] + b"\0" * 6, "damaged"),
        *[(pack(TEXT)[:400], "cut short") for name, pack in PACKERS.items() if name != "tar"],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_name(kalta, tmp_path, content, cause):
    (tmp_path / "data").write_bytes(content)
    assert cause in kalta.refusal("scan", "data")


def test_a_header_may_start_like_a_format(tmp_path):
    assert list(read(tmp_path, b"PAR1,ORC\n1,5\n7,2\n3,3\n").columns) == ["PAR1", "ORC"]


@pytest.mark.parametrize("packer", ["gzip", "zstd", "xz"])
@pytest.mark.parametrize("is_piped", [False, True])
def test_an_archive_past_the_limit_is_refused_early(kalta, tmp_path, packer, is_piped):
    bomb = PACKERS[packer]((b"1.5" + b" " * 60 + b"\n") * 2**18) * 1024
    (tmp_path / "bomb").write_bytes(bomb)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))

    with (tmp_path / "bomb").open() as file:
        message = kalta.refusal("scan", "-" if is_piped else "bomb", stdin=file, preexec_fn=cap)
    # A pipe does not show its size, so the memory may run out first.
    assert "limit of 8 GiB" in message or (is_piped and "GB of memory" in message)


def write_days(folder, frame, name):
    for day, rows in frame.groupby(frame.time.dt.date):
        path = folder / name.format(day)
        path.parent.mkdir(exist_ok=True)
        rows.to_csv(path, index=False, date_format="%d/%m/%Y %H:%M")


def test_parts_of_one_recording_are_joined_in_time(kalta, tmp_path):
    write_days(tmp_path, FRAME, "logs/{:%a%d}.csv")
    (tmp_path / "logs/README.md").write_text("Ten days of flow.\n")
    table = package.read_table(tmp_path / "logs")
    assert_is_frame(table)
    assert (table.ids, table.unread) == ([], [])
    assert "README.md" in str(table.notes)
    paths = sorted((tmp_path / "logs").glob("*.csv"))
    assert json.loads(kalta("scan", *paths, "--json"))["rows"] == 240
    assert len(package.read_table(paths, id_column="file").ids) == 10
    assert "also an input" in kalta.refusal("scan", "logs", "--scores", paths[0])


def test_rows_that_two_exports_share_count_once(tmp_path):
    parts = {"b.csv": FRAME[:150].to_csv(index=False), "a.csv": FRAME[100:].to_csv(index=False)}
    assert_is_frame(read(tmp_path, zipped(**parts)))


def test_other_files_become_series_named_after_them(tmp_path):
    for number in (1, 2):
        frame = FRAME.assign(flow=FRAME.flow * number)
        write_days(tmp_path, frame, f"logs/pump_{number}_{{}}.csv")
    series = package.read_table(tmp_path / "logs").by_id()
    assert list(series) == ["pump_1", "pump_2"]
    assert_is_frame(series["pump_1"])

    FRAME.to_csv(tmp_path / "inlet.csv", index=False)
    FRAME.assign(heat=FRAME.flow + 1, flow=FRAME.flow * 3).to_parquet(tmp_path / "boiler.parquet")
    found = package.scan([tmp_path / "inlet.csv", tmp_path / "boiler.parquet"])
    assert sorted(found.channels) == ["boiler flow", "boiler heat", "inlet flow"]
    assert not found.unexamined


def test_a_file_that_cannot_be_read_leaves_the_verdict_open(kalta, tmp_path):
    write_days(tmp_path, FRAME, "logs/{}.csv")
    (tmp_path / "logs/2024-01-19.csv").write_bytes(b"\0" * 100)
    found = json.loads(kalta("scan", "logs", "--json"))
    assert (found["verdict"], found["rows"]) == ("incomplete", 216)
    assert "2024-01-19" in kalta.refusal("scan", *(tmp_path / "logs").iterdir())


def test_inspect_says_what_was_read_as_what(kalta, tmp_path):
    frame = FRAME.assign(state="ok").drop(range(100, 110))
    (tmp_path / "a.csv").write_text("Pump 4\n" + frame.to_csv(sep=";"))
    found = json.loads(kalta("inspect", "a.csv", "--json"))
    roles = [(each["role"], each["is_used"]) for each in found["columns"]]
    assert roles == [("counter", False), ("time", True), ("reading", True), ("label", False)]
    assert all(each["reason"] and each["option"] for each in found["columns"])
    assert {"subject": "header", "value": "line 2", "option": "--header-row"} in found["guesses"]
    (series,) = found["series"]
    assert (series["start"], series["step_seconds"]) == (TIMES[0].isoformat(), 3600)
    assert series["gaps"][0]["seconds"] == datetime.timedelta(hours=11).total_seconds()
    assert package.inspect(tmp_path / "a.csv").series[0].gaps[0].after == TIMES[99].isoformat()
    text = kalta("inspect", "a.csv")
    assert all(part in text for part in ("counter, not used", "--separator", "11 h", "Pump 4"))
