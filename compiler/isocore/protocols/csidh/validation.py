"""Whether a public key's curve is supersingular, and for dCTIDH, whether its seed is good."""

import math
from collections.abc import Sequence
from itertools import accumulate

from isocore.curves import Conditions, Curve, Point
from isocore.curves.multiples import multiply
from isocore.lang import Bit, Bytes, Fp, declassify, parameters, repeat_while, select, when
from isocore.lang.control import Public
from isocore.params.primes import CsidhPrime
from isocore.protocols.csidh.points import Clearing, elligator, random_element

SOUNDNESS_BITS = 128
LEAST_POINT_SEED = 2
GOOD_SO_FAR = "the seed's points have these orders"


def curve_with(a: Fp) -> Curve:
    return Curve(a + 2, Fp(4))


def is_smooth(a: Fp) -> Bit:
    return ~(a.square() - 4).is_zero()


def is_supersingular(a: Fp, pk: Bytes, seed: Bytes) -> Bit:
    """Whether p + 1 kills random points of the curve or its twist.

    On an ordinary curve of trace t, their orders would divide t too, so at most about 4 sqrt(p)
    of all x pass. The key is hashed in, so that its maker cannot aim at a seed that leaks.
    """
    params, passed = parameters(), is_smooth(a)
    bits_per_trial = params.bits // 2 - 4
    for trial in range(math.ceil(SOUNDNESS_BITS / bits_per_trial)):
        point = Point(random_element(seed, pk, Bytes(bytes([trial]))), Fp(1))
        passed &= multiply([point], params.p + 1, curve_with(a))[0].z.is_zero()
    return passed


class _OrderTree:
    """Multiplies a pair by all but one prime of the odd part, for each prime, by halves."""

    def __init__(self, params: CsidhPrime, curve: Curve) -> None:
        self._curve, self._counts = curve, params.odd_primes()
        self._clear = Clearing(max(self._counts))

    def witness(self, primes: Sequence[int], pair: list[Point], is_first: bool) -> Fp:
        """Zero if a point's order lacks one of the primes' powers.

        The first nodes hold the small primes, where most seeds fail, so they may stop early.
        """
        if len(primes) == 1:
            return self._leaf(primes[0], pair, is_first)
        bits = list(accumulate(self._counts[prime] * math.log2(prime) for prime in primes))
        split = 1 + min(range(len(primes) - 1), key=lambda k: abs(2 * bits[k] - bits[-1]))

        def half(own: Sequence[int], others: Sequence[int], is_first: bool) -> Fp:
            factors = [prime for prime in others for _ in range(self._counts[prime])]
            below = self._clear(pair, factors, [(prime,) for prime in own], self._curve)
            return self.witness(own, below, is_first)

        small, large = primes[:split], primes[split:]
        found = half(small, large, is_first)
        if not is_first:
            return found * half(large, small, False)
        is_good = declassify(~found.is_zero(), GOOD_SO_FAR)
        return when(is_good, lambda _: half(large, small, False), found)

    def _leaf(self, prime: int, pair: list[Point], is_first: bool) -> Fp:
        first, second = multiply(pair, prime ** (self._counts[prime] - 1), self._curve)
        found: Fp = first.z * second.z
        if not is_first:
            return found
        # One leaf shows that p + 1 kills the points. A formula that went wrong leaves x at 0 too.
        xs, zs = zip(*multiply([first, second], prime, self._curve), strict=True)
        return select(Conditions(zs, xs).hold(), found, Fp(0))


def has_full_order(params: CsidhPrime, a: Fp, u: Fp) -> Bit:
    """Whether both of the seed's points have all of the odd part of p + 1, and no more.

    That order passes 4 sqrt(p), so on a smooth curve it proves p + 1 points.
    """
    curve = curve_with(a)
    pair = multiply(elligator(u, curve), 2**params.e2, curve)
    return ~_OrderTree(params, curve).witness(sorted(params.odd_primes()), pair, True).is_zero()


def least_seed(params: CsidhPrime, a: Fp) -> Fp:
    """The curve is public, so this may take its time."""

    def next_seed(u: Fp) -> tuple[Fp, Public]:
        return u + 1, declassify(~has_full_order(params, a, u + 1), GOOD_SO_FAR)

    return repeat_while(next_seed, Fp(LEAST_POINT_SEED - 1))
