"""Finds primes 2^a * 3^b * f - 1 of a given size, whose two sides are about equally strong."""

import math
import random
from collections.abc import Iterator
from itertools import islice

import gmpy2

from isocore.host.errors import InputError
from isocore.params.family import MAX_CHAIN_BITS, Params, require_size
from isocore.params.sidh import MIN_E2, MIN_E3, sidh_prime

DEFAULT_COUNT, MAX_COUNT = 5, 100
DEFAULT_COFACTOR, MAX_COFACTOR = 1000, 4096
LOG3 = math.log2(3)


def _imbalance(e2: int, e3: int) -> float:
    """The difference in bits between the two sides' degrees."""
    return abs(e2 - e3 * LOG3)


def _candidates(bits: int, largest_cofactor: int) -> Iterator[tuple[int, int, int]]:
    """Each cofactor's exponents, the most balanced first. The sides differ by at most 10%."""
    balanced_e3, reach = round(bits / 2 / LOG3), 1 + bits // 32
    for cofactor in range(1, largest_cofactor + 1):
        if math.gcd(cofactor, 6) != 1:
            continue
        exponents = (
            (bits - (3**e3 * cofactor).bit_length(), e3)
            for e3 in range(max(MIN_E3, balanced_e3 - reach - 4), balanced_e3 + reach)
        )
        for e2, e3 in sorted(exponents, key=lambda pair: _imbalance(*pair)):
            if e2 >= MIN_E2 and _imbalance(e2, e3) <= max(4, bits / 20):
                yield e2, e3, cofactor


def search(
    bits: int,
    count: int = DEFAULT_COUNT,
    largest_cofactor: int = DEFAULT_COFACTOR,
    seed: int | None = None,
) -> list[Params]:
    """Up to `count` primes: those with the least cofactors, or with a seed, a random choice."""
    require_size(bits, MAX_CHAIN_BITS)
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"--count must be from 1 to {MAX_COUNT}, not {count}")
    if not 1 <= largest_cofactor <= MAX_COFACTOR:
        raise InputError(f"--max-cofactor must be from 1 to {MAX_COFACTOR}")
    candidates = list(_candidates(bits, largest_cofactor))
    if seed is not None:
        random.Random(seed).shuffle(candidates)
    primes = ((e2, e3, f) for e2, e3, f in candidates if gmpy2.is_prime(2**e2 * 3**e3 * f - 1))
    return [sidh_prime(*found) for found in islice(primes, count)]
