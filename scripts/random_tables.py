"""Rewrites the random streams' tables in src/random/tables/ from their published sources.

    .venv/bin/python scripts/random_tables.py JOE_KUO MTGP32

JOE_KUO is scipy/stats/_sobol_direction_numbers.npz, from SciPy (Debian: python3-scipy).
MTGP32 is curand_mtgp32dc_p_11213.h, from the CUDA toolkit, of which only the parameters published
by Saito and Matsumoto are read. The MT19937 jumps are computed. The tables' licences are in
src/random/tables/NOTICE.
"""

import argparse
import random
import re
import textwrap
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent.parent / "src/random/tables"
SOBOL_DIMENSIONS = 20000
MTGP32_SETS = 192
MT19937_DEGREE = 19937


def write(name: str, description: str, lines: list[str]) -> None:
    comment = textwrap.wrap(f"Written by scripts/random_tables.py. {description}", 97)
    text = [f"// {line}" for line in comment] + lines
    (FOLDER / name).write_text("\n".join(text) + "\n")


def write_joe_kuo(source: Path) -> None:
    archive = np.load(source)
    rows = zip(archive["poly"].tolist(), archive["vinit"].tolist(), strict=True)
    fields = []
    for polynomial, initial in list(rows)[1:SOBOL_DIMENSIONS]:
        degree = polynomial.bit_length() - 1
        fields.append(f"{degree:05b}" + f"{polynomial:b}"[1:-1])
        fields += [f"{m:0{k + 1}b}"[:-1] for k, m in enumerate(initial[:degree])]
    bits = "".join(fields)
    digits = "".join(
        chr(0x3F + int(bits[i : i + 6].ljust(6, "0"), 2)) for i in range(0, len(bits), 6)
    )
    write(
        "joe_kuo.inc",
        "The Sobol parameters new-joe-kuo-6.21201, Copyright (c) 2008, Frances Y. Kuo and Stephen "
        "Joe: see NOTICE. Each character less '?' is six bits, the highest first. Each dimension "
        "after the first has its polynomial's degree (5 bits) and inner coefficients, then each "
        "initial m_k without its last bit, which is 1 (k - 1 bits).",
        [f'R"({digits[i : i + 2000]})"' for i in range(0, len(digits), 2000)],
    )


def write_mtgp32(source: Path) -> None:
    text = re.sub(r"/\*.*?\*/", "", source.read_text(), flags=re.DOTALL)
    numbers = [int(n, 0) for n in re.findall(r"\b(?:0x[0-9a-f]+|\d+)\b", text.split("= {", 1)[1])]
    # A set is the exponent, a position, two shifts, three tables of 16, a mask and a digest of 21.
    sets = [numbers[74 * i : 74 * (i + 1)] for i in range(MTGP32_SETS)]
    lines = []
    for fields in sets:
        assert (fields[0], fields[52]) == (11213, 0xFFF80000)
        assert fields[1] <= 351 - 256, "the kernels make 256 words at once"
        bases = []
        for table in (fields[4:20], fields[20:36]):
            assert all(table[i ^ j] == table[i] ^ table[j] for i in range(16) for j in range(16))
            bases.append(", ".join(f"0x{table[1 << bit]:08x}" for bit in range(4)))
        lines.append(f"{{{fields[1]}, {fields[2]}, {fields[3]}, {{{bases[0]}}}, {{{bases[1]}}}}},")
    write(
        "mtgp32.inc",
        "The MTGP32 parameters for exponent 11213, Copyright (c) 2009, 2010, 2011 Mutsuo Saito, "
        "Makoto Matsumoto, Hiroshima University and University of Tokyo: see NOTICE. Each set has "
        "its position, two shifts, and entries 1, 2, 4 and 8 of its recursion and tempering "
        "tables, which are linear.",
        lines,
    )


def mt19937_characteristic_terms() -> list[int]:
    """The exponents, by Berlekamp and Massey's method on one bit of Python's own MT19937."""
    generator = random.Random(1)
    connection, previous, length, gap, history = 1, 1, 0, 1, 0
    for n in range(2 * MT19937_DEGREE):
        history = history << 1 | generator.getrandbits(1)
        if (connection & history).bit_count() % 2:
            corrected = connection ^ previous << gap
            if 2 * length <= n:
                previous, length, gap = connection, n + 1 - length, 0
            connection = corrected
        gap += 1
    assert length == MT19937_DEGREE
    return [length - i for i in range(length + 1) if connection >> i & 1]


def write_mt19937_jumps() -> None:
    terms = mt19937_characteristic_terms()
    power = 2
    lines = []
    for squarings in range(1, 2054 + 1):
        power = int(f"{power:b}", 4)  # Over GF(2), squaring spreads the bits.
        while excess := power >> MT19937_DEGREE:
            for term in terms:
                power ^= excess << term
        if squarings in (2048, 2054):
            words = ", ".join(f"0x{power >> 64 * i & (2**64 - 1):016x}" for i in range(312))
            lines += textwrap.wrap(f"{{{words}}},", 100)
    write(
        "mt19937_jumps.inc",
        "X to the powers 2^2048 and 2^2054, modulo the characteristic polynomial of MT19937, the "
        "lowest coefficients first.",
        lines,
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("joe_kuo", type=Path)
    parser.add_argument("mtgp32", type=Path)
    arguments = parser.parse_args()
    write_joe_kuo(arguments.joe_kuo)
    write_mtgp32(arguments.mtgp32)
    write_mt19937_jumps()


if __name__ == "__main__":
    main()
