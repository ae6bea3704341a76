"""A scan's result as a page, in a notebook and in a plot."""

from __future__ import annotations

import html
import os
import tempfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._core import scan as core
from kalta._errors import InvalidArgument
from kalta._result import check_pickle_version, x_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from kalta._scan import ScanResult

LARGEST_PAGE_IN_NOTEBOOK = 3_000_000
MOST_ROWS_IN_NOTEBOOK = 20


class Scanned:
    """The data behind a result. A pickle keeps only the page and the most unusual channel."""

    _PICKLE_VERSION = 1

    def __init__(self, scanning: core.Scanning, title: str, lead: int) -> None:
        self._scanning: core.Scanning | None = scanning
        self._title, self._lead = title, lead
        self._page = b""
        self._readings: dict[str, Any] = {}

    def page(self) -> bytes:
        return self._scanning.page(self._title) if self._scanning else zlib.decompress(self._page)

    def readings(self, channel: int) -> dict[str, Any]:
        if self._scanning:
            return self._scanning.readings(channel)
        if channel != self._lead:
            raise InvalidArgument(
                "a pickled result holds only its most unusual channel; scan again to plot another"
            )
        return self._readings

    def __getstate__(self) -> tuple[int, int, bytes, dict[str, Any]]:
        page = zlib.compress(self.page())
        return self._PICKLE_VERSION, self._lead, page, self.readings(self._lead)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        check_pickle_version(self, state[0], self._PICKLE_VERSION)
        self._scanning, (self._lead, self._page, self._readings) = None, state[1:]


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """The file appears whole or not at all."""
    destination = Path(path).resolve()
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".kalta-") as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        draft.replace(destination)


def _row(tag: str, *cells: object) -> str:
    texts = (f"{cell:.4g}" if isinstance(cell, float) else html.escape(str(cell)) for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


def notebook_html(result: ScanResult, page: bytes | None) -> str:
    """The verdict and the list show even where a notebook runs no scripts."""
    parts = [f"<p><b>{html.escape(result.summary or 'Anomalies')}</b></p>"]
    parts += [f"<p>Not examined: {html.escape(part)}</p>" for part in result.unexamined or []]
    rows = []
    for each in result.anomalies[:MOST_ROWS_IN_NOTEBOOK]:
        where = f"row {each.start}" if each.time is None else each.time
        standing = {True: "significant", False: "not significant", None: ""}[each.significant]
        lead = each.contributors[0] if each.contributors else None
        values = (lead.expected, lead.observed) if lead else ("", "")
        rows.append(
            _row("td", where, each.length, each.channel, each.kind, each.score, standing, *values)
        )
    if rows:
        header = _row("th", "From", "Rows", "Channel", "Kind", "Score", "", "Expected", "Observed")
        parts.append(f"<table>{header}{''.join(rows)}</table>")
    if len(rows) < len(result.anomalies):
        parts.append(f"<p>The first {len(rows)}; to_frame() has all {len(result.anomalies)}.</p>")
    if page and len(page) <= LARGEST_PAGE_IN_NOTEBOOK:
        parts.append(
            '<iframe title="Report" sandbox="allow-scripts allow-downloads" '
            'style="width:100%;height:560px;border:0" '
            f'srcdoc="{html.escape(page.decode())}"></iframe>'
        )
    elif page:
        parts.append("<p>save_report() writes a page with the charts.</p>")
    return "".join(parts)


def draw_readings(ax: Axes, result: ScanResult, readings: dict[str, Any], name: str) -> None:
    rows, values, holes = readings["rows"], readings["values"], readings["holes"]
    # The line breaks where time has a hole.
    rows, values = np.insert(rows, holes, rows[holes]), np.insert(values, holes, np.nan)
    ax.plot(x_axis(result.time, rows.max() + 1)[rows], values, linewidth=0.8)
    ax.set_ylabel(name, parse_math=False)
    ax.set_title(result.summary or "", parse_math=False, loc="left", fontsize="medium", wrap=True)


def draw_findings(ax: Axes, result: ScanResult, channel: str | None) -> None:
    """Those of one channel, or with None of all."""
    ends = [each.start + each.length for each in result.anomalies]
    x = x_axis(result.time, max([0, *ends, *(each.start + 1 for each in result.regime_changes)]))
    for anomaly, end in zip(result.anomalies, ends, strict=True):
        if channel in (None, anomaly.channel, *(each.channel for each in anomaly.contributors)):
            colour = "tab:purple" if anomaly.kind == "shape" else "tab:orange"
            colour = "grey" if anomaly.significant is False else colour
            ax.axvspan(x[anomaly.start], x[end - 1], color=colour, alpha=0.25)
    for change in result.regime_changes:
        if channel in (None, change.channel):
            ax.axvline(x[change.start], color="grey", linestyle="--")
