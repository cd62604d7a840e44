"""The ends of a chain: gluing two Montgomery curves into a surface, and splitting one again.

The formulas are those of SQIsign's round-3 verifier, which need no y-coordinate.
"""

from collections.abc import Sequence
from operator import add as plus
from typing import NamedTuple

from isocore.curves.batches import call, joined
from isocore.curves.conditions import Conditions
from isocore.curves.montgomery import Curve, Point, add, double
from isocore.curves.theta.surface import (
    Null,
    Surface,
    ThetaPair,
    ThetaPoint,
    hadamard,
    reciprocal,
    scaled,
    squares,
)
from isocore.lang import Fp2, select

Matrix = Sequence[Sequence[Fp2]]


class Couple(NamedTuple):
    """A point of a product of two curves."""

    first: Point
    second: Point


class Multiple(NamedTuple):
    """[2^k]T and [2^k - 1]T, for a generator T. The second fixes the first's relative sign."""

    point: Couple
    behind: Couple

    @staticmethod
    def of(generator: Couple) -> "Multiple":
        zero = Point(Fp2(1), Fp2(0))
        return Multiple(generator, Couple(zero, zero))


def double_multiple(multiple: Multiple, generator: Couple, curves: Sequence[Curve]) -> Multiple:
    """From k to k + 1."""
    points = map(double, multiple.point, curves)
    return Multiple(Couple(*points), Couple(*map(add, *multiple, generator)))


class Gluing(NamedTuple):
    """The first isogeny of a chain. Its surface has a null point with a 0, so it cannot double."""

    images: ThetaPair  # of the two generators
    conditions: Conditions
    matrix: Matrix  # from the products of a couple's coordinates to its theta coordinates
    generators: Sequence[Couple]
    divisors: ThetaPair  # 1 / images


def _translation(point: Point) -> tuple[Matrix, Fp2]:
    """The matrix that a point of order 4 gives, and the denominator of its entries."""
    xx, zz, cross = point.x.square(), point.z.square(), 2 * (point.x * point.z)
    usual, special = (xx + zz, cross, -cross, xx - zz), (Fp2(0), -point.x, -point.x, point.z)
    corner, upper, lower, denominator = select(xx.equals(zz), special, usual)
    return [[-corner, upper], [lower, corner]], denominator


def _acting(row: Sequence[Fp2], matrix: Matrix, curve: int) -> list[Fp2]:
    """The row times the matrix, in the factor of the Kronecker product that is that curve's."""
    found = list(row)
    for low, high in ((0, 1), (2, 3)) if curve else ((0, 2), (1, 3)):
        for place, column in ((low, 0), (high, 1)):
            found[place] = row[low] * matrix[0][column] + row[high] * matrix[1][column]
    return found


def _change_of_basis(fours: Sequence[Couple]) -> Matrix:
    (g, g_scale), (g_second, g_second_scale) = map(_translation, fours[0])
    (h, h_scale), (h_second, h_second_scale) = map(_translation, fours[1])
    top = [Fp2(1), Fp2(0), Fp2(0), Fp2(0)]
    for one, other, scale in (
        (g, g_second, g_scale * g_second_scale),
        (h, h_second, h_scale * h_second_scale),
    ):
        moved = _acting(_acting(top, one, 0), other, 1)
        top = [old * scale + new for old, new in zip(top, moved, strict=True)]
    second = _acting(top, h_second, 1)
    # Each row takes the denominators that the last has and it lacks.
    return [
        scaled(top, [g_scale * h_second_scale] * 4),
        scaled(second, [g_scale] * 4),
        scaled(_acting(top, g, 0), [h_second_scale] * 4),
        ThetaPoint(*_acting(second, g, 0)),
    ]


def _theta(couple: Couple, matrix: Matrix) -> ThetaPoint:
    tensor = [one * other for one in couple.first for other in couple.second]
    return ThetaPoint(*(joined(scaled(row, tensor), plus) for row in matrix))


def divided_image(
    multiple: Multiple, generator: Couple, matrix: Matrix, divisor: ThetaPoint
) -> ThetaPoint:
    """The multiple's image, times its generator's, times `divisor`."""
    ahead = Couple(*map(add, multiple.point, generator, multiple.behind))
    both = scaled(_theta(ahead, matrix), _theta(multiple.behind, matrix))
    return scaled(hadamard(both), divisor)


def _of_order_two(twos: Sequence[Couple], curves: Sequence[Curve]) -> Conditions:
    """That on each curve the two points have order 2, and differ."""
    zero, non_zero = [], []
    for one, other, curve in zip(*twos, curves, strict=True):
        zero += [double(one, curve).z, double(other, curve).z]
        non_zero += [one.z, other.z, one.x * other.z - one.z * other.x]
    return Conditions(tuple(zero), tuple(non_zero))


def gluing(
    tops: Sequence[Multiple], generators: Sequence[Couple], curves: Sequence[Curve]
) -> Gluing:
    """From the multiple of order 8 of each generator. The kernel is four times those."""
    fours = [Couple(*map(double, top.point, curves)) for top in tops]
    twos = [Couple(*map(double, four, curves)) for four in fours]
    matrix = _change_of_basis(fours)
    u, v = (hadamard(squares(_theta(top.point, matrix))) for top in tops)
    is_gluing = Conditions((u.t, v.t), (u.x, u.y, u.z, v.x, v.z))

    # The images of the points of order 8 are known, so dividing by them leaves the generators'.
    a, b, c, d = u.z * v.x, u.x * v.z, u.x * v.y, u.y * v.x
    images = [
        call(divided_image, top, generator, matrix, divisor)
        for top, generator, divisor in zip(
            tops, generators, (ThetaPoint(a, a, b, b), ThetaPoint(c, d, c, d)), strict=True
        )
    ]
    conditions = (_of_order_two(twos, curves) & is_gluing).folded()
    divisors = ThetaPair(*map(reciprocal, images))
    return Gluing(ThetaPair(*images), conditions, matrix, generators, divisors)


def glue(multiples: Sequence[Multiple], glued: Gluing) -> ThetaPair:
    """The images of like multiples of the two generators, with k of 1 or more."""
    jobs = zip(multiples, glued.generators, glued.divisors, strict=True)
    return ThetaPair(
        *(
            call(divided_image, multiple, own, glued.matrix, divisor)
            for multiple, own, divisor in jobs
        )
    )


class Split(NamedTuple):
    """The two factors of a surface, each by its theta null point, if the conditions hold."""

    first: Point
    second: Point
    conditions: Conditions

    @property
    def curves(self) -> tuple[Curve, Curve]:
        """A Montgomery model of each."""
        first, second = (
            Curve(x4 := x.square().square(), x4 - z.square().square()) for x, z in self[:2]
        )
        return first, second


def split(surface: Null | Surface) -> Split:
    """It tries the one way to split that a chain from `gluing` leads to, by Kani's lemma."""
    n = surface.null
    a, b, c, d = n.x + n.z, n.y + n.t, n.y - n.t, n.x - n.z
    is_smooth = a.square().square() - b.square().square()
    return Split(Point(a, c), Point(a, b), Conditions((a * d - b * c,), (a, b, c, d, is_smooth)))
