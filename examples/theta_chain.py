"""A chain of eight (2,2)-isogenies, from one product of curves to another. See docs/theta.md."""

from typing import Any

from isocore.curves import Curve, Point, j_invariant, theta
from isocore.lang import Elements, Fp2, operation, together
from isocore.protocols import Degree, isogeny_chain

LENGTH = 8
GENERIC = Degree(theta.double_pair, theta.isogeny, theta.evaluate_pair, theta.check)


@operation("chain", a=Elements(Fp2, 2), xs=Elements(Fp2, 4))
def chain(a: list[Fp2], xs: list[Fp2]) -> dict[str, Any]:
    """`xs` are the two generators, of order 2^(LENGTH + 2), each on both curves."""
    curves = [Curve(own + 2, Fp2(4)) for own in a]
    points = [Point(x, Fp2(1)) for x in xs]
    generators = [theta.Couple(*points[:2]), theta.Couple(*points[2:])]

    # Double on the curves until the points have order 8, and glue.
    column = [[theta.Multiple.of(generator) for generator in generators]]
    for _ in range(LENGTH - 1):
        jobs = zip(column[-1], generators, strict=True)
        column.append(together(*((theta.double_multiple, *own, curves) for own in jobs)))
    glued = theta.gluing(column[-1], generators, curves)

    # The first surface cannot double, so the second kernel comes from the curves too.
    kernel = theta.glue(column[-2], glued)
    surface, factors = theta.isogeny(kernel)
    conditions = glued.conditions & theta.check(kernel, surface)

    rest = theta.evaluate_pair(glued.images, factors)
    surface, _, passed = isogeny_chain(GENERIC, LENGTH - 2, rest, surface)
    product = theta.split(surface)
    valid = passed & (conditions & product.conditions).hold()
    return {"j": [j_invariant(curve) for curve in product.curves], "valid": valid}
