"""How often a scan is right: hits among inserted and labelled anomalies, and false alarms.

The scan was not tuned on these inserted anomalies. The peer is the top discords of the normalised
profile, with the scan's window: what STUMPY's default gives.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from inserted_anomalies import LEVEL, SHAPE, Random, Series, cases
from table import Table, add_chart_option, times

import kalta


def discord_centres(values: Series, window: int, top: int, normalize: bool) -> list[int]:
    profile = kalta.matrix_profile(values, window, normalize=normalize)
    return [int(start) + window // 2 for start in kalta.discords(profile, top=top).start]


def hits(values: Series, result: kalta.ScanResult, targets: list[range]) -> list[int]:
    """Those of the scan, of normalised discords and of plain ones."""
    found = [[anomaly.start + anomaly.length // 2 for anomaly in result.anomalies]]
    found += [discord_centres(values, result.window, len(targets), flag) for flag in (True, False)]
    return [sum(any(row in target for row in rows) for target in targets) for rows in found]


def inserted(seeds: list[int], chart: Path | None) -> None:
    totals: dict[str, Series] = {}
    significant: list[bool] = []
    for case in (case for seed in seeds for case in cases(seed)):
        result = kalta.scan(case.values, top=len(case.targets), motifs=0)
        group = "shape" if case.kind in SHAPE else "level" if case.kind in LEVEL else case.kind
        counts = [len(case.targets), *hits(case.values, result, case.targets)]
        totals[group] = totals.get(group, np.zeros(4)) + counts
        if counts[:2] == [1, 1]:
            significant.append(bool(result.anomalies[0].significant))
    table = Table("Inserted", "Events", "Scan", "Normalised discords", "Plain discords", "Gain")
    for group, (events, *found) in totals.items():
        shares = [f"{count / events:.0%}" for count in found]
        table.add(group, int(events), *shares, times(found[0] / max(found[1:])))
    table.chart(chart, "Hits, beside the better kind of discord")
    print(f"\nOf single hits, {np.mean(significant):.0%} were significant.\n")


def labelled(folder: Path) -> None:
    table = Table("NAB file", "Events", "Scan", "Normalised discords", "Plain discords")
    total = np.zeros(4, int)
    for name, windows in json.loads((folder / "combined_windows.json").read_text()).items():
        path = next(folder.rglob(Path(name).name), None)
        if path is None or not windows:
            continue
        data = kalta.read_table(path)
        bounds = np.array(windows, "M8[ns]")
        rows = [np.flatnonzero((data.time >= a) & (data.time <= b)) for a, b in bounds]
        targets = [range(each[0], each[-1] + 1) for each in rows]
        result = kalta.scan(data, top=len(targets), motifs=0)
        counts = [len(targets), *hits(data.columns["value"], result, targets)]
        total += counts
        table.add(path.stem, *counts)
    table.add("All", *total)
    print()


def autoregressive(random: Random, size: int) -> Series:
    return np.convolve(random.normal(size=size + 99), 0.9 ** np.arange(100), "valid")


NOISES: dict[str, Callable[[Random, int], Series]] = {
    "white noise": lambda random, size: random.normal(size=size),
    "AR(1)": autoregressive,
    "random walk": lambda random, size: random.normal(size=size).cumsum(),
}
STEADY: dict[str, Callable[[Random, int], Series]] = {
    "white noise": NOISES["white noise"],
    "AR(1)": autoregressive,
    "heavy tails (t, 4)": lambda random, size: random.standard_t(4, size),
    "noisy cycle": lambda random, size: np.sin(np.arange(size) / 7.7) + random.normal(0, 0.1, size),
    "random walk": NOISES["random walk"],
    "rare counts (Poisson, 0.5)": lambda random, size: random.poisson(0.5, size).astype(float),
}


def motif_false_alarms(trials: int) -> None:
    table = Table("Motifs at p <= 0.05", "1,000 rows", "10,000 rows")
    random = np.random.default_rng(1)
    for name, make in NOISES.items():
        shares = []
        for size in (1000, 10_000):
            scans = (kalta.scan(make(random, size), top=0, motifs=1) for _ in range(trials))
            p_values = [each.motifs[0].p_value or 1 if each.motifs else 1 for each in scans]
            shares.append(np.mean(np.array(p_values) <= 0.05))
        table.add(name, *(f"{share:.1%}" for share in shares))
    print()


def false_alarms(trials: int) -> None:
    sizes = (1000, 5000)
    ways = ("alone", "with a baseline")
    table = Table(
        "Called unusual at 5%", *(f"{size:,} rows, {way}" for size in sizes for way in ways)
    )
    random = np.random.default_rng(2)

    def is_unusual(values: Series, has_baseline: bool) -> bool:
        good, new = values.reshape(2, -1)
        result = kalta.scan(new, baseline=good if has_baseline else None, top=0, motifs=0)
        return result.verdict == "unusual"

    for name, make in STEADY.items():
        shares = [
            np.mean([is_unusual(make(random, 2 * size), way != "alone") for _ in range(trials)])
            for size in sizes
            for way in ways
        ]
        table.add(name, *(f"{share:.1%}" for share in shares))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["inserted", "labelled", "motifs", "verdicts"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[3, 4])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument(
        "--nab", type=Path, help="a folder with NAB's files and combined_windows.json"
    )
    add_chart_option(parser)
    arguments = parser.parse_args()
    if arguments.only in (None, "inserted"):
        inserted(arguments.seeds, arguments.chart)
    if arguments.only in (None, "labelled") and arguments.nab:
        labelled(arguments.nab)
    if arguments.only in (None, "motifs"):
        motif_false_alarms(arguments.trials)
    if arguments.only in (None, "verdicts"):
        false_alarms(arguments.trials)


if __name__ == "__main__":
    main()
