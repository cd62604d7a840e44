"""Torsion bases on a curve with (p + 1)^2 points, each named by a short hint.

The rules are those of Microsoft's SIDH library. For 2 they follow the entangled bases of Zanon et
al., and for 3 the Elligator map. The points that a hint names still have their cofactor in them.
A search branches on its curve and on nothing else, and is bounded by what a hint can hold.
"""

from collections.abc import Sequence
from itertools import count, islice
from typing import NamedTuple

import gmpy2

from isocore.curves import Curve, Point, affine, triple
from isocore.curves.batches import call
from isocore.curves.doubling import Doubling, doubled, fastest
from isocore.curves.multiples import multiply
from isocore.lang import (
    Bit,
    Bytes,
    Fp,
    Fp2,
    Index,
    declassify,
    lookup,
    parameters,
    repeat,
    repeat_until,
    select,
    swap,
)
from isocore.lang.control import Public
from isocore.torsion.ahead import ahead
from isocore.torsion.lifts import Lifted, are_squares, curve_at, difference, lift, y_squared
from isocore.torsion.orders import cofactor, split

SEARCH_ENDED = "the search for a basis on a public curve has ended"
AT_ONCE = 2  # candidates in one pass, since one alone leaves the multipliers idle
INDICES, LISTED_INDICES = 256, 17
NUMBERS, LISTED_NUMBERS = 126, 20


def times(points: Sequence[Point], scalar: int, curve: Curve) -> list[Point]:
    """The points, side by side, times a constant. The curve's c24 must be 1."""
    twos, threes, rest = split(scalar)

    def cofactor_doubling(points: list[Doubling], _: Index) -> list[Doubling]:
        return [doubled(point, curve.a24) for point in points]

    def cofactor_tripling(points: list[Point], _: Index) -> list[Point]:
        return [triple(point, curve) for point in points]

    found = multiply(points, rest, curve)
    if twos:
        forms = repeat(twos, cofactor_doubling, fastest(found, [curve.a24] * len(found)))
        found = [Point(form.x, form.z) for form in forms]
    return repeat(threes, cofactor_tripling, found)


def _is_square(re: int, im: int) -> bool:
    return bool(gmpy2.legendre(re * re + im * im, parameters().p) >= 0)


def _elligator(a: Fp2, denominator: Fp2) -> tuple[Point, Point]:
    """x = -a / denominator and -x - a, with z in Fp."""
    x, z = -a * denominator.conjugate(), denominator.norm()
    return Point(x, Fp2(z)), Point(-(x + a * z), Fp2(z))


class EvenHint(NamedTuple):
    is_square: Bit  # whether the curve's a is
    place: Fp  # the index, from 0 to 255


@ahead
def _usable(is_square: bool) -> tuple[list[int], list[bool]]:
    """The t of each listed index, and whether each index's t makes x a non-square."""

    def suits(t: int) -> bool:
        return _is_square(1, 2 * t * t) != is_square

    listed = list(islice(filter(suits, count(1)), LISTED_INDICES))
    later = range(listed[-1] + 1, listed[-1] + 1 + INDICES - LISTED_INDICES)
    return listed, list(map(suits, [*listed, *later]))


def _even_parameters(is_square: Bit, places: list[Fp]) -> list[Fp]:
    """The t of each index. Past the list, an index counts every integer."""
    lists = [_usable(kind)[0] for kind in (True, False)]

    def hint_lookup(found: list[Fp], index: Index) -> list[Fp]:
        entry = select(is_square, *(lookup(listed, index) for listed in lists))
        pairs = zip(places, found, strict=True)
        return [select(place.equals(Fp(index)), entry, t) for place, t in pairs]

    offset = select(is_square, *(Fp(listed[-1] + 1 - LISTED_INDICES) for listed in lists))
    return repeat(LISTED_INDICES, hint_lookup, [place + offset for place in places])


def _entangled(a: Fp2, t: Fp) -> list[Point]:
    first, second = _elligator(a, Fp2(1, 2 * t.square()))
    gap = (first.x - second.x) * first.z
    return [first, second, Point(y_squared(first, a) * Fp2(1 + t, t).square(), gap.square())]


def even_basis(a: Fp2, hint: EvenHint) -> list[Point]:
    """S1, S2 and S1 - S2, in constant time. The first two have z in Fp."""
    return call(_entangled, a, *_even_parameters(hint.is_square, [hint.place]))


