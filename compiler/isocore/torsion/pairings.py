"""The reduced Tate pairing, from x-coordinates alone.

Take x-only doublings and sums exactly as their formulas stand, from points with z = 1. If P has
order N, then [N]P + R is R again, but scaled, and the scale is the square of the unreduced pairing.
This is cubical arithmetic (Robert, 2024). Factors in Fp drop out in the last power, so z in Fp
serves as well as z = 1, and nothing here inverts until then.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from isocore.chains.three_point import Table, table_entry
from isocore.curves import Curve, Point, affine, double
from isocore.curves.montgomery import sum_squares
from isocore.lang import Bit, Bytes, Fp, Fp2, Index, parameters, repeat, select, swap
from isocore.params.bases import Pair
from isocore.torsion.ahead import ahead, pair
from isocore.torsion.circle import onto_circle
from isocore.torsion.lifts import curve_at
from isocore.torsion.orders import cofactor

# For each point P, something for each point R.
Grid = Sequence[Sequence[Any]]


class _Divisor(NamedTuple):
    """(1 / x : 1) of the difference in a sum."""

    x: Fp2
    z: Fp

    @staticmethod
    def of(point: Point) -> "_Divisor":
        return _Divisor(point.z * point.x.conjugate(), point.x.norm())


def _real(point: Point) -> Point:
    return Point(point.x * point.z.conjugate(), Fp2(point.z.norm()))


def _sum(first: Point, second: Point, difference: _Divisor) -> Point:
    x, z = sum_squares(first.x + first.z, first.x - first.z, second)
    return Point(x * difference.x, z * difference.z)


def _affine_sum(x: Fp2, second: Point, difference: _Divisor) -> Point:
    top, bottom = x * second.x - second.z, x * second.z - second.x
    return Point(top.square() * difference.x, bottom.square() * difference.z)


def _closing(last: Point, prime: int) -> Point:
    """The weights of x and z of a last sum in the unreduced pairing, from P's last multiple.

    For 3 that is O. For 2 it has order 2, and adding it to a point needs no square.
    """
    if prime == 3:
        return Point(Fp2(0), last.x.conjugate())
    scale = (last.x.square() - last.z.square()).conjugate()
    return Point(last.z * scale, -last.x * scale)


def _closed(closings: Sequence[Point], sums: Grid, prime: int, exponent: int) -> Grid:
    rows = zip(closings, sums, strict=True)
    values = [weights.x * own.x + weights.z * own.z for weights, row in rows for own in row]
    if prime == 2:  # these sums were of -R
        reduced = onto_circle([value.conjugate() for value in values], cofactor(2, exponent))
    else:  # these values are squares
        reduced = onto_circle(values, cofactor(3, exponent) // 2)
    supply = iter(reduced)
    return [[next(supply) for _ in row] for row in sums]


def _by_doubling(
    ps: Sequence[Point], rs: Sequence[Point], differences: Grid, curve: Curve, exponent: int
) -> Grid:
    divisors = list(map(_Divisor.of, rs))

    def pairing_step(state: tuple[list[Point], Grid], _: Index) -> tuple[list[Point], Grid]:
        sums = [
            [_sum(multiple, *job) for job in zip(row, divisors, strict=True)]
            for multiple, row in zip(*state, strict=True)
        ]
        return [double(multiple, curve) for multiple in state[0]], sums

    start: Grid = [list(map(_real, row)) for row in differences]
    twos, sums = repeat(exponent - 1, pairing_step, (list(map(_real, ps)), start))
    return _closed([_closing(two, 2) for two in twos], sums, 2, exponent)


class _Rung(NamedTuple):
    """[m]P and [m + 1]P, exchanged if the last bit was 1, and each [m]P + R."""

    doubled: Point
    added: Point
    sums: list[Point]


def _order(exponent: int) -> tuple[Bytes, int]:
    """3^exponent, and its bits. They are public, but a loop can only select by them."""
    bits = (3**exponent).bit_length()
    return Bytes((3**exponent).to_bytes((bits + 7) // 8, "little")), bits


def _by_ladder(
    ps: Sequence[Point], rs: Sequence[Point], differences: Grid, curve: Curve, exponent: int
) -> Grid:
    order, bits = _order(exponent)
    on_zero, own = list(map(_Divisor.of, rs)), list(map(_Divisor.of, ps))
    on_one = [list(map(_Divisor.of, row)) for row in differences]

    def pairing_step(state: tuple[list[_Rung], Bit], index: Index) -> tuple[list[_Rung], Bit]:
        (rungs, last), bit = state, order.bit(bits - 1 - index)
        following = []
        for rung, gap, row in zip(rungs, own, on_one, strict=True):
            chosen, other = swap(bit ^ last, rung.doubled, rung.added)
            jobs = zip(rung.sums, select(bit, row, on_zero), strict=True)
            sums = [_sum(chosen, *job) for job in jobs]
            following.append(_Rung(double(chosen, curve), _sum(chosen, other, gap), sums))
        return following, bit

    start = [_Rung(Point(Fp2(1), Fp2(0)), _real(p), list(map(_real, rs))) for p in ps]
    rungs, _ = repeat(bits, pairing_step, (start, Bit(0)))
    # The order is odd, so its own multiple is the sum.
    closings = [_closing(rung.added, 3) for rung in rungs]
    return _closed(closings, [rung.sums for rung in rungs], 3, exponent)


def pairings(
    ps: Sequence[Point], rs: Sequence[Point], differences: Grid, a: Fp2, prime: int, exponent: int
) -> Grid:
    """T(P, R) for each P of order prime^exponent and each R, given each x(P - R)."""
    method = _by_doubling if prime == 2 else _by_ladder
    return method(ps, rs, differences, curve_at(a), exponent)


@ahead
def _addends(x: Pair, a: int, prime: int, exponent: int) -> tuple[Table, tuple[Pair, Pair]]:
    """x of the multiple of P that each step adds, and closing weights that make up for its z."""
    curve, point, addends = curve_at(Fp2(a)), Point(Fp2(*x), Fp2(1)), []
    low, high = (point, point) if prime == 2 else (Point(Fp2(1), Fp2(0)), point)
    for bit in "0" * (exponent - 1) if prime == 2 else f"{3**exponent:b}":
        addends.append(high if bit == "1" else low)
        twice, total = double(addends[-1], curve), _sum(low, high, _Divisor.of(point))
        low, high = (total, twice) if bit == "1" else (twice, total)
    scale = reduce(lambda scale, addend: (scale * addend.z).square(), addends, Fp2(1))
    closing = _closing(low, prime)
    return list(map(pair, affine(addends))), (pair(closing.x * scale), pair(closing.z * scale))


def _entry(table: Table, index: Index) -> Fp2:
    """Two tables that differ only in sign share their words."""
    p = parameters().p
    negated = [(-re % p, -im % p) for re, im in table]
    return -table_entry(negated, index) if negated < list(table) else table_entry(table, index)


def tabled_pairings(
    xs: Sequence[Pair], rs: Sequence[Point], differences: Grid, a: int, prime: int, exponent: int
) -> Grid:
    """As `pairings`, for fixed points P, whose multiples come from the ROM."""
    tables, closings = zip(*(_addends(x, a, prime, exponent) for x in xs), strict=True)
    on_zero: Grid = [list(map(_Divisor.of, rs))] * len(xs)
    on_one: Grid = [list(map(_Divisor.of, row)) for row in differences]
    order, bits = _order(exponent)

    def added(addends: Sequence[Fp2], sums: Grid, divisors: Grid) -> Grid:
        return [
            [_affine_sum(x, *job) for job in zip(*rows, strict=True)]
            for x, *rows in zip(addends, sums, divisors, strict=True)
        ]

    def pairing_step(sums: Grid, index: Index) -> Grid:
        divisors = on_zero if prime == 2 else select(order.bit(bits - 2 - index), on_one, on_zero)
        return added([_entry(table[1:], index) for table in tables], sums, divisors)

    # The first step stands apart, since the doubles of a point may lie in Fp though it does not.
    starts, divisors = (differences, on_zero) if prime == 2 else ([rs] * len(xs), on_one)
    sums = added([Fp2(*x) for x in xs], [list(map(_real, row)) for row in starts], divisors)
    sums = repeat(len(tables[0]) - 1, pairing_step, sums)
    return _closed([Point(Fp2(*x), Fp2(*z)) for x, z in closings], sums, prime, exponent)
