"""A chain of isogenies of one degree, run as the steps of a plan.

The triangle of points is De Feo, Jao and Plût's (2014); strategy/moves.py gives its coordinates.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from isocore.chains.techniques import Techniques
from isocore.curves import Conditions, Curve, Point
from isocore.lang import Fp, Fp2, cost, together
from isocore.lang.context import Job, active
from isocore.strategy.packing import Limits, Task
from isocore.strategy.planning import Plan, plan

MET = Conditions((Fp(0),), (Fp(1),))  # in the shape that folding gives


def stand_ins(field: type[Fp] | type[Fp2] = Fp2) -> tuple[Point, Curve]:
    """A point and a curve over the field, for asking what a formula costs."""
    return Point(field(2), field(1)), Curve(field(2), field(1))


@dataclass(frozen=True)
class Degree:
    """The formulas for isogenies of one degree. Points and curves may be of any type."""

    multiply: Callable[[Any, Any], Any]
    isogeny: Callable[..., tuple[Any, Any]]
    evaluate: Callable[[Any, Any], Any]
    check: Callable[[Any, Any], Conditions] | None = None  # of a kernel and its image curve

    @cached_property
    def _needs_curve(self) -> bool:
        """A kernel of order 2, 3 or 4 fixes its curve. Other formulas take the curve after it."""
        try:
            inspect.signature(self.isogeny).bind("kernel")
        except TypeError:
            return True
        return False

    @cached_property
    def checked(self) -> Callable[..., tuple[Any, Any, Conditions]]:
        """The isogeny and its check as one formula, so that they share their common values.

        Its own conditions come last, so the next isogeny folds them, beside its first products.
        """

        def checked_isogeny(
            earlier: Conditions, kernel: Any, *curve: Any
        ) -> tuple[Any, Any, Conditions]:
            image, isogeny = self.isogeny(kernel, *curve)
            own = self.check(kernel, image) if self.check else Conditions()
            if not isinstance(own, Conditions):
                raise TypeError(f"a Degree's check must give Conditions, not {type(own).__name__}")
            return image, isogeny, own & earlier.folded()

        return checked_isogeny

    def isogeny_job(self, kernel: Any, curve: Any, earlier: Conditions = MET) -> Job:
        """With a check, its third result is the conditions so far."""
        arguments = (kernel, curve) if self._needs_curve else (kernel,)
        return (self.checked, earlier, *arguments) if self.check else (self.isogeny, *arguments)


@dataclass
class Walk:
    """One chain's curve, and its points by column and row. Carried points have negative rows."""

    curve: Any
    points: dict[tuple[int, int], Any]
    isogenies: list[Any] = field(default_factory=list)
    earlier_curves: list[Any] = field(default_factory=list)
    prepared: dict[int, Any] = field(default_factory=dict)  # by column; see Chain
    # Those before the first isogeny, and then all so far after each checked one.
    conditions: list[Conditions] = field(default_factory=lambda: [MET])

    @staticmethod
    def starting(curve: Any, kernel: Any, carried: Sequence[Any]) -> "Walk":
        return Walk(curve, {(0, -row): point for row, point in enumerate((kernel, *carried))})

    def curve_of(self, column: int) -> Any:
        """In a strategy that is not canonical, a column may go on after its isogeny."""
        return self.prepared.get(column) or [*self.earlier_curves, self.curve][column]

    def carried(self) -> list[Any]:
        """The carried points, on the latest curve."""
        _, last_row = min(self.points)
        return [self.points[len(self.isogenies), row] for row in range(-1, last_row - 1, -1)]


def first_multiple(
    prepare: Callable[[Any], Any], multiply: Callable[[Any, Any], Any], point: Any, curve: Any
) -> tuple[Any, Any]:
    ready = prepare(curve)
    return multiply(point, ready), ready


