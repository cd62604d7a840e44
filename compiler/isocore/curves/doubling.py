"""Long runs of doublings on one curve, in the form that takes the fewest cycles on the core."""

from collections.abc import Sequence
from typing import NamedTuple

from isocore.curves.montgomery import Curve, Element, Point, double
from isocore.lang import Fp2, cost


class Plain(NamedTuple):
    """A doubling is 3M + 2S, and three products deep."""

    x: Element
    z: Element

    @staticmethod
    def of(point: Point, a24: Fp2) -> "Plain":
        return Plain(*point)

    def doubled(self, a24: Fp2) -> "Plain":
        return Plain(*double(Point(*self), Curve(a24, Fp2(1))))


class Shallow(NamedTuple):
    """It carries the curve's constant along: 4M + 2S, but only two products deep."""

    x: Element
    z: Element
    scaled_z: Element  # (A + 2) z

    @staticmethod
    def of(point: Point, a24: Fp2) -> "Shallow":
        return Shallow(*point, 4 * a24 * point.z)

    def doubled(self, a24: Fp2) -> "Shallow":
        shift = self.x * self.scaled_z
        minus, plus = (self.x - self.z).square(), (self.x + self.z).square()
        total = minus + shift
        return Shallow(minus * plus, (plus - minus) * total, 4 * shift * total)


Doubling = Plain | Shallow  # on a curve with this (A + 2) / 4


def doubled(point: Doubling, a24: Fp2) -> Doubling:
    return point.doubled(a24)


def fastest(points: Sequence[Point], a24s: Sequence[Fp2]) -> list[Doubling]:
    """The points in the form that is best for doubling them side by side, each on its curve."""
    forms: list[list[Doubling]] = [list(map(form.of, points, a24s)) for form in (Plain, Shallow)]
    return min(
        forms, key=lambda own: cost(*((doubled, *job) for job in zip(own, a24s, strict=True)))
    )
