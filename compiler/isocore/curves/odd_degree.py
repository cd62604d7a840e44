"""Isogenies of any odd degree, by whichever formulas the scheduler finds fastest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from isocore.curves.montgomery import Curve, Point
from isocore.curves.sqrt_velu import IndexSystem, sqrt_velu
from isocore.curves.velu import Products, Surplus, Target, curve_powers, images, velu
from isocore.lang import Bit, Fp
from isocore.lang.context import active
from isocore.lang.control import estimate

METHODS = ("auto", "velu", "sqrt-velu")
INDEX_SYSTEMS = ("auto", "sequential", "parallel")
BABY_STEPS = (1, 2, 4, 6, 8, 12, 16, 24, 32)  # for plain evaluations, which like even numbers
PARTS = (2, 4)

ANY_POINT, ANY_CURVE = Point(Fp(2), Fp(1)), Curve(Fp(2), Fp(1))


class Method(NamedTuple):
    """How to compute an isogeny: by Vélu's formulas, unless there is an index system."""

    degree: int
    system: IndexSystem | None = None
    leeway: int = 0  # it serves any odd degree that is up to so much larger, by the same steps

    @property
    def name(self) -> str:
        return "sqrt-velu" if self.system else "velu"

    @property
    def sizes(self) -> tuple[int, int, int, int]:
        """Of I, J and K, and the number of parts of I."""
        giant, baby, rest = self.system.sets(self.degree) if self.system else ((), (), ())
        if not (self.system and giant):
            return 0, 0, (self.degree + self.leeway) // 2, 0
        parts = min(self.system.parts or len(giant), len(giant))
        return len(giant), len(baby), len(rest) + self.leeway // 2, parts

    def _surplus(self, reaches: Callable[[int], Bit]) -> Surplus:
        """Each step of 2 in the degree adds the next multiple to K."""
        first, step = (
            (self.system.sets(self.degree)[2].stop + 1, 2)
            if self.system
            else (self.degree // 2 + 1, 1)
        )
        larger = range(self.degree + 2, self.degree + self.leeway + 1, 2)
        return {first + step * k: partial(reaches, degree) for k, degree in enumerate(larger)}

    def __call__(
        self,
        kernel: Point,
        curve: Curve,
        points: Sequence[Point],
        powers: Products | None = None,
        reaches: Callable[[int], Bit] = lambda _: Bit(0),
    ) -> tuple[Curve, list[Point]]:
        """The image curve and points. A caller with idle multipliers may bring the `powers`.

        With leeway it must, and `reaches` says whether the true degree is at least a given one.
        """
        targets: list[Target] = [None, *points]
        one = kernel.x * 0 + 1  # in the kernel's own field
        start = [Products(one, one)] * len(targets)
        given = self.degree, self._surplus(reaches), kernel, curve, targets, start
        products = sqrt_velu(self.system, *given) if self.system else velu(*given)
        return images(powers or curve_powers(curve, self.degree), points, products)

    def cycles(self, points: int) -> int:
        return estimate((self.__call__, ANY_POINT, ANY_CURVE, [ANY_POINT] * points))

    def record(self, points: int) -> None:
        active().annotate(IsogenyRecord(self, points, self.cycles(points)))


@dataclass(frozen=True)
class IsogenyRecord:
    """Left on a trace, for reports."""

    method: Method
    points: int
    cycles: int  # an estimate


def _trees(degree: int, counts: Sequence[int]) -> list[IndexSystem]:
    """Lemma 3 of Chávez-Saab et al. (2024), for twice as many cores as parts."""
    return [IndexSystem(max(1, math.isqrt((degree - 1) // (4 * n))), n) for n in counts]


def candidates(degree: int, method: str, index_system: str, trees: bool = True) -> list[Method]:
    """Without `trees`, remainder trees are tried only if the index system allows nothing else."""
    # Plain evaluations are cheapest near |J| = sqrt(degree) / 3.
    nearest = sorted(BABY_STEPS, key=lambda baby: abs(math.log(9 * baby**2 / degree)))
    systems: list[IndexSystem] = []
    if index_system == "sequential" or (index_system == "auto" and trees):
        systems += _trees(degree, [1])
    if index_system != "sequential":
        systems += _trees(degree, PARTS if trees else ())
        systems += [IndexSystem(baby, None) for baby in nearest[:2]]
    methods = [] if method == "velu" else [Method(degree, system) for system in systems]
    return methods if method == "sqrt-velu" else [*methods, Method(degree)]


def fastest(methods: Sequence[Method], points: int) -> Method:
    return (
        min(methods, key=lambda method: method.cycles(points)) if len(methods) > 1 else methods[0]
    )