class Chain:
    """`length` isogenies, for walks that carry so many extra points each."""

    def __init__(
        self,
        degree: Degree,
        length: int,
        carried: Sequence[int],
        techniques: Techniques,
        examples: tuple[Any, Any] | None = None,
        prepare: Callable[[Any], Any] | None = None,
    ) -> None:
        """`examples` are a point and a curve of the walks' types, if not Montgomery's over Fp2.

        If an image curve lacks what multiplying needs, `prepare` adds that on its first use.
        """
        self._degree, self._length, self._prepare = degree, length, prepare
        self.plan = self._planned(tuple(carried), techniques, *examples or stand_ins())
        moves = self.plan.strategy
        evaluated = {move.row for move in moves if move.kind == "eval" and move.column == 1}
        self.first_rows = sorted({0, length - 1} | evaluated)  # those that later columns need

    def _planned(
        self, carried: tuple[int, ...], techniques: Techniques, point: Any, curve: Any
    ) -> Plan:
        degree = self._degree
        [(_, isogeny, *earlier)] = together(degree.isogeny_job(point, curve))

        @cache
        def step_cost(muls: int, isogenies: int, evaluations: int) -> int:
            return cost(
                *[(degree.multiply, point, curve)] * muls,
                *[degree.isogeny_job(point, curve, *earlier)] * isogenies,
                *[self._evaluation(point, isogeny, 0)] * evaluations,
            )

        method = techniques.strategy_for(self._length)
        lag = techniques.lag // len(carried)  # the walks share the registers that it takes
        limits = Limits(techniques.most_evaluations, techniques.overlap, lag)
        return plan(self._length, carried, step_cost, limits, method, active().effort)

    def _evaluation(self, point: Any, isogeny: Any, level: int) -> Job:
        """`level` is the sum of the point's column and row, which no isogeny needs."""
        return self._degree.evaluate, point, isogeny

    def descend(self, walks: Sequence[Walk], jobs: Sequence[Callable[[Point], Job]] = ()) -> None:
        """Fills in the first column, from the deepest point that the walks have.

        Where a walk's first curve has a cheaper form, `jobs` say how each multiplies a point.
        """
        _, deepest = max(walks[0].points)
        for row in range(deepest + 1, self._length):
            if not jobs:
                self._run(walks, [Task("mul", chain, 0, row) for chain in range(len(walks))])
                continue
            step = (job(walk.points[0, row - 1]) for walk, job in zip(walks, jobs, strict=True))
            for walk, point in zip(walks, together(*step), strict=True):
                walk.points[0, row] = point

    def finish(self, walks: Sequence[Walk]) -> None:
        """Runs all that follows the first column."""
        for step in self.plan.steps:
            # One order of the kinds, so that steps with the same work share a routine.
            self._run(walks, sorted(step, key=lambda task: task.kind, reverse=True))
        active().annotate(
            ChainRecord(getattr(self._degree.isogeny, "__name__", ""), self._length, self.plan)
        )

    def _run(self, walks: Sequence[Walk], step: Sequence[Task]) -> None:
        jobs: list[Job] = []
        for kind, chain, column, row in step:
            walk = walks[chain]
            if kind == "mul":
                job = self._degree.multiply, walk.points[column, row - 1], walk.curve_of(column)
                is_ready = not (self._prepare and column) or column in walk.prepared
                jobs.append(job if is_ready else (first_multiple, self._prepare, *job))
            elif kind == "isogeny":
                kernel = walk.points[column, row - 1]
                jobs.append(self._degree.isogeny_job(kernel, walk.curve, walk.conditions[-1]))
            else:
                source = walk.points[column - 1, row]
                jobs.append(self._evaluation(source, walk.isogenies[column - 1], column - 1 + row))
        functions = [job[0] for job in jobs]
        for task, function, result in zip(step, functions, together(*jobs), strict=True):
            walk = walks[task.chain]
            if task.kind == "isogeny":
                walk.earlier_curves.append(walk.curve)
                walk.curve, isogeny, *conditions = result
                walk.isogenies.append(isogeny)
                walk.conditions += conditions
            elif function is first_multiple:
                walk.points[task.column, task.row], walk.prepared[task.column] = result
            else:
                walk.points[task.column, task.row] = result


@dataclass(frozen=True)
class ChainRecord:
    """Left on a trace, for reports."""

    formula: str
    leaves: int
    plan: Plan
