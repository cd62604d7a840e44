"""The bounds of lazy reduction, in multiples of p: what sums make of them, and what routines ask.

A value that leaves its block is at most RESTING. So is a loop's state, at the start of each pass.
"""

from itertools import count
from operator import le
from typing import NamedTuple

from isocore.ir import ops
from isocore.ir.graph import Region, Routine, Value, members, placed
from isocore.ir.halves import MUL2, Pair, Product
from isocore.machine.isa import Op
from isocore.machine.lazy import FP2_PRODUCT, LARGEST, OFFSETS, PRODUCT, RESTING

# For a parameter that reaches a result through sums alone. Two levels of them leave it at rest.
TIGHT = RESTING // 4
GROWING_PASSES = 3  # a state that still grows after so many is taken to be at RESTING


class Sum(NamedTuple):
    bound: int
    offset: int = 0  # by its place in OFFSETS


def plan_sum(op: Op, a: int, b: int) -> Sum | None:
    """An `add` or a `sub` of operands with these bounds; None if it might not fit."""
    if op is Op.ADD:
        choices = [Sum(a + b)]
    else:
        choices = [Sum(a + offset, f) for f, offset in enumerate(OFFSETS) if offset >= b]
    return choices[0] if choices and choices[0].bound <= LARGEST else None


def parameter_bounds(routine: Routine) -> list[list[int]]:
    """What each caller must keep to. It follows from the routine alone, so all can share it."""
    results, summed = set(members(routine.results)), set[Value]()
    for value in reversed(routine.body):
        if value.op in (ops.ADD, ops.SUB) and (value in results or value in summed):
            summed.update(value.args)
    return [[TIGHT if v in summed else RESTING for v in group] for group in routine.parameters]


def _after_pass(region: Region, state: list[int]) -> list[int]:
    """No less than lowering will find, since a reduction only makes a bound smaller."""
    known = dict(zip(placed(region.carried), state, strict=True))

    def bound(value: Value) -> int:
        is_word = isinstance(value.op, ops.Constant | ops.Lookup)
        return 1 if is_word else known.get(value, RESTING)

    for step in region.body:
        if not isinstance(step, Value) or step.kind != "field":
            continue
        if step.op is ops.MUL or isinstance(step.op, Product | ops.Inverse):
            known[step] = FP2_PRODUCT if step.op is MUL2 else PRODUCT
        elif isinstance(step.op, ops.Select | Pair):
            known[step] = max(map(bound, step.args[-2:]))
        elif step.op in (ops.ADD, ops.SUB):
            plan = plan_sum(Op.ADD if step.op is ops.ADD else Op.SUB, *map(bound, step.args))
            known[step] = plan.bound if plan else LARGEST
    return [min(bound(value), RESTING) for value in placed(region.updated)]


def state_bounds(region: Region, initial: list[int]) -> list[int]:
    """Bounds that a region's state keeps to at the start of every pass."""
    state = initial
    for passes in count():
        after = _after_pass(region, state)
        if all(map(le, after, state)):
            break
        pairs = zip(state, after, strict=True)
        state = [
            old if new <= old else new if passes < GROWING_PASSES else RESTING for old, new in pairs
        ]
    return state
