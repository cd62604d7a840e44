"""Doubling and (2,2)-isogenies on a Kummer surface.

The formulas are Dartois, Maino, Pope and Robert's (2024), as SQIsign's round-3 verifier has them.
Every point is in dual form: the Hadamard transform of its standard coordinates.
"""

from collections.abc import Sequence
from typing import NamedTuple

from isocore.curves.conditions import Conditions
from isocore.lang import Fp2


class ThetaPoint(NamedTuple):
    """Projective coordinates."""

    x: Fp2
    y: Fp2
    z: Fp2
    t: Fp2


class ThetaPair(NamedTuple):
    """The two generators of a kernel, or like multiples of them."""

    first: ThetaPoint
    second: ThetaPoint


class Surface(NamedTuple):
    """A null point n, and what doubling multiplies by."""

    null: ThetaPoint
    inverse: ThetaPoint  # 1 / n
    middle: ThetaPoint  # 1 / H(n^2)


class Null(NamedTuple):
    """A surface that is not ready for doubling. In a chain, most never need to be."""

    null: ThetaPoint
    inverse: ThetaPoint


def prepared(surface: Null | Surface) -> Surface:
    """6M + 4S."""
    return Surface(surface.null, surface.inverse, reciprocal(hadamard(squares(surface.null))))


def hadamard(point: Sequence[Fp2]) -> ThetaPoint:
    """H, which takes either form of a point to the other."""
    x, y, z, t = point
    low_sum, low_gap, high_sum, high_gap = x + y, x - y, z + t, z - t
    return ThetaPoint(
        low_sum + high_sum, low_gap + high_gap, low_sum - high_sum, low_gap - high_gap
    )


def squares(point: Sequence[Fp2]) -> ThetaPoint:
    return ThetaPoint(*(value.square() for value in point))


def scaled(point: Sequence[Fp2], factors: Sequence[Fp2]) -> ThetaPoint:
    return ThetaPoint(*(value * factor for value, factor in zip(point, factors, strict=True)))


def reciprocal(point: ThetaPoint) -> ThetaPoint:
    """The inverse of each coordinate, up to one common factor: 6M."""
    low, high = point.x * point.y, point.z * point.t
    return ThetaPoint(point.y * high, point.x * high, point.t * low, point.z * low)


def double(point: ThetaPoint, surface: Surface) -> ThetaPoint:
    """[2]P: 8M + 8S."""
    halfway = scaled(squares(hadamard(squares(point))), surface.middle)
    return scaled(hadamard(halfway), surface.inverse)


def _unscaled_image(point: ThetaPoint) -> ThetaPoint:
    return hadamard(squares(hadamard(point)))


def bare_isogeny(kernel: ThetaPair) -> tuple[Null, ThetaPoint]:
    u, v = map(_unscaled_image, kernel)
    left, right, shared = u.y * v.t, u.x * v.z, v.x * v.y
    inverse = ThetaPoint(left * v.z, right * v.t, left * v.x, right * v.y)
    null = ThetaPoint(shared * u.x, shared * u.y, inverse.t, inverse.z)
    return Null(null, inverse), inverse


def isogeny(kernel: ThetaPair) -> tuple[Surface, ThetaPoint]:
    """From two points of order 8 above the kernel: the image, and what `evaluate` needs."""
    image, factors = bare_isogeny(kernel)
    return prepared(image), factors


def evaluate(point: ThetaPoint, factors: ThetaPoint) -> ThetaPoint:
    """4M + 4S."""
    return scaled(_unscaled_image(point), factors)


def check(kernel: ThetaPair, image: Null | Surface) -> Conditions:
    """That the points of order 8 are isotropic, and that `isogeny` multiplied by no 0."""
    u, inverse = _unscaled_image(kernel.first), image.inverse
    return Conditions((u.z * inverse.z - u.t * inverse.t,), (image.null.x, inverse.x))


def double_pair(pair: ThetaPair, surface: Surface) -> ThetaPair:
    return ThetaPair(*(double(point, surface) for point in pair))


def evaluate_pair(pair: ThetaPair, factors: ThetaPoint) -> ThetaPair:
    return ThetaPair(*(evaluate(point, factors) for point in pair))
