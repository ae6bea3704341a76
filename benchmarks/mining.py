"""Time each mining operation beside STUMPY, and print a Markdown table.

Both get the same threads. Each time is the median of whole calls after a warm-up, so STUMPY's
compiling is left out, and the two answers must agree. STUMPY has no warped search, so that row's
peer is dtaidistance.
"""

from __future__ import annotations

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from series import ORDINARY, Floats, series
from table import Table, add_chart_option, times

import kalta

WINDOW = 256
STREAMED_POINTS = 200


@dataclass
class Row:
    """Each call returns the numbers on which the two must agree."""

    name: str
    size: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    tolerance: float = 1e-4


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """Return the median time of the calls that fit in a third of a second, and the first answer."""
    seconds: list[float] = []
    answers: list[Any] = []
    while sum(seconds) < 0.3 and len(seconds) < 1000:
        began = time.perf_counter()
        answer = call()
        seconds.append(time.perf_counter() - began)
        answers = answers or [answer]
    return statistics.median(seconds), answers[0]


class Suite:
    """The rows for one kind of series. A `shrink` over 1 gives small ones, to warm up with."""

    def __init__(self, kind: str, threads: int, shrink: int = 1) -> None:
        """Make the series."""
        import stumpy

        self.stumpy: Any = stumpy
        self.on: dict[str, Any] = {"device": "cpu", "threads": threads}
        self.window = max(WINDOW // shrink, 8)
        self.shrink = shrink
        self.values = series(kind, 2**20)

    def take(self, power: int, part: int = 0) -> Floats:
        """Return one of the stretches of 2^power points."""
        size = max(2**power // self.shrink, 16 * self.window if self.shrink > 1 else 0)
        return self.values[part * size : (part + 1) * size]

    def profiles(self) -> Iterator[Row]:
        """The matrix profile in its several forms."""
        m, stump = self.window, self.stumpy.stump
        ours: Callable[..., Any] = partial(kalta.matrix_profile, window=m, **self.on)
        long, short, x, y = self.take(16), self.take(14), self.take(15), self.take(15, 1)
        yield Row("1 nearest", "2^16", lambda: ours(long).distance, lambda: stump(long, m).P_)
        yield Row(
            "1 nearest, plain",
            "2^14",
            lambda: ours(short, normalize=False).distance,
            lambda: stump(short, m, normalize=False).P_,
        )
        yield Row(
            "AB-join",
            "2^15 each",
            lambda: ours(x, b=y).distance,
            lambda: stump(x, m, y, ignore_trivial=False).P_,
        )
        yield Row("5 nearest", "2^15", lambda: ours(x, k=5).distance, lambda: stump(x, m, k=5).P_)
        yield Row(
            "Left and right",
            "2^15",
            lambda: ours(x, left_right=True).distance,
            lambda: stump(x, m).P_,
        )
        many = [self.take(11, part) for part in range(64)]
        yield Row(
            "Many series",
            "64 of 2^11",
            lambda: [p.distance for p in kalta.matrix_profiles(many, m, **self.on)],
            lambda: [stump(one, m).P_ for one in many],
        )

    def anytime(self) -> Iterator[Row]:
        """Kalta gets the least budget, in steps of a half, with which its profile is as good."""
        x, m = self.take(15), self.window

        def theirs() -> Any:
            approximate = self.stumpy.scrump(x, m, percentage=0.01, pre_scrump=True)
            approximate.update()
            return approximate.P_.mean()

        def ours() -> Any:
            return kalta.matrix_profile(x, m, time_budget=budget, **self.on).distance.mean()

        budget, target = 1e-3, theirs()
        while ours() > target + 1e-9 and budget < 100:
            budget *= 1.5
        yield Row("Anytime, to the same mean distance", "2^15", ours, theirs, 0.05 * target)

    def searches(self) -> Iterator[Row]:
        """A query against a long series."""
        x, mass = self.take(20), self.stumpy.mass
        noisy = x[1000:] + np.random.default_rng(0).normal(0, np.diff(x).std(), len(x) - 1000)
        query = noisy[: self.window]
        for name, pattern, power, normalize in [
            ("Distance profile", query, 20, True),
            ("Distance profile, plain", query, 20, False),
            ("Distance profile, query of 4,096", noisy[: 16 * self.window], 16, True),
        ]:
            both = pattern, self.take(power)
            ours = partial(kalta.distance_profile, *both, normalize=normalize, **self.on)
            yield Row(name, f"2^{power}", ours, partial(mass, *both, normalize=normalize))
        yield Row(
            "Best 10 matches",
            "2^20",
            lambda: kalta.search(query, x, top=10, **self.on).distance,
            lambda: self.stumpy.match(query, x, max_distance=np.inf, max_matches=10)[:, 0],
        )
        short, band = self.take(14, 1), self.window // 10

        def warped() -> Any:
            from dtaidistance.subsequence.dtw import subsequence_search

            rows = np.vstack([query, np.lib.stride_tricks.sliding_window_view(short, len(query))])
            rows = (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)
            options = {"window": band + 1, "use_c": True}
            return subsequence_search(rows[0], rows[1:], options, use_c=True).best_match().distance

        yield Row(
            "Best match by DTW, band of 25",
            "2^14",
            lambda: kalta.search(query, short, top=1, band=band, **self.on).distance[0],
            warped,
        )

    def streams(self) -> Iterator[Row]:
        """Points one at a time, with a read after each. The start is not timed."""
        x, m, stumpy = self.take(14), self.window, self.stumpy
        start = stumpy.stump(x, m)

        def started(history: int | None) -> kalta.StreamingProfile:
            stream = kalta.StreamingProfile(m, history=history, **self.on)
            stream.append(x)
            return stream

        def feeder(step: Callable[[float], object], read: Callable[[], Any]) -> Callable[[], Any]:
            values = iter(self.values[len(x) :])

            def feed() -> Any:
                for value in islice(values, STREAMED_POINTS):
                    step(value)
                    answer = read()
                return answer

            return feed

        def latest(stream: object, name: str) -> Any:
            return getattr(stream, name)[-STREAMED_POINTS:]

        size = f"{STREAMED_POINTS} after 2^14"
        for name, history in [("Streaming, growing", None), ("Streaming, fixed history", len(x))]:
            ours, theirs = started(history), stumpy.stumpi(x, m, bool(history), mp=start)
            yield Row(
                name,
                size,
                feeder(ours.append, partial(latest, ours, "distance")),
                feeder(theirs.update, partial(latest, theirs, "P_")),
            )
        stream = started(len(x))
        later = np.arange(len(start) - 1.0, 0, -1)
        chance = np.append(np.cumsum(1 / later) * later, 0)
        floss = stumpy.floss(start, x, m, m, custom_iac=chance)
        yield Row(
            "Streaming segmentation",
            size,
            feeder(stream.append, lambda: kalta.segment(stream).curve),
            feeder(floss.update, lambda: floss.cac_1d_),
            0.05,
        )

    def readings(self) -> Iterator[Row]:
        """What is read from a profile that is already there."""
        x, m, stumpy = self.take(16), self.window, self.stumpy
        p = kalta.matrix_profile(x, m, left_right=True, **self.on)
        yield Row(
            "3 motifs",
            "2^16",
            lambda: kalta.motifs(x, p, **self.on)[0].distance[1],
            lambda: stumpy.motifs(x, p.distance, max_motifs=3, cutoff=np.inf)[0][0, 1],
            np.inf,  # STUMPY takes a pair that overlaps by more than half, and Kalta does not.
        )
        links = p.left_index, p.right_index
        yield Row("Chains", "2^16", lambda: kalta.chains(p)[0], lambda: stumpy.allc(*links)[1])
        first = int(kalta.chains(p)[0][0])
        yield Row(
            "Anchored chain",
            "2^16",
            lambda: kalta.anchored_chain(p, first),
            lambda: stumpy.atsc(*links, first),
        )
        # By default STUMPY spends seconds on estimating this curve.
        before = np.arange(1.0, len(p.index) + 1)
        chance = 2 * before * (len(before) - before) / len(before)
        yield Row(
            "Segmentation",
            "2^16",
            lambda: kalta.segment(p, 3).curve,
            lambda: stumpy.fluss(p.index, m, 3, custom_iac=chance)[0],
        )

    def lengths(self) -> Iterator[Row]:
        """Many window lengths. STUMPY finds their discords from a profile of each."""
        x, m = self.take(13), self.window
        few, all_of = range(m // 2, 2 * m, m // 4), range(m - 4, m + 12)

        def pan() -> Any:
            found = self.stumpy.stimp(x, few[0], few[-1], few.step, percentage=1.0)
            for _ in few:
                found.update()
            return np.concatenate(sorted(found.P_, key=len, reverse=True))

        yield Row(
            "Pan profile, 6 lengths",
            "2^13",
            lambda: np.hstack([p.distance for p in kalta.pan_profile(x, few, **self.on).profiles]),
            pan,
        )
        yield Row(
            "Discords, 16 lengths",
            "2^13",
            lambda: np.sort(kalta.pan_discords(x, all_of, **self.on).distance),
            lambda: np.sort([self.stumpy.stump(x, window).P_.max() for window in all_of]),
        )

    def summaries(self) -> Iterator[Row]:
        """MPdist and what builds on it, and consensus motifs."""
        x, y, m, stumpy = self.take(14), self.take(14, 1), self.window, self.stumpy
        yield Row(
            "MPdist",
            "2^14 each",
            lambda: kalta.mpdist(x, m, y, **self.on),
            lambda: stumpy.mpdist(x, y, m),
        )
        long, short = self.take(14), self.take(12)
        yield Row(
            "Snippets",
            "2^14",
            lambda: kalta.snippets(long, m, **self.on).distance,
            lambda: stumpy.snippets(long, m, 3)[2],
        )
        yield Row(
            "Snippets, subwindow of 128",
            "2^12",
            lambda: kalta.snippets(short, m, subwindow=m // 2, **self.on).distance,
            lambda: stumpy.snippets(short, m, 3, s=m // 2)[2],
        )
        many = [self.take(12, part) for part in range(6)]
        yield Row(
            "Consensus motif",
            "6 of 2^12",
            lambda: kalta.consensus_motif(many, m, **self.on).radius,
            lambda: stumpy.ostinato(many, m)[0],
        )

    def channels(self) -> Iterator[Row]:
        """The multichannel profile, and what is read from it."""
        x = np.array([self.take(12, part) for part in range(4)])
        m, stumpy, size = self.window, self.stumpy, "4 of 2^12"
        yield Row(
            "Multichannel profile",
            size,
            lambda: kalta.multichannel_profile(x, m, **self.on).distance,
            lambda: stumpy.mstump(x, m)[0],
        )
        p = kalta.multichannel_profile(x, m, **self.on)
        distance, index = p.distance, p.index
        starts = distance.argmin(axis=1)
        neighbors = index[np.arange(4), starts]
        yield Row(
            "Subspace",
            size,
            lambda: np.sort(kalta.subspace(x, p, starts[1], 2)),
            lambda: np.sort(stumpy.subspace(x, m, starts[1], neighbors[1], 1)),
        )
        yield Row(
            "MDL", size, lambda: kalta.mdl(x, p), lambda: stumpy.mdl(x, m, starts, neighbors)[0]
        )
        yield Row(
            "3 multichannel motifs",
            size,
            lambda: len(kalta.multichannel_motifs(x, p, **self.on)),
            lambda: len(stumpy.mmotifs(x, distance, index, cutoffs=np.inf, max_motifs=3)[0]),
        )


GROUPS = (
    "profiles",
    "anytime",
    "searches",
    "streams",
    "readings",
    "lengths",
    "summaries",
    "channels",
)


def main() -> None:
    """Warm up on small series, then time each row."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}")
    parser.add_argument("--kind", default="walk", choices=[k for k in ORDINARY if k != "sensor"])
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add_chart_option(parser)
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"there is no group {', '.join(unknown)}")
    os.environ["NUMBA_NUM_THREADS"] = str(arguments.threads)

    small, suite = (Suite(arguments.kind, arguments.threads, shrink) for shrink in (32, 1))
    table = Table("Operation", "Points", "Kalta (ms)", "Peer (ms)", "Speed-up")
    for group in arguments.groups or GROUPS:
        for row in getattr(small, group)():
            row.ours()
            row.theirs()
        for row in getattr(suite, group)():
            (ours, answer), (theirs, expected) = timed(row.ours), timed(row.theirs)
            np.testing.assert_allclose(
                answer, np.asarray(expected, float), rtol=0, atol=row.tolerance, err_msg=row.name
            )
            cells = (f"{1e3 * s:,.0f}" if s >= 0.1 else 1e3 * s for s in (ours, theirs))
            table.add(row.name, row.size, *cells, times(theirs / ours))
    table.chart(arguments.chart, "Kalta beside STUMPY")


if __name__ == "__main__":
    main()
