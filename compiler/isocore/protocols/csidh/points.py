"""The pair of points that a round starts from, and clearing public factors from their order."""

import math
from collections.abc import Sequence

from isocore.curves import Curve, Point
from isocore.curves.addition_chains import by_chain, shortest
from isocore.curves.multiples import multiply
from isocore.curves.odd_degree import ANY_CURVE, ANY_POINT
from isocore.lang import Bytes, Fp, parameters, select, shake256, swap
from isocore.lang.control import estimate

# For timing: any mix of bits will do, and any prime of the usual size.
SAMPLE_SCALAR, SAMPLE_PRIME = 0x9E3779B97F4A7C15, 887
PRODUCTS_PER_BIT = {"ladder": 12, "chain": 9}


def random_element(*parts: Bytes) -> Fp:
    return Fp.from_bytes(shake256(parameters().element_bytes, *parts))


def elligator(u: Fp, curve: Curve) -> list[Point]:
    """A point of the curve and one of its twist, in either order (Bernstein et al., 2013).

    The two x are A / (u^2 - 1) and -A minus that, or u and -u if A is 0.
    """
    a, c, uu = 4 * curve.a24 - 2 * curve.c24, curve.c24, u.square()
    x, other, z = select(a.is_zero(), (u * c, -u * c, c), (a, -a * uu, c * (uu - 1)))
    return [Point(x, z), Point(other, z)]


def by_side(pair: Sequence[Point], curve: Curve) -> list[Point]:
    """The curve's point first."""
    (x, z), a, c = pair[0], 4 * curve.a24 - 2 * curve.c24, curve.c24
    yy = (x * z * c) * (c * (x.square() + z.square()) + a * (x * z))  # times a square
    return list(swap(~yy.is_square(), *pair))


def ladder_cycles(width: int) -> float:
    """For one bit. On plain integers all estimates are 0, so products stand in for them."""
    cycles = estimate((multiply, [ANY_POINT] * width, SAMPLE_SCALAR, ANY_CURVE))
    return cycles / SAMPLE_SCALAR.bit_length() or PRODUCTS_PER_BIT["ladder"] * width


def chain_cycles(width: int) -> float:
    cycles = estimate((by_chain, [ANY_POINT] * width, SAMPLE_PRIME, ANY_CURVE))
    return cycles / math.log2(SAMPLE_PRIME) or PRODUCTS_PER_BIT["chain"] * width


class Clearing:
    """Multiplies by public primes: by chains where they are faster and safe, else by a ladder."""

    def __init__(self, safe_order: int) -> None:
        """A point that should keep an order past `safe_order` meets no difference at infinity."""
        self._safe_order = safe_order
        ladders, chains = ([cycles(n) for n in (1, 2)] for cycles in (ladder_cycles, chain_cycles))
        self._takes_chains = [chain < ladder for chain, ladder in zip(chains, ladders, strict=True)]
        self.cycles_per_bit = tuple(map(min, ladders, chains))

    def __call__(
        self,
        points: Sequence[Point],
        primes: Sequence[int],
        kept: Sequence[Sequence[int]],
        curve: Curve,
        rest: int = 1,
    ) -> list[Point]:
        """Times the primes and the rest. The order should keep one prime of each run in `kept`."""
        is_safe, wanted = (
            math.prod(map(min, kept)) > self._safe_order,
            math.prod(map(math.prod, kept)),
        )
        candidates = primes if self._takes_chains[len(points) - 1] else ()
        chained = [prime for prime in candidates if is_safe or shortest(prime).suits(wanted)]
        found = multiply(points, rest * math.prod(primes) // math.prod(chained), curve)
        for prime in chained:
            found = by_chain(found, prime, curve)
        return found
