"""The orders that this package works with: powers of 2 or 3 that divide p + 1."""

import gmpy2

from isocore.lang import parameters
from isocore.lang.context import ProgramError


def split(number: int) -> tuple[int, int, int]:
    """(a, b, c), where the number is 2^a * 3^b * c."""
    odd, twos = gmpy2.remove(number, 2)
    rest, threes = gmpy2.remove(odd, 3)
    return int(twos), int(threes), int(rest)


def cofactor(prime: int, exponent: int) -> int:
    """(p + 1) / prime^exponent. It refuses any order that this package cannot take."""
    params = parameters()
    if not (isinstance(prime, int) and prime in (2, 3)):
        raise ProgramError(f"the order must be a power of 2 or of 3, not of {prime!r}")
    most = split(params.p + 1)[prime - 2]
    if not (isinstance(exponent, int) and 1 <= exponent <= most):
        raise ProgramError(
            f"the order must be a power of {prime} that divides p + 1, and {params.name} allows "
            f"{f'exponents from 1 to {most}' if most else 'none'}, not {exponent!r}"
        )
    return int((params.p + 1) // prime**exponent)