def even_hint(a: Fp2) -> tuple[EvenHint, Bit]:
    """The first that gives a basis, and whether there is one."""
    [is_square] = are_squares([a])

    def usable(offset: int) -> Bytes:
        marks = (_usable(kind)[1][offset::AT_ONCE] for kind in (True, False))
        numbers = (sum(mark << k for k, mark in enumerate(own)) for own in marks)
        size = INDICES // AT_ONCE // 8
        return select(is_square, *(Bytes(number.to_bytes(size, "little")) for number in numbers))

    masks = list(map(usable, range(AT_ONCE)))

    def even_trial(_: tuple[Fp, Bit], index: Index) -> tuple[tuple[Fp, Bit], Public]:
        places = [AT_ONCE * Fp(index) + offset for offset in range(AT_ONCE)]
        ts = _even_parameters(is_square, places)
        tested = [y_squared(_elligator(a, Fp2(1, 2 * t.square()))[0], a) for t in ts]
        first, second = (
            mask.bit(index) & is_point
            for mask, is_point in zip(masks, are_squares(tested), strict=True)
        )
        return (select(first, *places), first | second), declassify(first | second, SEARCH_ENDED)

    place, is_found = repeat_until(INDICES // AT_ONCE, even_trial, (Fp(0), Bit(0)))
    return EvenHint(is_square, place), is_found & ~a.is_zero()


class OddHint(NamedTuple):
    """Of one of the two points."""

    number: Fp  # from 0 to 255
    flip: Bit


@ahead
def _non_square() -> int:
    """The real part of U = k + i."""
    return next(k for k in count(1) if not _is_square(k, 1))


def _candidates(a: Fp2, number: Fp) -> tuple[Point, Point]:
    """Without a flip, and with one. The library's numbers slip by one at the end of its table."""
    slipped = select(number.is_zero(), Fp(2**32 - 1), number - 1)
    t = select((number - 1).less_than(LISTED_NUMBERS), number, slipped)
    return _elligator(a, 1 + Fp2(_non_square(), 1) * t.square())


def _oriented(first: Lifted, second: Lifted) -> Lifted:
    """The second point or its negative: the one for which 4 y y is even, in re or else in im."""
    [product] = affine([Point(4 * (first.y * second.y), (first.z.re * second.z.re).square())])
    is_odd = select(product.re.is_zero(), product.im, product.re).to_bytes().bit(0)
    return second._replace(y=select(is_odd, -second.y, second.y))


def odd_basis(a: Fp2, hints: Sequence[OddHint]) -> tuple[list[Point], Bit]:
    """R1, R2 and R1 - R2, in constant time, and whether they are distinct points of the curve."""
    points = [swap(hint.flip, *_candidates(a, hint.number))[0] for hint in hints]
    first, second = lift(points, a)
    gap = call(difference, first, _oriented(first, second), a)
    one, other = (r.y.square().equals(y_squared(r.point, a)) for r in (first, second))
    return [*points, gap], one & other & ~gap.z.is_zero()


class _Search(NamedTuple):
    first: OddHint
    second: OddHint
    lowest: Point  # the first's multiple of order 3
    has_first: Bit
    has_second: Bit

    def offered(self, hint: OddHint, lowest: Point) -> "_Search":
        has_order = ~lowest.z.is_zero()
        is_apart = ~(lowest.x * self.lowest.z).equals(lowest.z * self.lowest.x)
        is_second = has_order & self.has_first & is_apart
        return _Search(
            select(self.has_first, self.first, hint),
            select(self.has_second, self.second, hint),
            select(self.has_first, self.lowest, lowest),
            self.has_first | has_order,
            self.has_second | is_second,
        )


def odd_hints(a: Fp2) -> tuple[list[OddHint], Bit]:
    """The first two whose points span the 3-torsion, and whether there are such."""
    curve = curve_at(a)

    def odd_trial(search: _Search, index: Index) -> tuple[_Search, Public]:
        numbers = [AT_ONCE * Fp(index) + 1 + offset for offset in range(AT_ONCE)]
        choices = [_candidates(a, number) for number in numbers]
        on_curve = are_squares([y_squared(plain, a) for plain, _ in choices])
        points = [select(bit, *choice) for bit, choice in zip(on_curve, choices, strict=True)]
        lowest = times(points, cofactor(3, 1), curve)
        for number, bit, point in zip(numbers, on_curve, lowest, strict=True):
            search = search.offered(OddHint(number, ~bit), point)
        return search, declassify(search.has_second, SEARCH_ENDED)

    none = OddHint(Fp(0), Bit(0))
    start = _Search(none, none, Point(Fp2(1), Fp2(0)), Bit(0), Bit(0))
    search = repeat_until(NUMBERS // AT_ONCE, odd_trial, start)
    return [search.first, search.second], search.has_second
