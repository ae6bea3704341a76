"""Print a benchmark's rows as a Markdown table, and draw its speed-ups.

A cell written by `times` is a speed-up over a peer, and becomes a bar. As a program, this file
copies a Markdown table from standard input and draws it: `benchmark | table.py --chart FILE.svg`.
"""

from __future__ import annotations

import argparse
import math
import re
import sys
from pathlib import Path

SIGN = "\N{MULTIPLICATION SIGN}"


def times(ratio: float) -> str:
    """Return a speed-up as a cell."""
    return f"{ratio:.0f}{SIGN}" if ratio >= 100 else f"{ratio:.{1 if ratio >= 2 else 2}f}{SIGN}"


def geometric_mean(ratios: list[float]) -> float:
    """Return the average that suits speed-ups."""
    return math.exp(sum(map(math.log, ratios)) / len(ratios))


def add_chart_option(parser: argparse.ArgumentParser) -> None:
    """Declare the --chart flag that every benchmark takes."""
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the speed-ups")


class Table:
    """Rows are printed as they come, so a long run can be watched."""

    def __init__(self, *columns: str, label_columns: int = 1) -> None:
        """Print the header. The first `label_columns` cells of a row name its bars."""
        self._columns = columns
        self._label_columns = label_columns
        self._bars: list[tuple[str, float]] = []
        print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|", flush=True)

    def add(self, *cells: object) -> None:
        """Print a row. A float keeps three digits."""
        texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
        print("|", " | ".join(texts), "|", flush=True)
        label = ", ".join(text.strip("*`") for text in texts[: self._label_columns] if text)
        for column, text in zip(self._columns, texts, strict=False):
            if ratio := re.fullmatch(rf"\**([\d.]+)[{SIGN}x]\**", text):
                self._bars.append((f"{label}: {column}", float(ratio[1])))

    def chart(self, path: Path | None, title: str = "") -> None:
        """Draw a bar for each speed-up, if there is a path."""
        if path is None or not self._bars:
            return
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        labels, ratios = zip(*self._bars, strict=True)
        figure = Figure(figsize=(8, 1.2 + 0.24 * len(ratios)), layout="constrained")
        axes = figure.subplots()
        colours = ["#2a78b5" if ratio >= 1 else "#c8483c" for ratio in ratios]
        bars = axes.barh(range(len(ratios)), [r - 1 for r in ratios], left=1, color=colours)
        axes.bar_label(bars, [times(ratio) for ratio in ratios], padding=3)
        axes.set_yticks(range(len(ratios)), labels)
        axes.set(xscale="log", xlabel="Times faster", title=title, ylim=(len(ratios) - 0.4, -0.6))
        axes.set_xlim(min(1, min(ratios) / 1.5), 1.6 * max(1, *ratios))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.spines[["top", "right"]].set_visible(False)
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "kalta"}):
            figure.savefig(path, metadata={"Date": None})


def main() -> None:
    """Copy and draw the table on standard input."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_chart_option(parser)
    parser.add_argument("--title", default="")
    parser.add_argument("--label-columns", type=int, default=1)
    arguments = parser.parse_args()
    table = None
    for line in sys.stdin:
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if not line.startswith("|"):
            print(line, end="", flush=True)
        elif table is None:
            table = Table(*cells, label_columns=arguments.label_columns)
        elif set(line.strip()) - set("|-: "):
            table.add(*cells)
    if table is not None:
        table.chart(arguments.chart, arguments.title)


if __name__ == "__main__":
    main()
