"""P + [key]Q from P, Q and P - Q, by the right-to-left ladder of Faz-Hernández et al. (2017)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from isocore import curves
from isocore.curves import Curve, Point
from isocore.curves.montgomery import sum_squares
from isocore.lang import Bit, Bytes, Fp, Fp2, Index, lookup, parameters, repeat, swap
from isocore.lang.context import active
from isocore.lang.fp2 import Unsummed

Doubling = Callable[[Point, Curve], Point]
Addition = Callable[[Point, Point, Point], Point]
Table = Sequence[tuple[int, int]]


def table_entry(table: Table, position: Index) -> Fp2:
    """A table that lies in Fp takes half the ROM."""
    re, im = zip(*table, strict=True)
    return Fp2(lookup(re, position), lookup(im, position) if any(im) else Fp(0))


def _ratios(table: Table, sign: int) -> Table:
    """(x - sign) / (x + sign) for each x."""
    p, found = parameters().p, []
    for re, im in table:
        scale = pow((re + sign) ** 2 + im**2, -1, p)
        found.append(((re**2 + im**2 - 1) * scale % p, 2 * sign * im * scale % p))
    return found


@dataclass(frozen=True)
class Ladder:
    basis: Sequence[Point]
    curve: Curve
    table: Table = ()  # x([2^k]Q) for each k, if Q is fixed

    def looked_up(self, position: Index) -> Point:
        return Point(table_entry(self.table, position), Fp2(1))

    def sides(self, position: Index) -> tuple[Fp2, Fp2]:
        """x + z and x - z of the table's point, scaled so that one is 1, which saves a product."""
        if (parameters().p - 1, 0) in self.table:
            return table_entry(_ratios(self.table, -1), position), Fp2(1)
        return Fp2(1), table_entry(_ratios(self.table, 1), position)


class _Arriving(NamedTuple):
    """A point whose products land during the next step, while that doubles its power."""

    x: Unsummed
    z: Unsummed


def _arrived(point: Point | _Arriving) -> Point:
    return Point(point.x.summed(), point.z.summed()) if isinstance(point, _Arriving) else point


class _Rung(NamedTuple):
    power: Point | None  # [2^k]Q, unless a table has it
    # The sum so far and its difference from the power, swapped by the last bit.
    moving: Point | _Arriving
    resting: Point
    multiple: Point | None  # of the sum, once the last steps double it


_State = tuple[list[_Rung], Bit]  # and the last bit of the key that was read


def climb(
    ladders: Sequence[Ladder],
    key: Bytes,
    bits: int,
    doublings: int = 0,
    double: Doubling = curves.double,
    add: Addition = curves.add,
    loop: Callable[..., Any] = repeat,
) -> list[tuple[Point, Point]]:
    """For each ladder, R = P + [key]Q and [2^doublings]R. They all share one loop.

    `doublings` needs Q of order 2^bits. The key's top bits then do not affect that multiple, so
    it is doubled beside the last steps (Cervantes-Vázquez et al., 2020, Theorem 2).
    """
    coordinates = (value for ladder in ladders for point in ladder.basis for value in point)
    # Only the built-in addition can be taken apart.
    is_own = add is curves.add and all(isinstance(value, Fp2) for value in coordinates)
    in_parts = is_own and not active().traits.fuses_fp2

    def added(
        ladder: Ladder, power: Point | None, position: Index, moving: Point, resting: Point
    ) -> Point | _Arriving:
        if not is_own:
            return add(power or ladder.looked_up(position), moving, resting)
        plus, minus = (power.x + power.z, power.x - power.z) if power else ladder.sides(position)
        x, z = sum_squares(plus, minus, moving)
        if not in_parts:
            return Point(resting.z * x, resting.x * z)
        return _Arriving(Unsummed.product(resting.z, x), Unsummed.product(resting.x, z))

    def steps(first: int, count: int, state: _State) -> _State:
        def ladder_step(state: _State, index: Index) -> _State:
            (rungs, last), bit = state, key.bit(first + index)
            following = []
            for ladder, rung in zip(ladders, rungs, strict=True):
                moving, resting = swap(bit ^ last, _arrived(rung.moving), rung.resting)
                moved = added(ladder, rung.power, first + index, moving, resting)
                power = rung.power and double(rung.power, ladder.curve)
                multiple = rung.multiple and double(rung.multiple, ladder.curve)
                following.append(_Rung(power, moved, resting, multiple))
            return following, bit

        stepped: _State = loop(count, ladder_step, state)
        return stepped

    def total(rung: _Rung, last: Bit) -> Point:
        return swap(last, _arrived(rung.moving), rung.resting)[1]

    rungs = []
    for ladder in ladders:
        p, q, difference = ladder.basis
        moving = _Arriving(*map(Unsummed.of, difference)) if in_parts else difference
        rungs.append(_Rung(None if ladder.table else q, moving, p, None))
    rungs, last = steps(0, bits - doublings, (rungs, Bit(0)))
    rungs = [rung._replace(multiple=total(rung, last)) for rung in rungs]
    rungs, last = steps(bits - doublings, doublings, (rungs, last))
    return [(total(rung, last), rung.multiple or total(rung, last)) for rung in rungs]
