"""Series that features, statistics and normalisations tend to get wrong."""

import numpy as np


def _make():
    rng = np.random.default_rng(6)
    # Either side of a team, a Welch segment and a block of templates; smooth lengths and primes.
    lengths = [1, 2, 3, 4, 5, 7, 12, 40, 67, 127, 129, 254, 257, 363, 600]
    series = {f"noise of {length}": rng.normal(0.3, 1.5, length) for length in lengths}
    series["walk"] = np.cumsum(rng.normal(size=520))
    series["wave"] = np.sin(np.arange(300) / 7) + 0.05 * rng.normal(size=300)
    series["small integers"] = rng.integers(-3, 4, 210).astype(float)
    series["rounded"] = np.round(rng.normal(size=280) * 256) / 64
    series["large offset"] = 1e8 + rng.normal(size=200)
    series["constant"] = np.full(150, 0.1)
    series["zeros"] = np.zeros(30)
    return series


FINITE = _make()

UNUSABLE = {
    "empty": np.zeros(0),
    "NaN first": np.array([np.nan, 1, 2, 3, 4]),
    "NaN late": np.append(np.arange(200.0), [np.nan, 3]),
    "infinity": np.array([1, 2, np.inf, 3, 4]),
    "both infinities": np.array([1, -np.inf, np.inf, 3, 4]),
}


def centre(x):
    """x minus its mean, without the rounding of a large level."""
    shifted = x - x[0]
    return shifted - shifted.mean()
