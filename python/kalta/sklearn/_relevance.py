"""Which features bear on a target, by the tests of FRESH (Christ et al., 2016)."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from kalta._input import Floats

Flags = NDArray[np.bool_]

# SciPy's test is exact where a group is no larger and no values tie.
LARGEST_EXACT_GROUP = 8


def _rank_sum_p_values(columns: Floats, ranks: Floats, group: Flags) -> Floats:
    """Mann and Whitney's, with the corrections for ties and for continuity."""
    count, inside = len(group), int(group.sum())
    if min(inside, count - inside) <= LARGEST_EXACT_GROUP:
        return np.array([stats.mannwhitneyu(x[group], x[~group]).pvalue for x in columns.T])
    excess = np.abs(ranks[group].sum(axis=0) - inside * (count + 1) / 2) - 0.5
    variance = ranks.var(axis=0) * inside * (count - inside) / (count - 1)
    both_tails: Floats = np.minimum(2 * stats.norm.sf(excess / np.sqrt(variance)), 1.0)
    return both_tails


def _fisher_p_value(flags: Flags, group: Flags) -> float:
    counts = np.bincount(2 * flags + group, minlength=4)
    return float(stats.fisher_exact(counts.reshape(2, 2)).pvalue)


def p_values(columns: Floats, target: NDArray[Any], is_classes: bool) -> Floats:
    """A row for each class against the rest, or one row. A constant column has NaN."""
    low, high = columns.min(axis=0), columns.max(axis=0)
    is_binary = ((columns == low) | (columns == high)).all(axis=0) & (low < high)
    is_real = (low < high) & ~is_binary
    real, flags = columns[:, is_real], (columns == high)[:, is_binary]
    if not is_classes:
        found = np.full((1, len(low)), np.nan)
        found[0, is_real] = [
            stats.kendalltau(x, target, method="asymptotic").pvalue for x in real.T
        ]
        found[0, is_binary] = [stats.ks_2samp(target[x], target[~x]).pvalue for x in flags.T]
        return found
    classes = np.unique(target)
    groups = [target == each for each in classes[: 1 if len(classes) == 2 else None]]
    found, ranks = np.full((len(groups), len(low)), np.nan), stats.rankdata(real, axis=0)
    for row, group in zip(found, groups, strict=True):
        row[is_real] = _rank_sum_p_values(real, ranks, group)
        row[is_binary] = [_fisher_p_value(x, group) for x in flags.T]
    return found


def discoveries(found: Floats, rate: float) -> Flags:
    """The columns that pass the procedure of Benjamini and Yekutieli in any row."""
    is_tested, passes = ~np.isnan(found).any(axis=0), np.zeros(found.shape[1], bool)
    if is_tested.any():
        adjusted = stats.false_discovery_control(found[:, is_tested], axis=1, method="by")
        passes[is_tested] = (adjusted <= rate).any(axis=0)
    return passes
