"""How often a scan is right: hits among inserted and labelled anomalies, and false alarms.

Seeds 1 and 2 of the inserted anomalies chose the scan's design, so the default is others. The peer
is the top discords of the normalised profile, with the same window: what STUMPY's default gives.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from inserted_anomalies import LEVEL, SHAPE, Random, Series, cases, recordings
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
    named: Counter[tuple[str, str]] = Counter()
    for case in (case for seed in seeds for case in cases(seed)):
        result = kalta.scan(case.values, top=len(case.targets), motifs=0)
        group = "shape" if case.kind in SHAPE else "level" if case.kind in LEVEL else case.kind
        counts = [len(case.targets), *hits(case.values, result, case.targets)]
        totals[group] = totals.get(group, np.zeros(4)) + counts
        if counts[:2] == [1, 1]:
            named[group, result.anomalies[0].kind] += 1
    table = Table("Inserted", "Events", "Scan", "Normalised discords", "Plain discords", "Gain")
    for group, (events, *found) in totals.items():
        shares = [f"{count / events:.0%}" for count in found]
        table.add(group, int(events), *shares, times(found[0] / max(found[1:])))
    table.chart(chart, "Hits, beside the better kind of discord")
    right = named["shape", "shape"] + named["level", "level"]
    print(f"\nThe kind was named as inserted for {right / named.total():.0%} of single hits.\n")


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
}


def motif_false_alarms(trials: int) -> None:
    table = Table("Motifs at p <= 0.05", "1,000 rows", "10,000 rows")
    random = np.random.default_rng(1)
    for name, make in NOISES.items():
        shares = []
        for size in (1000, 10_000):
            scans = (kalta.scan(make(random, size), top=0, motifs=1) for _ in range(trials))
            shares.append(np.mean([(each.motifs[0].p_value or 1) <= 0.05 for each in scans]))
        table.add(name, *(f"{share:.1%}" for share in shares))
    print()


def shuffled_halves(random: Random) -> Iterator[tuple[Series, Series]]:
    """Each recording's blocks of ten cycles, dealt at random to two series, with gaps between."""
    for recording in recordings():
        size = 10 * recording.cycle
        values = recording.values[:7000]
        blocks = random.permutation(values[: len(values) // size * size].reshape(-1, size))
        if len(blocks) >= 6:
            apart = np.pad(blocks, ((0, 0), (0, 1)), constant_values=np.nan)
            yield apart[::2].ravel(), apart[1::2].ravel()


def baseline_false_alarms(trials: int) -> None:
    table = Table("Baseline at a rate of 5%", "1,000 rows against 1,000", "3,000 against 3,000")
    random = np.random.default_rng(2)

    def share(pairs: Iterator[tuple[Series, Series]]) -> str:
        found = [kalta.scan(new, baseline=good, top=1, motifs=0).anomalies for good, new in pairs]
        return f"{np.mean([len(each) for each in found]):.1%}"

    for name, make in STEADY.items():
        shares = []
        for size in (1000, 3000):
            shares.append(share((make(random, size), make(random, size)) for _ in range(trials)))
        table.add(name, *shares)
    real = share(pair for _ in range(trials // 20) for pair in shuffled_halves(random))
    print(f"\nHalves of real recordings, whose own oddities count as false alarms: {real}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["inserted", "labelled", "motifs", "baseline"])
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
    if arguments.only in (None, "baseline"):
        baseline_false_alarms(arguments.trials)


if __name__ == "__main__":
    main()
