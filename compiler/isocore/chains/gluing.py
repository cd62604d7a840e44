"""A chain of (2,2)-isogenies that starts on a product of two curves.

Its first column is made on the curves, where doubling needs no theta structure. Only the points
that later columns use cross the gluing, and the isogeny after it.
"""

from itertools import pairwise, takewhile
from typing import NamedTuple

from isocore.chains.chain import Chain, Degree, Walk
from isocore.chains.sideline import Sideline
from isocore.chains.techniques import Techniques
from isocore.curves import Curve, Point, add, double, theta
from isocore.curves.batches import call
from isocore.curves.theta import Couple, Multiple, Surface, ThetaPair, ThetaPoint
from isocore.curves.theta.surface import bare_isogeny, prepared
from isocore.lang import Fp2

GENERIC = Degree(theta.double_pair, bare_isogeny, theta.evaluate_pair, theta.check)
OWN_STEPS = 2  # the gluing, and one from its surface, which cannot double
GLUE_IN_DOUBLINGS = 4  # about what a pair of points costs to take through both


class Factor(NamedTuple):
    """One curve of the product, by its (A + 2) / 4, and the two generators' parts on it."""

    a24: Fp2
    first: Point
    second: Point

    @property
    def curve(self) -> Curve:
        return Curve(self.a24, Fp2(1))


class Row(NamedTuple):
    """On one curve, [2^k]T and [2^k - 1]T for each generator T."""

    points: tuple[Point, ...]
    behind: tuple[Point, ...]


TOP = (Point(Fp2(1), Fp2(0)),) * 2  # what lies behind the generators themselves


def descent(row: Row, factor: Factor) -> Row:
    points = (double(point, factor.curve) for point in row.points)
    return Row(tuple(points), tuple(map(add, *row, factor[1:])))


class ProductChain:
    """For generators of order 2^(length + 2). The second curve may be known long before the first.

    Whatever runs until then should take `sideline` along, which is that curve's descent.
    """

    def __init__(self, second: Factor, length: int, techniques: Techniques) -> None:
        point = ThetaPoint(*[Fp2(2, 1)] * 4)
        stand_ins = ThetaPair(point, point), Surface(point, point, point)
        self._chain = Chain(GENERIC, length - OWN_STEPS, [0], techniques, stand_ins, prepared)
        # The rows come ever closer together, and the last few are cheaper to reach by doubling.
        gaps = pairwise(self._chain.first_rows)
        far = takewhile(lambda rows: rows[1] - rows[0] > GLUE_IN_DOUBLINGS, gaps)
        self._rows, self._second, self._length = [0, *(row for _, row in far)], second, length
        stops = *self._rows, length - 2, length - 1
        self.sideline = Sideline(descent, Row(second[1:], TOP), (second,), stops)

    def walk(self, first: Factor) -> Walk:
        """The walk's conditions include the gluing's."""
        length, column = self._length, [Row(first[1:], TOP)]
        for _ in range(length - 1):
            column.append(self.sideline.call(descent, column[-1], first))

        def multiples(row: int) -> list[Multiple]:
            parts = zip(column[row], self.sideline.states[row], strict=True)
            return list(map(Multiple, *(map(Couple, *part) for part in parts)))

        generators = list(map(Couple, first[1:], self._second[1:]))
        glued = theta.gluing(multiples(length - 1), generators, [first.curve, self._second.curve])

        def image(row: int) -> ThetaPair:
            return theta.glue(multiples(row), glued) if row else glued.images

        surface, factors, conditions = call(GENERIC.checked, glued.conditions, image(length - 2))
        points = {(0, row): call(GENERIC.evaluate, image(row), factors) for row in self._rows}
        walk = Walk(call(prepared, surface), points, conditions=[conditions])
        self._chain.descend([walk])
        self._chain.finish([walk])
        return walk
