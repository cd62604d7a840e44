"""[m]P + [n]Q for each column of a signature's matrix, from x-coordinates alone.

A ladder reads both scalars from the top. It keeps the four corners [m' + u]P + [n' + v]Q, where
m' and n' are the bits read so far, and u and v are 0 or 1.
"""

from collections.abc import Sequence
from typing import NamedTuple

from isocore.curves import Conditions, Point, add, affine
from isocore.lang import Bit, Bytes, Fp2, Index, repeat, select
from isocore.protocols.sqisign.bases import Basis


class _Square(NamedTuple):
    """The corners, named from the one at (u, v) = the last two bits that were read."""

    own: Point
    along_p: Point
    along_q: Point
    across: Point
    m_bit: Bit
    n_bit: Bit


class _Sides(NamedTuple):
    """x + z and x - z, which is all that a sum or a doubling reads of a point."""

    plus: Fp2
    minus: Fp2


def _sum(first: _Sides, second: _Sides, difference: Fp2) -> Point:
    one, other = first.plus * second.minus, first.minus * second.plus
    return Point((one + other).square(), (one - other).square() * difference)


def _doubled(sides: _Sides, a24: Fp2) -> Point:
    plus, minus = sides.plus.square(), sides.minus.square()
    gap = plus - minus
    return Point(plus * minus, (minus + a24 * gap) * gap)


def combinations(
    basis: Basis, columns: Sequence[tuple[Bytes, Bytes]], bits: int, a24: Fp2
) -> tuple[list[Point], Conditions]:
    """No point that is a difference, and no result, may be O or (0, 0)."""
    edges = [basis.p, basis.q, add(*basis), basis.difference]
    p, q, total, gap = affine(edges)

    def stepped(square: _Square, m_bit: Bit, n_bit: Bit) -> _Square:
        own, along_p, along_q, across = (_Sides(x + z, x - z) for x, z in square[:4])
        m_turns, n_turns = m_bit ^ square.m_bit, n_bit ^ square.n_bit
        row = select(n_turns, (along_q, across), (own, along_p))
        column = select(m_turns, (along_p, across), (own, along_q))
        # Both diagonals have one sum, so the one through the old corner will do.
        diagonal = select(square.m_bit ^ square.n_bit, gap, total)
        twice = _doubled(select(m_turns, row[1], row[0]), a24)
        sums = _sum(*row, p), _sum(*column, q), _sum(own, across, diagonal)
        return _Square(twice, *sums, m_bit, n_bit)

    def matrix_step(squares: list[_Square], index: Index) -> list[_Square]:
        place = bits - 1 - index
        pairs = zip(squares, columns, strict=True)
        return [stepped(square, m.bit(place), n.bit(place)) for square, (m, n) in pairs]

    def lowest(square: _Square) -> Point:
        row = select(square.n_bit, (square.along_q, square.across), (square.own, square.along_p))
        return select(square.m_bit, row[1], row[0])

    one = Fp2(1)
    corners = Point(one, Fp2(0)), Point(p, one), Point(q, one), Point(total, one)
    start = _Square(*corners, Bit(0), Bit(0))
    found = [lowest(square) for square in repeat(bits, matrix_step, [start] * len(columns))]
    return found, Conditions(non_zero=tuple(value for point in edges + found for value in point))
