"""Turns a graph over Fp into its twin for an Fp2-wide core, in which a value is a whole register.

An element of Fp2 takes both halves of a register. Any other element takes a low half, and what
lies beside it is of no use. Each step first gets a twin of its own. Where it turns out to finish
a step on both halves, that takes its place, and pruning drops whatever is left without a reader.
"""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import Any, NamedTuple

from isocore.ir import ops
from isocore.ir.graph import (
    Call,
    Group,
    Highs,
    Line,
    Region,
    Reject,
    Routine,
    Statement,
    Trace,
    Value,
    members,
    packed,
    prune,
)
from isocore.ir.halves import MUL2, MUL_EACH, SQUARE2, Both, Pair

Couple = tuple[Value, Value]  # what a low half and a high half hold


class _Half(NamedTuple):
    register: Value
    is_high: bool = False


class _Form(NamedTuple):
    """A step on whole registers, whose low half is `low`. Only `operands` are elements."""

    low: Value
    op: ops.Op
    operands: Sequence[Couple]


def _is_constant(value: Value) -> bool:
    return isinstance(value.op, ops.Constant) and value.kind == "field"


def _elements(value: Value) -> list[Value]:
    return [arg for arg in value.args if arg.kind == "field"]


def _others(value: Value) -> list[Value]:
    return [arg for arg in value.args if arg.kind != "field"]


