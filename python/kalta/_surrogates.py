"""Random series that keep some traits of a real one."""

from typing import Any, Literal, get_args

from numpy.typing import ArrayLike

from kalta._arguments import as_choice, as_int, as_optional_int
from kalta._core import random as core
from kalta._devices import DeviceLike
from kalta._input import Floats
from kalta._job import Progress, job
from kalta._series import as_series

# In the order of the library's SurrogateMethod.
Method = Literal["shuffle", "block_shuffle", "iaaft", "iaaft_differences"]


def surrogates(
    series: ArrayLike,
    count: int,
    method: Method = "iaaft",
    *,
    seed: int = 0,
    block_length: int | None = None,
    max_iterations: int = 100,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Floats:
    """`count` random series as long as `series`, one in each row.

    "shuffle" keeps the values. "block_shuffle" also keeps their order within blocks of
    `block_length`, by default the square root of the length. "iaaft" keeps the values and, nearly,
    the power spectrum. "iaaft_differences" does that to the steps between values, which suits a
    series that wanders. NaN and infinity stay where they are. A row depends only on the seed and
    its place. The work is done on the CPU.
    """
    methods = get_args(Method)
    return core.surrogates(
        as_series(series),
        as_int(count, "count"),
        methods.index(as_choice(method, "method", methods)),
        as_int(seed, "seed", 0, 2**64 - 1),
        as_optional_int(block_length, "block_length"),
        as_int(max_iterations, "max_iterations", 1, 2**31 - 1),
        job(device, threads, progress),
    )


def surrogate(series: ArrayLike, method: Method = "iaaft", **options: Any) -> Floats:
    """The first row of `surrogates`, whose options it takes."""
    first: Floats = surrogates(series, 1, method, **options)[0]
    return first
