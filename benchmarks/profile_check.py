"""Check sampled rows of a matrix profile that is too long to check whole."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from series import Floats

CHECKED_ROWS = 4
RIVALS = 200


def direct_distances(windows: Floats, query: Floats, normalize: bool) -> Floats:
    """Return the distance from the query to each window; NaN for gaps."""

    def prepared(values: Floats) -> Floats:
        if not normalize:
            return values
        centred = values - values[..., :1]
        centred -= centred.mean(axis=-1, keepdims=True)
        deviation = centred.std(axis=-1, keepdims=True)
        return np.asarray(centred / np.where(deviation > 0, deviation, 1))

    return np.asarray(np.linalg.norm(prepared(windows) - prepared(query), axis=-1))


def likeliest(values: Floats, query: Floats, normalize: bool) -> Floats:
    """Return a rough squared distance to each window by FFT, to choose those worth measuring."""
    window, size = len(query), len(values)
    level = np.nanmedian(values)
    x = np.nan_to_num(values - level)
    q = query - (query.mean() if normalize else level)
    dot = np.fft.irfft(np.fft.rfft(x) * np.fft.rfft(q, size).conj(), size)[: size - window + 1]

    def sliding(terms: Floats) -> Floats:
        total = np.concatenate(([0], np.cumsum(terms, dtype=np.longdouble)))
        return np.asarray(total[window:] - total[:-window], dtype=np.float64)

    if not normalize:
        return sliding(x * x) - 2 * dot
    return np.asarray(-dot / np.sqrt(np.maximum(sliding(x * x) - sliding(x) ** 2 / window, 1e-9)))


def check(
    joined: list[Floats], window: int, normalize: bool, distance: Floats, index: NDArray[np.int64]
) -> None:
    """Raise unless sampled rows have their neighbor's distance, and no likely rival is nearer."""
    rows, columns = (sliding_window_view(joined[side], window) for side in (0, -1))
    for row in np.random.default_rng(2).integers(0, len(rows), CHECKED_ROWS):
        if not np.isfinite(rows[row]).all():
            continue
        rough = likeliest(joined[-1], rows[row], normalize)
        if len(joined) == 1:
            zone = -(-window // 4)
            rough[max(row - zone, 0) : row + zone + 1] = np.inf
        rivals = np.argpartition(rough, min(RIVALS, len(rough) - 1))[:RIVALS]
        rivals = np.append(rivals[np.isfinite(rough[rivals])], index[row])
        direct = direct_distances(columns[rivals], rows[row], normalize)
        error = max(abs(direct[-1] - distance[row]), direct[-1] - np.nanmin(direct))
        if not error <= 1e-6 * (1 if normalize else distance[row]):
            raise SystemExit(f"row {row} is wrong by {error}")
