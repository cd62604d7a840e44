"""A chain of (2,2)-isogenies that starts on a product of two curves.

Its first column is made on the curves, where doubling needs no theta structure. Only the points
that later columns use cross the gluing, and the isogeny after it.
"""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from isocore.chains.chain import Chain, Degree, Walk
from isocore.chains.techniques import Techniques
from isocore.curves import Curve, theta
from isocore.curves.batches import call
from isocore.curves.theta import Couple, Multiple, Surface, ThetaPair, ThetaPoint
from isocore.curves.theta.surface import bare_isogeny, prepared
from isocore.lang import Fp2

GENERIC = Degree(theta.double_pair, bare_isogeny, theta.evaluate_pair, theta.check)
OWN_STEPS = 2  # the gluing, and one from its surface, which cannot double
GLUE_IN_DOUBLINGS = 4  # about what a pair of points costs to take through both


def descent(
    multiples: Sequence[Multiple], generators: Sequence[Couple], a24s: Sequence[Fp2]
) -> list[Multiple]:
    curves = [Curve(a24, Fp2(1)) for a24 in a24s]
    return [theta.double_multiple(*own, curves) for own in zip(multiples, generators, strict=True)]


def from_product(
    a24s: Sequence[Fp2], generators: Sequence[Couple], length: int, techniques: Techniques
) -> Walk:
    """On curves with these (A + 2) / 4, for generators of order 2^(length + 2).

    The walk's conditions include the gluing's.
    """
    point = ThetaPoint(*[Fp2(2, 1)] * 4)
    stand_ins = ThetaPair(point, point), Surface(point, point, point)
    chain = Chain(GENERIC, length - OWN_STEPS, [0], techniques, stand_ins, prepared)

    column = [[Multiple.of(generator) for generator in generators]]
    for _ in range(length - 1):
        column.append(call(descent, column[-1], generators, a24s))
    glued = theta.gluing(column[-1], generators, [Curve(a24, Fp2(1)) for a24 in a24s])

    def image(row: int) -> ThetaPair:
        return theta.glue(column[row], glued) if row else glued.images

    surface, factors, conditions = call(GENERIC.checked, glued.conditions, image(length - 2))
    # The rows come ever closer together, and the last few are cheaper to reach by doubling.
    far = takewhile(lambda rows: rows[1] - rows[0] > GLUE_IN_DOUBLINGS, pairwise(chain.first_rows))
    rows = [0, *(row for _, row in far)]
    points = {(0, row): call(GENERIC.evaluate, image(row), factors) for row in rows}
    walk = Walk(call(prepared, surface), points, conditions=[conditions])
    chain.descend([walk])
    chain.finish([walk])
    return walk
