"""How often a scan is right on public labelled sets, each by its own benchmark's rule.

FOLDER holds any of ucr.npz, skab.npz, asd.npz, tssb.npz, tcpd.npz and motifs.npz. Each has the
arrays x0, x1, ... and `meta`, a JSON list with an object for each:

  ucr         `train` rows come first; the label runs from row `begin` to row `end`
  skab, asd   `train` rows come first; x has a column for each channel; y0, y1, ... mark rows
  tssb, tcpd  `truths` has each annotator's list of change points
  motifs      `occurrences` has the first row of each, and one past its last

In place of ucr.npz, FOLDER may hold the archive's own files, whose names give those three numbers.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from table import Table

import kalta

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Figures = Iterator[tuple[str, str]]


@dataclass
class Recording:
    values: Floats
    meta: dict[str, Any]
    flags: Flags | None = None


def read_set(folder: Path, name: str) -> list[Recording]:
    if (path := folder / f"{name}.npz").exists():
        data = np.load(path)
        return [
            Recording(data[f"x{i}"].astype(float), meta, data.get(f"y{i}"))
            for i, meta in enumerate(json.loads(str(data["meta"])))
        ]
    found = []
    for path in sorted(folder.rglob("*_UCR_Anomaly_*.txt")) if name == "ucr" else []:
        numbers = map(int, path.stem.split("_")[-3:])
        meta = dict(zip(("train", "begin", "end"), numbers, strict=True))
        found.append(Recording(np.loadtxt(path).ravel(), meta))
    return found


def share(flags: list[bool]) -> str:
    return f"{np.mean(flags):.1%}"


def middle(anomaly: kalta.Anomaly) -> int:
    return anomaly.start + anomaly.length // 2


def ucr_answers(recording: Recording) -> list[bool]:
    values, meta = recording.values, recording.meta
    train, slack = meta["train"], max(meta["end"] - meta["begin"] + 1, 100)

    def any_hits(anomalies: list[kalta.Anomaly], first_row: int = 0) -> bool:
        rows = range(meta["begin"] - slack, meta["end"] + slack + 1)
        return any(first_row + middle(each) in rows for each in anomalies)

    def scan(data: Floats, baseline: Floats | None = None) -> kalta.ScanResult:
        return kalta.scan(data, baseline=baseline, top=10, motifs=0)

    alone = scan(values).anomalies
    return [
        any_hits([each for each in alone if middle(each) >= train][:1]),
        any_hits([each for each in alone if each.significant]),
        scan(values[:train]).verdict == "unusual",
        any_hits(scan(values[train:], values[:train]).anomalies[:1], train),
        scan(values[train // 2 : train], values[: train // 2]).verdict == "unusual",
    ]


def ucr(recordings: list[Recording]) -> Figures:
    names = (
        "the top anomaly of the test part is the label",
        "the label is significant",
        "healthy parts called unusual",
        "with a baseline, the label is significant and first",
        "with a baseline, healthy halves called unusual",
    )
    answers = np.array([ucr_answers(each) for each in recordings])
    return zip(names, map(share, answers.T), strict=True)


def average_precision(truth: Flags, scores: Floats) -> float:
    """The mean, over the marked rows, of the share of marked ones among all that score as high."""
    marked = scores[truth]

    def as_high(among: Floats) -> Floats:
        return np.asarray(len(among) - np.searchsorted(np.sort(among), marked), float)

    return float(np.mean(as_high(marked) / as_high(scores)))


def channels(recordings: list[Recording]) -> Figures:
    truths, flags, precisions = [], [], []
    for each in recordings:
        train = each.meta["train"]
        result = kalta.scan(each.values[train:], baseline=each.values[:train], top=1000, motifs=0)
        assert each.flags is not None
        assert result.scores is not None
        truths.append(each.flags[train:].astype(bool))
        flags.append(np.zeros(len(result.scores), bool))
        for anomaly in result.anomalies:
            flags[-1][anomaly.start : anomaly.start + anomaly.length] = True
        precisions.append(average_precision(truths[-1], np.nan_to_num(result.scores)))
    truth, flagged = np.concatenate(truths), np.concatenate(flags)
    yield "F1 of the rows", f"{2 * np.sum(truth & flagged) / (truth.sum() + flagged.sum()):.3f}"
    yield "healthy rows flagged", f"{flagged[~truth].mean():.1%}"
    yield "average precision of the scores", f"{np.mean(precisions):.3f}"


def overlap(a: range, b: range) -> float:
    """Intersection over union."""
    both = max(min(a.stop, b.stop) - max(a.start, b.start), 0)
    return both / (len(a) + len(b) - both)


def segments(changes: list[int], rows: int) -> list[range]:
    ends = sorted({0, rows, *changes})
    return list(map(range, ends, ends[1:]))


def covering(recording: Recording) -> float:
    rows = len(recording.values)
    changes = kalta.scan(recording.values, motifs=0).regime_changes
    found = segments([each.start for each in changes], rows)
    truths = [segments(truth, rows) for truth in recording.meta["truths"]]
    covered = sum(len(a) * max(overlap(a, b) for b in found) for truth in truths for a in truth)
    return covered / rows / len(truths)


def regimes(recordings: list[Recording]) -> Figures:
    yield "covering", f"{np.mean([covering(each) for each in recordings]):.3f}"


def first_motif_f1(recording: Recording) -> float:
    truth = [range(*rows) for rows in recording.meta["occurrences"]]
    first = kalta.scan(recording.values, top=0, motifs=1, surrogates=0).motifs[:1]
    found = [range(s.start, s.start + s.length) for motif in first for s in motif.occurrences]
    hits = sum(any(overlap(a, b) >= 0.5 for b in found) for a in truth)
    return 2 * hits / (len(truth) + len(found))


def motifs(recordings: list[Recording]) -> Figures:
    yield "F1, length not given", f"{np.mean([first_motif_f1(each) for each in recordings]):.2f}"


SCORERS: dict[str, Callable[[list[Recording]], Figures]] = {
    "ucr": ucr,
    "skab": channels,
    "asd": channels,
    "tssb": regimes,
    "tcpd": regimes,
    "motifs": motifs,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=SCORERS, default=list(SCORERS))
    arguments = parser.parse_args()
    sets = {name: read_set(arguments.folder, name) for name in arguments.only}
    if not any(sets.values()):
        parser.error(f"{arguments.folder} holds none of these sets; see --help")
    table = Table("Set", "Series", "Measure", "Scan")
    for name, recordings in sets.items():
        for measure, figure in SCORERS[name](recordings) if recordings else ():
            table.add(name, len(recordings), measure, figure)


if __name__ == "__main__":
    main()
