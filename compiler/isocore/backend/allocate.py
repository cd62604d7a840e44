"""Register and flag allocation.

The lowest registers hold values that live inside one block, and all blocks share them. Above
those, each slot gets the lowest run that is free for as long as the slot is in use.
"""

import heapq
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from isocore.backend.blocks import Block, Invocation, Item, Loop, Place, Slot, Task
from isocore.backend.schedule import Schedule
from isocore.ir.graph import Line
from isocore.machine.isa import WRITES_FLAG


@dataclass
class Demand:
    """How many registers, or flags, something needs, and the line at which it needs the most."""

    count: int = 0
    line: Line | None = None

    def reach(self, needed: int, line: Line | None) -> None:
        if needed > self.count:
            self.count, self.line = needed, line


@dataclass
class Allocation:
    numbers: dict[Task | Slot, int]
    registers: Demand
    flags: Demand

    def demand(self, is_flag: bool) -> Demand:
        return self.flags if is_flag else self.registers

    @staticmethod
    def covering(parts: Iterable["Allocation"]) -> "Allocation":
        """No numbers, and the demand of the most demanding part."""
        result = Allocation({}, Demand(), Demand())
        for part in parts:
            result.registers.reach(part.registers.count, part.registers.line)
            result.flags.reach(part.flags.count, part.flags.line)
        return result


def allocate_temporaries(schedule: Schedule) -> Allocation:
    result = Allocation({}, Demand(), Demand())
    last_reader = {source: task for _, task in schedule.issues for source in task.inputs}
    free: dict[bool, list[int]] = {False: [], True: []}
    for _, task in schedule.issues:
        # A result lands after its operands are read, so it may take an operand's register.
        for source in dict.fromkeys(task.inputs):
            if isinstance(source, Task) and not source.target and last_reader[source] is task:
                heapq.heappush(free[source.op in WRITES_FLAG], result.numbers[source])
        if task.has_result and not task.target:
            is_flag = task.op in WRITES_FLAG
            demand = result.demand(is_flag)
            result.numbers[task] = heapq.heappop(free[is_flag]) if free[is_flag] else demand.count
            demand.reach(result.numbers[task] + 1, task.line)
    return result


def _lifetimes(items: list[Item]) -> dict[Slot, list[int]]:
    """The first and last position at which each slot is in use."""
    spans: dict[Slot, list[int]] = {}
    positions = count()
    starts: list[int] = []  # of the open loops, outermost first
    from_before: list[set[Slot]] = []  # what each uses of older slots; its next pass will again

    def touch(places: list[Place]) -> int:
        position = next(positions)
        for place in places:
            span = spans.setdefault(place.slot, [position, position])
            span[1] = position
            if (outermost := bisect_right(starts, span[0])) < len(starts):
                from_before[outermost].add(place.slot)
        return position

    def visit(body: list[Item]) -> None:
        for item in body:
            if isinstance(item, Block):
                touch(list(_places(item)))
            elif isinstance(item, Invocation):
                touch(item.bases)
            elif isinstance(item, Loop):
                starts.append(touch(item.state + item.lists))
                from_before.append(set())
                visit(item.body)
                end = touch(item.state + item.lists)
                starts.pop()
                for slot in from_before.pop():
                    spans[slot][1] = end

    visit(items)
    return spans


def _places(block: Block) -> Iterator[Place]:
    for task in block.tasks:
        yield from (place for place in (*task.inputs, task.target) if isinstance(place, Place))


def allocate_slots(items: list[Item], temporaries: Allocation) -> Allocation:
    result, lifetimes = Allocation.covering([temporaries]), _lifetimes(items)
    room = bytes(sum(slot.size for slot in lifetimes))
    # A byte for each register, and for each flag: 1 while it is taken.
    taken = {kind: bytearray(b"\1" * result.demand(kind).count + room) for kind in (False, True)}
    ending: list[tuple[int, bool, int, int]] = []
    for slot, (start, end) in lifetimes.items():
        while ending and ending[0][0] < start:
            _, is_flag, base, size = heapq.heappop(ending)
            taken[is_flag][base : base + size] = bytes(size)
        base = result.numbers[slot] = taken[slot.is_flag].index(bytes(slot.size))
        taken[slot.is_flag][base : base + slot.size] = b"\1" * slot.size
        heapq.heappush(ending, (end, slot.is_flag, base, slot.size))
        result.demand(slot.is_flag).reach(base + slot.size, slot.line)
    return result
