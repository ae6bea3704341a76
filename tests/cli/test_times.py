"""profile, search and features, and their Python forms, follow the times."""

import io

import naive_mining as naive
import numpy as np
import pandas as pd
import pytest

import kalta as package

pytestmark = pytest.mark.filterwarnings("ignore::kalta.DataWarning")

WALK = naive.walk(400).round(3)
HOURLY = pd.Series(WALK, pd.date_range("2024-01-01", periods=400, freq="h", name="time"), name="v")
HOLED = HOURLY.drop(HOURLY.index[[*range(150, 190), 300, 395]])


def run(kalta, tmp_path, command, series, *flags):
    series.to_csv(tmp_path / "a.csv")
    return pd.read_csv(io.StringIO(kalta(command, "a.csv", *flags)), float_precision="round_trip")


def naive_profile(series, window):
    """Windows are those of rows that follow each other by an hour."""
    spans = series.index[window - 1 :] - series.index[: 1 - window]
    is_whole = np.asarray(spans == pd.Timedelta(hours=window - 1))
    windows = naive.windows(series.to_numpy(), window, True)
    distances = np.linalg.norm(windows[:, None] - windows, axis=2)
    hours = np.asarray((series.index[: 1 - window] - series.index[0]) / pd.Timedelta(hours=1))
    is_pair = is_whole & is_whole[:, None] & (np.abs(hours - hours[:, None]) > window / 4)
    distances = np.where(is_pair, distances, np.inf)
    return distances.min(axis=1), np.where(is_whole, distances.argmin(axis=1), -1)


@pytest.mark.parametrize(
    "series",
    [HOLED, HOLED[::-1], HOLED.sample(frac=1, random_state=1)],
    ids=["in order", "reversed", "shuffled"],
)
def test_no_window_reaches_across_a_hole(kalta, tmp_path, series):
    distance, index = naive_profile(HOLED, 24)
    profile = package.matrix_profile(series, "1d")
    for found in (run(kalta, tmp_path, "profile", series, "-w", "1d"), profile.to_frame()):
        np.testing.assert_allclose(found["distance"], distance, atol=1e-6)
        np.testing.assert_array_equal(found["index"], index)
    assert list(profile.time) == list(HOLED.index[:-23])
    for motif in package.motifs(series, profile):
        assert np.isfinite(distance[motif.start]).all()
        assert index[motif.start[0]] == motif.start[1] or index[motif.start[1]] == motif.start[0]
    for other in (
        package.multichannel_profile(series.to_frame(), "1d").profiles[0],
        package.pan_profile(series, ["1d"]).profiles[0],
    ):
        assert np.isinf(other.distance[np.isinf(distance)]).all()


def test_the_times_can_be_ignored(kalta, tmp_path):
    expected = package.matrix_profile(HOLED.to_numpy()[::-1], 24).distance
    found = run(kalta, tmp_path, "profile", HOLED[::-1], "-w", 24, "--ignore-times")
    np.testing.assert_array_equal(found.distance, expected)
    profile = package.matrix_profile(HOLED[::-1], 24, ignore_times=True)
    np.testing.assert_array_equal(profile.distance, expected)
    assert profile.time[0] == HOLED.index[-1]


def test_what_the_times_changed_is_said(kalta, tmp_path):
    HOLED[::-1].to_csv(tmp_path / "a.csv")
    notes = kalta.run("profile", "a.csv", "-w", 24).stderr
    assert all(part in notes for part in ("newest to oldest", "3 gaps", "--ignore-times"))
    assert "at most 150" in kalta.refusal("profile", "a.csv", "-w", 160)
    with pytest.warns(package.DataWarning, match="3 gaps"):
        package.matrix_profile(HOLED, 24)


