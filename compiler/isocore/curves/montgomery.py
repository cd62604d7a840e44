"""Arithmetic on the Kummer line of C y^2 = C x^3 + A x^2 + C x.

Doubling and addition are Montgomery's (1987). Tripling, `curve_through` and the projective curve
are those of Costello, Longa and Naehrig (2016), in the form that SIKE's specification gives them.
Costs count products (M) and squares (S) in the coordinates' field.
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from isocore.lang import Fp2

Element: TypeAlias = Any  # of Fp or of Fp2: one formula serves both


class Point(NamedTuple):
    x: Element
    z: Element


class Curve(NamedTuple):
    """(a24 : c24) = (A + 2C : 4C)."""

    a24: Element
    c24: Element


def double(point: Point, curve: Curve) -> Point:
    """[2]P: 4M + 2S."""
    minus, plus = (point.x - point.z).square(), (point.x + point.z).square()
    scaled, gap = curve.c24 * minus, plus - minus
    return Point(scaled * plus, (scaled + curve.a24 * gap) * gap)


def quadruple(point: Point, curve: Curve) -> Point:
    return double(double(point, curve), curve)


def triple(point: Point, curve: Curve) -> Point:
    """[3]P: 7M + 5S."""
    minus, plus = (point.x - point.z).square(), (point.x + point.z).square()
    cross = (point.x + point.x).square() - (plus + minus)
    upper, lower = curve.a24 * plus, (curve.a24 - curve.c24) * minus
    even, odd = lower * minus - upper * plus, cross * (upper - lower)
    return Point(point.x * (even + odd).square(), point.z * (even - odd).square())


def sum_squares(plus: Element, minus: Element, second: Point) -> tuple[Element, Element]:
    """The part of `add` that needs no difference. `plus` and `minus` are x + z and x - z of P."""
    one, other = plus * (second.x - second.z), minus * (second.x + second.z)
    return (one + other).square(), (one - other).square()


def add(first: Point, second: Point, difference: Point) -> Point:
    """P + Q, given P - Q: 4M + 2S."""
    x, z = sum_squares(first.x + first.z, first.x - first.z, second)
    return Point(difference.z * x, difference.x * z)


def quintuple(point: Point, curve: Curve) -> Point:
    """[5]P: 12M + 6S."""
    twice = double(point, curve)
    return add(add(twice, point, point), twice, point)


def curve_through(p: Fp2, q: Fp2, difference: Fp2) -> Curve:
    """The curve on which these are x(P), x(Q) and x(P - Q): 4M + 1S."""
    pq = p * q
    c = 4 * (pq * difference)
    a = (pq + difference * (p + q) - 1).square() - c * (p + q + difference)
    return Curve(a + 2 * c, 4 * c)


def j_fraction(curve: Curve) -> tuple[Element, Element]:
    """256 (A^2 - 3C^2)^3 and C^4 (A^2 - 4C^2)."""
    aa, cc = (4 * curve.a24 - 2 * curve.c24).square(), curve.c24.square()
    base = aa - 3 * cc
    return (16 * base).square() * base, cc.square() * (base - cc)


def j_invariant(curve: Curve) -> Element:
    """With one inversion."""
    numerator, denominator = j_fraction(curve)
    return numerator * denominator.inverse()


def affine(points: Sequence[Point]) -> list[Element]:
    """Each point's x / z, with one inversion for all (Montgomery's trick)."""
    products = list(accumulate((point.z for point in points), mul))
    inverse, found = products.pop().inverse(), []
    for point in reversed(points):
        # `inverse` is over this z and all before it, so the product of those leaves 1 / z.
        scaled = point.x * products.pop() if products else point.x
        found.append(scaled * inverse)
        inverse = inverse * point.z
    return found[::-1]
