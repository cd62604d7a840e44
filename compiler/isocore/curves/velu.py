"""Vélu's formulas for an odd degree, as products over half of the kernel.

For a kernel point k, let m = x - z and s = x + z. A pushed point needs the products of
x x_k - z z_k and of x z_k - z x_k (Costello and Hisil, 2017). The curve needs those of s and of m,
since m / s is the y of a twisted Edwards curve (Meyer and Reith, 2018).
"""

from collections.abc import Callable, Mapping, Sequence
from operator import mul
from typing import Any, NamedTuple

from isocore.curves.batches import call, chunks, each, joined
from isocore.curves.montgomery import Curve, Element, Point, add
from isocore.curves.multiples import Multiples
from isocore.lang import Bit, Fp, repeat, select
from isocore.lang.sheets import Number

POINTS_AT_ONCE = 8
TARGETS_AT_ONCE = 4
MOST_KEPT_POINTS = 32  # a longer run of kernel points is made in a loop, and not kept

# A point to push through the isogeny, or None for the curve.
Target = Point | None
# Multiples of the kernel point that only some degrees need, and how to tell if this one does.
Surplus = Mapping[int, Callable[[], Bit]]


class _Masked(NamedTuple):
    """A kernel point, or else what has equal factors: x = 1, or for the curve, infinity."""

    x: Element
    z: Element
    z_for_curve: Element


class Products(NamedTuple):
    top: Element
    bottom: Element

    def times(self, factors: Sequence["Products"]) -> "Products":
        tops, bottoms = zip(*factors, self, strict=True)
        return Products(joined(tops, mul), joined(bottoms, mul))


def _factors(kernel: Point | _Masked, target: Target) -> Products:
    z = kernel[-1] if target is None else kernel.z
    minus, plus = kernel.x - z, kernel.x + z
    if target is None:
        return Products(plus, minus)
    one, other = (target.x - target.z) * plus, (target.x + target.z) * minus
    return Products(one + other, one - other)


def kernel_products(kernel: list[Point], sums: list[tuple[Target, Products]]) -> list[Products]:
    return [so_far.times([_factors(k, target) for k in kernel]) for target, so_far in sums]


def fold(
    function: Callable[..., list[Products]],
    runs: Sequence[Any],
    targets: Sequence[Any],
    products: list[Products],
    most: int = TARGETS_AT_ONCE,
) -> list[Products]:
    """Multiplies in the function's factors for each run, for some targets at a time."""
    for run in runs:
        groups = chunks(list(zip(targets, products, strict=True)), most)
        products = [result for group in groups for result in call(function, run, group)]
    return products


def absorb(
    kernel: Sequence[Point | _Masked], targets: Sequence[Target], products: list[Products]
) -> list[Products]:
    return fold(kernel_products, chunks(kernel, POINTS_AT_ONCE), targets, products)


def with_surplus(
    points: Sequence[Point], surplus: Surplus, found: Mapping[int, Point]
) -> Sequence[Point | _Masked]:
    """A matryoshka isogeny: every degree does the largest one's work."""
    if not surplus:
        return points
    neutral = _Masked(Fp(1), Fp(1), Fp(0))
    masked = (
        select(counts(), _Masked(*found[n], found[n].z), neutral) for n, counts in surplus.items()
    )
    return [*(_Masked(*point, point.z) for point in points), *masked]


# Each lane's last two multiples of the kernel point, and the products so far.
_Lanes = tuple[list[Point], list[Point], list[Products]]


def velu_step(state: _Lanes, stride: Point, targets: list[Target]) -> _Lanes:
    behind, ahead, products = state
    following = [add(point, stride, last) for point, last in zip(ahead, behind, strict=True)]
    return ahead, following, absorb(behind, targets, products)


def velu(
    degree: int,
    surplus: Surplus,
    kernel: Point,
    curve: Curve,
    targets: list[Target],
    products: list[Products],
) -> list[Products]:
    """A long run of multiples is made in lanes, each of which steps by the number of lanes."""
    count, lanes = degree // 2, POINTS_AT_ONCE
    is_long = count > MOST_KEPT_POINTS
    kept = range(1, 1 + (2 * lanes if is_long else count))
    plan = Multiples()
    plan.want([*kept, *surplus])
    found = plan.of(kernel, curve)
    points = [found[n] for n in kept]
    if is_long:

        def velu_loop(state: _Lanes, _: object) -> _Lanes:
            return call(velu_step, state, found[lanes], targets)

        start = points[:lanes], points[lanes:], products
        behind, ahead, products = repeat(count // lanes - 1, velu_loop, start)
        points = behind + ahead[: count % lanes]
    return absorb(with_surplus(points, surplus, found), targets, products)


def curve_powers(curve: Curve, degree: int) -> Products:
    """The Edwards coefficients a and d to the power of the degree. They need no kernel."""
    bases, found = Products(curve.a24, curve.a24 - curve.c24), None
    for bit in reversed(f"{degree:b}"):
        if bit == "1":
            found = found.times([bases]) if found else bases
        bases = Products(bases.top.square(), bases.bottom.square())
    assert found
    return found


def secret_powers(curve: Curve, degree: Number) -> Products:
    """The same, for an odd degree that is secret."""
    found = bases = Products(curve.a24, curve.a24 - curve.c24)
    for place in range(1, degree.width):
        bases = Products(bases.top.square(), bases.bottom.square())
        found = select(degree.bit(place), found.times([bases]), found)
    return found


def image_curve(powers: Products, products: Products) -> Curve:
    a, d = (
        power * part.square().square().square()
        for power, part in zip(powers, products, strict=True)
    )
    return Curve(a, a - d)


def image_point(point: Point, products: Products) -> Point:
    return Point(point.x * products.top.square(), point.z * products.bottom.square())


def image(given: Any, products: Products) -> Any:
    return (image_point if isinstance(given, Point) else image_curve)(given, products)


def images(
    powers: Products, points: Sequence[Point], products: list[Products]
) -> tuple[Curve, list[Point]]:
    curve, *pushed = each(image, list(zip([powers, *points], products, strict=True)), 12)
    return curve, pushed
