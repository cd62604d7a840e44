"""Takes points back along a walk, through the dual of each step (Naehrig and Renes, 2019).

The kernels wait in registers until then, four elements of Fp for each step.
"""

from collections.abc import Sequence

from isocore.chains.chain import Walk
from isocore.curves import Point, evaluate_3
from isocore.curves.batches import Vector, call
from isocore.curves.isogenies import Kernel
from isocore.lang import Fp2, parameters
from isocore.params.bases import START_A, Basis, Pair
from isocore.torsion.ahead import ahead, pair
from isocore.torsion.bases import times
from isocore.torsion.lifts import curve_at


@ahead
def _lowest(x: Pair, prime: int, exponent: int) -> Pair:
    """The multiple of prime order, of a point on the starting curve."""
    [low] = times([Point(Fp2(*x), Fp2(1))], prime ** (exponent - 1), curve_at(Fp2(START_A)))
    return pair(low.x / low.z)


def tracer(odd: Basis) -> Fp2:
    """A point for the ephemeral walk to carry. Its image by each step is that dual's kernel."""
    return Fp2(*_lowest(odd.q, 3, parameters().e3))


def dual_3(points: Vector, kernel: Point) -> Vector:
    """4M + 2S for each point, from the dual's own kernel."""
    sides = Kernel(kernel.x - kernel.z, kernel.x + kernel.z)
    return Vector(*(evaluate_3(point, sides) for point in points))


def dual_4(points: Vector, kernel: Point) -> Vector:
    """2M + 3S, and 7M + 2S for each point, from the forward kernel."""
    xx, zz = kernel.x.square(), kernel.z.square()
    gap, total, cross, fourth = zz - xx, zz + xx, 2 * (kernel.x * kernel.z), zz.square()
    images = []
    for x, z in points:
        plus, minus = (x + z).square(), (x - z).square()
        shift = (gap * total) * (plus - minus)
        low = shift * minus
        images.append(Point(total * low - (gap * plus) * (fourth * plus - shift), cross * low))
    return Vector(*images)


def _dual_2(point: Point, kernel: Fp2) -> Point:
    return Point((point.x + point.z).square(), 4 * kernel * (point.x * point.z))


def to_real_curve(point: Point) -> Point:
    """A 2-isogeny from the starting curve to y^2 = x^3 + x, where the odd basis has its x in Fp."""
    return _dual_2(point, Fp2(0, 1))


def through_odd(walk: Walk, points: Sequence[Point]) -> Sequence[Point]:
    """The walk must have carried the `tracer`."""
    pulled = Vector(*points)
    for column in range(len(walk.isogenies), 0, -1):
        pulled = call(dual_3, pulled, walk.points[column, -1])
    return pulled


def through_even(walk: Walk, points: Sequence[Point], even: Basis) -> Sequence[Point]:
    pulled, length, e2 = Vector(*points), len(walk.isogenies), parameters().e2
    for column in reversed(range(length)):
        pulled = call(dual_4, pulled, walk.points[column, length - 1 - column])
    if e2 % 2:  # the key is even, so the first step's kernel lies below P
        return [_dual_2(point, Fp2(*_lowest(even.p, 2, e2))) for point in pulled]
    return pulled