@pytest.mark.parametrize(
    ("times", "window", "rows"),
    [
        (pd.bdate_range("2024-01-01", periods=400).delete([40, 41, 117]), "4w", 20),
        (pd.date_range("2024-03-04 09:00", periods=400, freq="bh", tz="Europe/Paris"), "1w", 40),
        (pd.date_range("2024-01-01", periods=1000, freq="min")[np.arange(1000) % 30 < 12], 24, 24),
    ],
    ids=["weekends and holidays", "office hours", "bursts"],
)
def test_regular_closures_are_no_holes(times, window, rows):
    series = pd.Series(WALK[: len(times)], times[:400])
    profile = package.matrix_profile(series, window)
    expected = package.matrix_profile(series.to_numpy(), rows)
    np.testing.assert_array_equal(profile.distance, expected.distance)
    holed = package.matrix_profile(series.drop(series.index[200:263]), rows)
    assert np.isinf(holed.distance).sum() == rows - 1


def test_jitter_and_changes_of_the_clock_are_no_holes():
    jitter = pd.to_timedelta(np.random.default_rng(1).uniform(-18, 18, 400), "min")
    local = pd.date_range("2024-03-25", periods=400, freq="h", tz="Europe/Paris").tz_localize(None)
    for times in (HOURLY.index + jitter, local):
        assert np.isfinite(package.matrix_profile(pd.Series(WALK, times), 24).distance).all()


def test_a_match_lies_within_unbroken_time(kalta, tmp_path):
    days = pd.concat([day for _, day in HOLED.groupby(HOLED.index.date)][::-1])
    for query, is_there in ((HOLED.iloc[150:180], True), (HOLED.iloc[135:165], False)):
        np.savetxt(tmp_path / "q.txt", query)
        found = run(kalta, tmp_path, "search", days, "q.txt", "--radius", 1e-3)
        matches = package.search(query.to_numpy(), days, radius=1e-3)
        assert list(pd.to_datetime(found.time)) == list(matches.time) == [query.index[0]] * is_there
        assert (
            list(found.start)
            == list(matches.start)
            == [days.index.get_loc(query.index[0])] * is_there
        )
    with pytest.raises(ValueError, match="gap in its times"):
        package.search(HOLED.iloc[135:165], HOLED)


def test_each_id_of_a_long_file_is_a_series(kalta, tmp_path):
    wide = pd.DataFrame({"a": HOURLY, "b": 100 + HOURLY.to_numpy()[::-1]})
    long = wide.stack().rename("v").rename_axis(["time", "what"])
    np.savetxt(tmp_path / "q.txt", wide.b[50:80])
    found = run(kalta, tmp_path, "search", long, "q.txt", "-k", 1)
    assert (found.id[0], found.start[0], found.time[0]) == ("b", 101, "2024-01-03T02:00:00")
    matches = package.search(wide.b[50:80].to_numpy(), long.reset_index(), top=1)
    assert (matches.id, matches.start[0], matches.time[0]) == (["b"], 101, HOURLY.index[50])
    for flags, column in (([], "a"), (["--id", "b"], "b")):
        found = run(kalta, tmp_path, "profile", long, "-w", 24, *flags)
        np.testing.assert_allclose(
            found.distance, package.matrix_profile(wide[column], 24).distance
        )


def test_a_range_cuts_the_rows(kalta, tmp_path):
    flags = "--from", "2024-01-03", "--to", "2024-01-04", "-f", "length,mean"
    found = run(kalta, tmp_path, "features", HOURLY, *flags)
    assert (found.length[0], found["mean"][0]) == (48, pytest.approx(WALK[48:96].mean()))
    table = package.read_table(HOURLY, from_time=HOURLY.index[48], to_time="2024-01-04")
    np.testing.assert_array_equal(table.columns["v"], WALK[48:96])


@pytest.mark.parametrize(
    "command", [["profile", "-w", 24, "-o"], ["features", "-o"], ["scan", "--scores"]]
)
def test_the_output_may_not_be_standard_input(kalta, tmp_path, command):
    HOURLY.to_csv(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open() as file:
        assert "also an input" in kalta.refusal(command[0], "-", *command[1:], "a.csv", stdin=file)
    assert len(pd.read_csv(tmp_path / "a.csv")) == 400
