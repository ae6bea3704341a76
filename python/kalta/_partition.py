"""Ways to divide the CPU or an OpenCL device into disjoint parts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kalta._arguments import as_choice, as_int

# In the order of the library's AffinityDomain.
DOMAINS = ("numa", "l4_cache", "l3_cache", "l2_cache", "l1_cache", "next_fissionable")


@dataclass(frozen=True)
class Equally:
    """As many parts of `units` compute units as fit. Any remainder is unused."""

    units: int = 1


@dataclass(frozen=True)
class ByCounts:
    """A part of each size."""

    counts: Sequence[int] = (1,)


@dataclass(frozen=True)
class ByNames:
    """One part, of these compute units, numbered from 0."""

    names: Sequence[int] = (0,)


@dataclass(frozen=True)
class ByAffinityDomain:
    """A part for each "numa" node, or each "l4_cache" to "l1_cache".

    "next_fissionable" is the first domain that divides the device.
    """

    domain: str = "next_fissionable"


Partition = Equally | ByCounts | ByNames | ByAffinityDomain


def _numbers(values: object, name: str) -> list[int]:
    if not isinstance(values, Iterable):
        raise TypeError(f"{name} is {values!r}; use a list of integers")
    return [as_int(value, name, 0, 2**31 - 1) for value in values]


def native_partition(how: Partition | None) -> tuple[int, list[int]]:
    """The library's PartitionType, and the numbers that go with it."""
    match Equally() if how is None else how:
        case Equally(units):
            return 0, _numbers([units], "units")
        case ByCounts(counts):
            return 1, _numbers(counts, "counts")
        case ByNames(names):
            return 2, _numbers(names, "names")
        case ByAffinityDomain(domain):
            return 3, [DOMAINS.index(as_choice(domain, "domain", DOMAINS))]
    raise TypeError(f"how is {how!r}; use Equally, ByCounts, ByNames or ByAffinityDomain")


def partition_of(kind: int, numbers: list[int]) -> Partition:
    """The reverse of native_partition."""
    if kind == 0:
        return Equally(numbers[0])
    if kind == 3:
        return ByAffinityDomain(DOMAINS[numbers[0]])
    return ByCounts(numbers) if kind == 1 else ByNames(numbers)
