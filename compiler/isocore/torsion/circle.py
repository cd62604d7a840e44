"""The elements of norm 1 in Fp2, where pairings land. They form a cyclic group of order p + 1.

The formulas here take and give twice the element, which saves a sum in each.
"""

from collections.abc import Sequence
from itertools import count

from isocore.curves import Point, affine
from isocore.lang import Fp2, Index, parameters, repeat
from isocore.params.bases import Pair
from isocore.torsion.ahead import ahead, pair
from isocore.torsion.orders import cofactor, split


def raised(twice: Fp2, prime: int) -> Fp2:
    """To the power 2 or 3, in as many products of Fp."""
    square = twice.re.square()
    if prime == 2:
        return Fp2(square - 2, twice.re * twice.im)
    return Fp2(twice.re * (square - 3), twice.im * (square - 1))


def _raised_often(values: list[Fp2], prime: int, times: int) -> list[Fp2]:
    def final_power(values: list[Fp2], _: Index) -> list[Fp2]:
        return [raised(value, prime) for value in values]

    return repeat(times, final_power, values)


def onto_circle(values: Sequence[Fp2], exponent: int) -> list[Fp2]:
    """Each value to the power (p - 1) * exponent, with one inversion. Factors in Fp drop out."""
    twos, threes, rest = split(exponent)
    doubled = affine([Point(2 * value.conjugate().square(), value.norm()) for value in values])
    doubled = _raised_often(_raised_often(doubled, 2, twos), 3, threes)
    return [(twice * ((parameters().p + 1) // 2)) ** rest for twice in doubled]


@ahead
def root_of_unity(prime: int, exponent: int) -> Pair:
    """One of order prime^exponent."""
    roots = (onto_circle([Fp2(k, 1)], cofactor(prime, exponent))[0] for k in count(1))
    return next(pair(root) for root in roots if has_order(pair(root), prime, exponent))


@ahead
def has_order(value: Pair, prime: int, exponent: int) -> bool:
    lowest = Fp2(*value) ** prime ** (exponent - 1)
    return pair(lowest) != (1, 0) and pair(lowest**prime) == (1, 0)
