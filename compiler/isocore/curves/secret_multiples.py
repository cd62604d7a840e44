"""Multiples of points by odd scalars that are secret, in constant time."""

from collections.abc import Sequence
from typing import NamedTuple

from isocore.curves.batches import each
from isocore.curves.montgomery import Curve, Point, add
from isocore.lang import Bit, Fp, Index, repeat, select
from isocore.lang.sheets import Number

INFINITY = Point(Fp(1), Fp(0))


class Multiplication(NamedTuple):
    points: Sequence[Point]
    scalar: Number


class _Rungs(NamedTuple):
    """For each point, the multiple that the last step doubled, and the one that it added up."""

    pairs: list[tuple[Point, Point]]
    turns: Bit  # whether the next step doubles the second


def _doubled(point: Point, curve: Curve, four_a24: Fp) -> Point:
    """`double`, with xz for (x + z)^2. That takes a sum off its longest path, for the select."""
    minus, mixed = (point.x - point.z).square(), point.x * point.z
    scaled, gap = curve.c24 * minus, 4 * mixed
    return Point(scaled * (minus + gap), (scaled + four_a24 * mixed) * gap)


def multiply_together(jobs: Sequence[Multiplication], curve: Curve) -> list[list[Point]]:
    """Montgomery's ladders, side by side for as long as each lasts. No point may be (0, 0)."""
    four_a24, done = 4 * curve.a24, 0

    def secret_ladder(state: dict[int, _Rungs], index: Index) -> dict[int, _Rungs]:
        following = {}
        for number, (pairs, turns) in state.items():
            points, scalar = jobs[number]
            place = scalar.width - 1 - done - index
            steps = [
                (_doubled(select(turns, second, first), curve, four_a24), add(first, second, base))
                for (first, second), base in zip(pairs, points, strict=True)
            ]
            following[number] = _Rungs(steps, scalar.bit(place) ^ scalar.bit(place - 1))
        return following

    rungs = {
        number: _Rungs([(INFINITY, point) for point in points], scalar.top())
        for number, (points, scalar) in enumerate(jobs)
    }
    # The last bit is 1, so it needs only the pair's sum.
    for end in sorted({job.scalar.width - 1 for job in jobs}):
        going = {number: own for number, own in rungs.items() if jobs[number].scalar.width > end}
        rungs |= repeat(end - done, secret_ladder, going)
        done = end
    last = [
        (*pair, base)
        for own, job in zip(rungs.values(), jobs, strict=True)
        for pair, base in zip(own.pairs, job.points, strict=True)
    ]
    sums = iter(each(add, last, 4))
    return [[next(sums) for _ in job.points] for job in jobs]
