"""A scan's report, notebook display and plot."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from readings import cycles, times, with_odd_shape

import kalta

NAME = "<b>$heat^$</b>"


@pytest.fixture
def frame():
    columns = {"flow": cycles(), NAME: with_odd_shape(cycles(seed=2), 480)}
    return pd.DataFrame(columns, index=times(2400))


def test_the_report_is_that_of_the_command(request, tmp_path, frame):
    frame.to_csv(tmp_path / "a.csv", index_label="time")
    request.getfixturevalue("kalta")("scan", "a.csv", "--report", "command.html")
    kalta.scan(tmp_path / "a.csv").save_report(tmp_path / "python.html")
    assert (tmp_path / "python.html").read_text() == (tmp_path / "command.html").read_text()
    assert len(list(tmp_path.iterdir())) == 3


def test_plot_draws_the_most_unusual_channel_as_it_was_scanned(frame):
    result, values = kalta.scan(frame[::-1]), frame[NAME].to_numpy().copy()
    frame.iloc[:] = 0
    ax = result.plot(Figure().subplots())
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), values)
    assert ax.get_ylabel() == NAME
    assert len(ax.patches) > 0
    ax.figure.canvas.draw()
    assert result.plot(Figure().subplots(), "flow").get_ylabel() == "flow"
    with pytest.raises(ValueError, match="no channel 'mass'"):
        result.plot(channel="mass")


def test_plot_only_marks_axes_that_have_a_plot(frame):
    ax = Figure().subplots()
    ax.plot(frame["flow"])
    result = kalta.scan(frame)
    result.plot(ax)
    assert (len(ax.lines), len(ax.patches)) == (1, len(result.anomalies))


def test_a_pickle_keeps_the_report_and_the_plot(frame):
    result = kalta.scan(frame)
    loaded = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert loaded._repr_html_() == result._repr_html_()
    np.testing.assert_array_equal(
        loaded.plot(Figure().subplots()).lines[0].get_ydata(), frame[NAME]
    )
    with pytest.raises(ValueError, match="scan again"):
        loaded.plot(Figure().subplots(), "flow")


def test_a_notebook_shows_the_verdict_and_keeps_names_as_text(frame):
    result = kalta.scan(frame)
    shown = result._repr_html_()
    assert shown.startswith(f"<p><b>{result.summary}</b></p><table>")
    assert "<td>&lt;b&gt;$heat^$&lt;/b&gt;</td>" in shown
    assert NAME not in shown
    assert "<script" not in shown
