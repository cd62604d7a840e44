"""Whole points of y^2 = x^3 + a x^2 + x, for when x alone cannot tell P + Q from P - Q."""

from collections.abc import Sequence
from typing import NamedTuple

from isocore.curves import Curve, Point
from isocore.lang import Bit, Fp2, parameters
from isocore.lang.context import active
from isocore.lang.fp2 import square_roots
from isocore.lang.powers import powers


class Lifted(NamedTuple):
    """The point (x / z, y / z^2)."""

    x: Fp2
    z: Fp2
    y: Fp2

    @property
    def point(self) -> Point:
        return Point(self.x, self.z)


def curve_at(a: Fp2) -> Curve:
    return Curve((a + 2) / 4, Fp2(1))


def y_squared(point: Point, a: Fp2) -> Fp2:
    cross = point.x * point.z
    square: Fp2 = cross * (point.x.square() + a * cross + point.z.square())
    return square


def are_squares(values: Sequence[Fp2]) -> list[Bit]:
    """Side by side. With the exponent of the square roots, the two share a routine."""
    if active().traits.inverts:
        return [value.is_square() for value in values]
    norms = [value.norm() for value in values]
    scales = powers(norms, parameters().p // 4)
    return [~(n * w.square()).equals(-1) for n, w in zip(norms, scales, strict=True)]


def lift(points: Sequence[Point], a: Fp2) -> list[Lifted]:
    """With the roots that `Fp2.sqrt` picks."""
    roots = square_roots([y_squared(point, a) for point in points])
    return [Lifted(*point, y) for point, y in zip(points, roots, strict=True)]


def quadratic(p: Point, q: Point, a: Fp2) -> tuple[Fp2, Fp2]:
    """(lead, middle): x(P - Q) and x(P + Q) are (middle + 2 y y) / lead, for each sign of y y."""
    xx, zz, xz, zx = p.x * q.x, p.z * q.z, p.x * q.z, p.z * q.x
    return (xz - zx).square(), (xx + zz) * (xz + zx) + 2 * (a * (xz * zx))


def difference(p: Lifted, q: Lifted, a: Fp2) -> Point:
    lead, middle = quadratic(p.point, q.point, a)
    return Point(middle + 2 * (p.y * q.y), lead)


def partner(p: Lifted, q: Point, gap: Point, a: Fp2) -> Lifted:
    """The point Q with this x and this x(P - Q). It is scaled so that its y needs no division."""
    lead, middle = quadratic(p.point, q, a)
    scale = 2 * (p.y * gap.z)
    return Lifted(scale * q.x, scale * q.z, scale * (gap.x * lead - gap.z * middle))
