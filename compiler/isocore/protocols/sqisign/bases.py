"""Bases of the 2^n-torsion, from a curve and a hint.

Nothing checks a hint. A wrong one gives wrong points, which fail a later test of their order.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from isocore.curves import Curve, Point
from isocore.curves.batches import chunks
from isocore.curves.doubling import Doubling, doubled, fastest
from isocore.curves.multiples import multiply
from isocore.lang import Bit, Bytes, Fp, Fp2, Index, declassify, repeat, repeat_until, select, when
from isocore.lang.control import Public
from isocore.lang.fp2 import square_roots
from isocore.lang.powers import powers
from isocore.params.sqisign import SqisignPrime

FIRST_SEARCHED = 128  # the least index that a hint's seven bits cannot hold
TRIALS = (256, 1024)  # by the hint's kind; the reference code has no bound, and can hang


class Hinted(NamedTuple):
    """A curve's A, and the hint for its basis: a kind, and above that bit an index."""

    a: Fp2
    hint: Bytes

    @property
    def curve(self) -> Curve:
        return Curve((self.a + 2) / 4, Fp2(1))


class Basis(NamedTuple):
    p: Point
    q: Point
    difference: Point


def _searched(params: SqisignPrime, a: Fp2, kind: Bit) -> tuple[Fp, Bit]:
    """The least index from 128 on that suits the kind, and whether there was one."""

    def trial(_: tuple[Fp, Bit], index: Index) -> tuple[tuple[Fp, Bit], Public]:
        h = Fp(index + FIRST_SEARCHED)
        x, z = a * h, Fp2(1, h)
        tested = select(kind, a.square() * Fp2(0, h) - z.square(), ((x + a) * x + 1) * x)
        norms = [tested.norm(), z.norm()]
        # With the exponent of the square roots, the two share a routine.
        scales = powers(norms, params.p // 4)
        lacks_root = [(n * w.square()).equals(-1) for n, w in zip(norms, scales, strict=True)]
        suits = select(kind, lacks_root[0] & lacks_root[1], ~lacks_root[0])
        is_last = ~kind & h.equals(FIRST_SEARCHED + TRIALS[0] - 1)
        return (h, suits), declassify(suits | is_last, "the search for a hint's index has ended")

    return repeat_until(TRIALS[1], trial, (Fp(0), Bit(0)))


def _seeds(params: SqisignPrime, hinted: Hinted, is_valid: Bit) -> tuple[list[Point], Bit]:
    """Two points of order 2^e2. A signature that is not valid anyway gets no search."""
    a, kind, is_special = hinted.a, hinted.hint.bit(0), hinted.a.is_zero()
    given = Fp.from_bytes(hinted.hint & Bytes(b"\xfe")) / 2
    needs_search = declassify(is_valid & given.is_zero() & ~is_special, "a hint's index is 0")
    h, is_valid = when(needs_search, lambda _: _searched(params, a, kind), (given, is_valid))

    first = select(kind, Point(-a, Fp2(1, h)), Point(a * h, Fp2(1)))
    second = Point(-(first.x + a * first.z), first.z)
    cleared = multiply([first, second], params.cofactor, hinted.curve)
    fixed = [Point(Fp2(*params.basis[k : k + 2]), Fp2(1)) for k in (0, 2)]
    return select(is_special, fixed, cleared), is_valid


def _quadratic(p: Point, q: Point, a: Fp2) -> tuple[Fp2, Fp2, Fp2]:
    """(lead, middle, last): x(P + Q) and x(P - Q) solve lead x^2 - 2 middle x + last = 0.

    The lead is in Fp, which keeps the sign of a square root from depending on a point's scale.
    """
    xx, zz, xz, zx = p.x * q.x, p.z * q.z, p.x * q.z, p.z * q.x
    lead, last = (xz - zx).square(), (xx - zz).square()
    middle = (xx + zz) * (xz + zx) + 2 * (a * (xz * zx))
    return Fp2(lead.norm()), middle * lead.conjugate(), last * lead.conjugate()


def _doubled(points: list[Doubling], a24s: Sequence[Fp2], times: int) -> list[Doubling]:
    def basis_doubling(points: list[Doubling], _: Index) -> list[Doubling]:
        return list(map(doubled, points, a24s))

    return repeat(times, basis_doubling, points)


def bases(
    params: SqisignPrime, hinted: Sequence[Hinted], orders: Sequence[int], is_valid: Bit
) -> tuple[list[Basis], Bit]:
    """Side by side, each of order 2^n for its n. The bit turns to 0 if a search fails."""
    seeds, a24s = [], [own.curve.a24 for own in hinted for _ in range(2)]
    for own in hinted:
        pair, is_valid = _seeds(params, own, is_valid)
        seeds += pair

    points = fastest(seeds, a24s)
    for order, higher in pairwise([*sorted(orders), params.e2]):
        due = [k for k in range(len(points)) if orders[k // 2] <= order]
        lowered = _doubled([points[k] for k in due], [a24s[k] for k in due], higher - order)
        for k, point in zip(due, lowered, strict=True):
            points[k] = point
    pairs = chunks([Point(point.x, point.z) for point in points], 2)
    equations = [_quadratic(p, q, own.a) for (p, q), own in zip(pairs, hinted, strict=True)]
    roots = square_roots([middle.square() - lead * last for lead, middle, last in equations])
    found = []
    for own, (p, other), (lead, middle, _), root in zip(
        hinted, pairs, equations, roots, strict=True
    ):
        third = Point(middle - root, lead)
        # Q must lie above (0, 0). The fixed points' second does, and else the difference.
        found.append(Basis(p, *select(own.a.is_zero(), (other, third), (third, other))))
    return found, is_valid