class _Scope:
    """One body's twin. What it learns is of no use outside it."""

    def __init__(self, widener: "Widener", outer: "_Scope | None" = None) -> None:
        self._widener, self._outer = widener, outer
        self.body: list[Any] = []
        self.index: Value | None = None
        self._halves: ChainMap[Value, _Half] = outer._halves.new_child() if outer else ChainMap()
        # The source's steps and their twins, each by its operation and arguments.
        self._steps: ChainMap[Any, Value] = outer._steps.new_child() if outer else ChainMap()
        self._twins: ChainMap[Any, Value] = outer._twins.new_child() if outer else ChainMap()
        self._lows: ChainMap[Value, Value] = outer._lows.new_child() if outer else ChainMap()
        self._latest: Value | None = None  # the last element, unless it has a place in a couple

    def _node(self, op: ops.Op, args: Sequence[Value], line: Line) -> Value:
        key = op, *args
        if key not in self._twins:
            self._twins[key] = Value(op, "field", line, tuple(args))
            self.body.append(self._twins[key])
        return self._twins[key]

    def _half(self, value: Value) -> _Half:
        if _is_constant(value):
            return _Half(self._node(value.op, (), value.line))
        return self._halves.get(value) or _Half(value)

    def low(self, value: Value) -> Value:
        """The twin of any value. That of an element has it in its low half."""
        register, is_high = self._half(value)
        return self._node(Pair(True, True), [register] * 2, value.line) if is_high else register

    def _both(self, low: Value, high: Value) -> Value:
        match low.op, high.op:
            case ops.Constant(first), ops.Constant(second):
                return self._node(ops.Constant(Both(first, second)), (), low.line)
            case ops.Lookup(first, start), ops.Lookup(second, other_start) if (
                start,
                len(first),
                low.args,
            ) == (other_start, len(second), high.args):
                table = tuple(map(Both, first, second))
                return self._node(ops.Lookup(table, start), [self.low(low.args[0])], low.line)
        (one, one_is_high), (other, other_is_high) = self._half(low), self._half(high)
        self._lows[high] = low
        if (one, one_is_high, other_is_high) == (other, False, True):
            return one
        return self._node(Pair(one_is_high, other_is_high), [one, other], high.line)

    def _settle(self, register: Value, values: Sequence[Value]) -> None:
        self._halves.update({v: _Half(register, bool(half)) for half, v in enumerate(values)})
        if len(values) == 2:
            self._lows[values[1]] = values[0]

    def gathered(self, groups: list[Group], highs: Sequence[Highs]) -> list[Group]:
        return [
            [self._both(*part) if len(part) == 2 else self.low(*part) for part in parts]
            for parts in packed(groups, highs)
        ]

    def given(self, groups: list[Group], highs: Sequence[Highs]) -> list[Group]:
        twins = []
        for parts in packed(groups, highs):
            twins.append([replace(part[0]) for part in parts])
            for twin, part in zip(twins[-1], parts, strict=True):
                self._settle(twin, part)
        return twins

    def statements(self, body: Sequence[Statement]) -> None:
        for step in body:
            if isinstance(step, Value):
                self._value(step)
            elif isinstance(step, Call):
                highs, taken = step.routine.highs, len(step.arguments)
                arguments = self.gathered(step.arguments, highs[:taken])
                results = self.given(step.results, highs[taken:])
                routine = self._widener.routine(step.routine)
                self.body.append(Call(routine, arguments, results, step.line))
            elif isinstance(step, Region):
                self._region(step)
            else:
                self.body.append(Reject(self.low(step.condition), step.line))

    def _region(self, region: Region) -> None:
        inner, highs = _Scope(self._widener, self), region.highs
        initial, carried = self.gathered(region.initial, highs), inner.given(region.carried, highs)
        inner.index = region.index
        inner.statements(region.body)
        [collected] = inner.gathered([region.collected], [region.collected_highs])
        passes = self.given(
            [*map(list, zip(*region.lists, strict=True))], [region.collected_highs] * region.count
        )
        twin = replace(
            region,
            initial=initial,
            carried=carried,
            body=inner.body,
            updated=inner.gathered(region.updated, highs),
            results=self.given(region.results, highs),
            condition=region.condition and inner.low(region.condition),
            collected=collected,
            lists=[*map(list, zip(*passes, strict=True))],
            highs=(),
            collected_highs=(),
        )
        self.body.append(twin)

    def _around(self, index: Value) -> "_Scope":
        """Where the loop with this index stands."""
        assert self._outer
        return self._outer if self.index is index else self._outer._around(index)

    def _value(self, value: Value) -> None:
        if _is_constant(value):
            return
        # A list must be in its registers before its loop begins.
        home = self._around(value.args[-1]) if isinstance(value.op, ops.Item) else self
        twin = replace(value, args=tuple(map(home.low, value.args)))
        self.body.append(twin)
        self._halves[value] = _Half(twin)
        if value.kind != "field":
            return
        self._steps[value.op, *value.args] = value
        if value.op.commutes:
            self._steps[value.op, *value.args[::-1]] = value
        forms = (*self._products(value), *self._squares(value), *self._side_by_side(value))
        self._latest = None if forms else value
        for low, op, operands in forms[:1]:
            registers, others = [home._both(*couple) for couple in operands], _others(value)
            flags, indices = (
                [self.low(o) for o in others if o.kind == k] for k in ("bit", "index")
            )
            self._settle(self._node(op, flags + registers + indices, value.line), (low, value))

    def _products(self, im: Value) -> Iterator[_Form]:
        """Karatsuba's: im = (a0 + a1)(b0 + b1) - (a0 b0 + a1 b1)."""
        if im.op is not ops.SUB or [arg.op for arg in im.args] != [ops.MUL, ops.ADD]:
            return
        crossed, straight = im.args
        if any(factor.op is not ops.ADD for factor in crossed.args):
            return
        for a, b in product(*(permutations(factor.args, 2) for factor in crossed.args)):
            reals, imaginaries = (self._steps.get((ops.MUL, a[k], b[k])) for k in (0, 1))
            re = self._steps.get((ops.SUB, reals, imaginaries))
            if re and {reals, imaginaries} == set(straight.args):
                yield _Form(re, MUL2, [(a[0], a[1]), (b[0], b[1])])

    def _squares(self, im: Value) -> Iterator[_Form]:
        """im = (a0 + a0) a1, beside (a0 + a1)(a0 - a1)."""
        for twice, a1 in permutations(im.args, 2) if im.op is ops.MUL else ():
            if twice.op is ops.ADD and twice.args[0] is (a0 := twice.args[1]):
                factors = (self._steps.get((op, a0, a1)) for op in (ops.ADD, ops.SUB))
                if re := self._steps.get((ops.MUL, *factors)):
                    yield _Form(re, SQUARE2, [(a0, a1)] * 2)

    def _side_by_side(self, high: Value) -> Iterator[_Form]:
        """A like step on the low halves of its operands; or else the step before, if any fit."""
        if not isinstance(high.op, ops.Arithmetic | ops.Select | ops.Item):
            return
        lows = (self._lows.get(arg) if arg.kind == "field" else arg for arg in high.args)
        for low in (self._steps.get((high.op, *lows)), self._latest):
            if low and low is not high and (low.op, _others(low)) == (high.op, _others(high)):
                operands = list(zip(_elements(low), _elements(high), strict=True))
                fit = any(self._lows.get(second) is first for first, second in operands)
                if fit and low not in high.args:
                    yield _Form(low, MUL_EACH if high.op is ops.MUL else high.op, operands)


class Widener:
    """Makes each twin once. On a narrow core, a graph is its own twin."""

    def __init__(self, is_wide: bool) -> None:
        self._is_wide = is_wide
        self._routines: dict[Routine, Routine] = {}
        self._traces: dict[Trace, Trace] = {}

    def routine(self, routine: Routine) -> Routine:
        if self._is_wide and routine not in self._routines:
            scope, taken = _Scope(self), len(routine.parameters)
            parameters = scope.given(routine.parameters, routine.highs[:taken])
            scope.statements(routine.body)
            results = scope.gathered(routine.results, routine.highs[taken:])
            body = prune(scope.body, set(members(results)))
            self._routines[routine] = Routine(routine.name, parameters, body, results)
        return self._routines.get(routine, routine)

    def trace(self, trace: Trace) -> Trace:
        if self._is_wide and trace not in self._traces:
            scope = _Scope(self)
            scope.statements(trace.body)
            output, onward = scope.low(trace.output), trace.onward and self.trace(trace.onward)
            body = prune(scope.body, {output})
            self._traces[trace] = replace(trace, body=body, output=output, onward=onward)
        return self._traces.get(trace, trace)
