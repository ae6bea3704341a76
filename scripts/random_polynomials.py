"""Fits the polynomials behind the random streams' own log, sin, cos, exp and erfcinv.

    .venv/bin/python scripts/random_polynomials.py

It rewrites src/kernels/random/polynomials.h. Every normal and log-normal output depends on each
bit of that file, so a change to a fit changes the streams.
"""

import struct
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mpmath import mp  # type: ignore[import-untyped]

OUTPUT = Path(__file__).resolve().parent.parent / "src/kernels/random/polynomials.h"
mp.dps = 60


def quantile_ratio(w: float) -> float:
    """sqrt(2) erfinv(x) / x, where w = -2 log(1 - x^2) (Giles, "Approximating erfinv", 2011)."""
    x = mp.sqrt(-mp.expm1(-w / 2))
    return mp.re(mp.sqrt(2) * mp.erfinv(x) / x)  # type: ignore[no-any-return]


@dataclass
class Fit:
    name: str
    meaning: str
    function: Callable[[float], float]
    interval: tuple[float, float]
    float_terms: int
    double_terms: int


FITS = [
    Fit("log", "-2 log(1 + t) / t", lambda t: -2 * mp.log1p(t) / t, (-0.293, 0.4143), 9, 20),
    Fit("sin", "sin(x) / x, where t = x^2", lambda t: mp.sinc(mp.sqrt(t)), (0, 2.468), 5, 9),
    Fit("cos", "cos(x), where t = x^2", lambda t: mp.cos(mp.sqrt(t)), (0, 2.468), 6, 9),
    Fit("exp", "(exp(t) - 1) / t", lambda t: mp.expm1(t) / t, (-0.3467, 0.3468), 6, 11),
    Fit(
        "quantile",
        "sqrt(2) erfinv(x) / x, where t = -2 log(1 - x^2) - 7",
        lambda t: quantile_ratio(t + 7),
        (-7, 6.87),
        11,
        24,
    ),
    Fit(
        "tail",
        "sqrt(2) erfinv(x) / x, where t = sqrt(-2 log(1 - x^2)) - 6",
        lambda t: quantile_ratio((t + 6) ** 2),
        (-2.28, 2.5),
        12,
        28,
    ),
]


def table(fit: Fit, dtype: str, terms: int) -> str:
    coefficients, error = mp.chebyfit(fit.function, fit.interval, terms, error=True)
    values = [float(c) for c in coefficients]
    if dtype == "float":
        literals = [f"{struct.unpack('f', struct.pack('f', v))[0]:.8e}f" for v in values]
    else:
        literals = [f"{v:.16e}" for v in values]
    body = textwrap.fill(", ".join(literals), 98, initial_indent="    ", subsequent_indent="    ")
    return (
        f"// {fit.meaning}, to {float(error):.0e} on {list(fit.interval)}\n"
        f"KALTA_{dtype.upper()}_TABLE {fit.name}_terms_{dtype}[{terms}] = {{\n{body}}};\n"
    )


def main() -> None:
    tables = [table(fit, "float", fit.float_terms) for fit in FITS]
    tables += [table(fit, "double", fit.double_terms) for fit in FITS]
    OUTPUT.write_text(
        "#pragma once\n\n"
        "// Written by scripts/random_polynomials.py. The highest power of t comes first.\n\n"
        '#include "kernels/random/dialect.h"\n\n'
        "KALTA_RANDOM_BEGIN\n// clang-format off\n\n"
        + "\n".join(tables)
        + "\n// clang-format on\nKALTA_RANDOM_END\n"
    )


if __name__ == "__main__":
    main()
