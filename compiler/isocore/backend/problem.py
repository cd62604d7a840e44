"""A block as the scheduler sees it: what each task needs and waits for, and what to minimise."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from isocore.backend.blocks import Block, Place, Task
from isocore.backend.calendar import Need
from isocore.backend.flight import Flight, Issue
from isocore.machine.cores import Core
from isocore.machine.isa import PRODUCTS, TRANSFER_CYCLES, WRITES_REGISTER, Op, UnitName
from isocore.machine.multipliers import ceil_div
from isocore.machine.pipeline import Unit, Use

# For each task, the tasks that it waits for and the least distance from each.
Edges = list[list[tuple[int, int]]]


def _need(core: Core, op: Op) -> Need:
    # An in-order unit is never contended: each of its tasks already waits for the one before.
    contended = tuple(use for use in core.uses(op) if not use.unit.in_order)
    return Need(core.latency(op) if op in WRITES_REGISTER else None, contended)


class Problem:
    """Tasks go by their numbers in the block."""

    def __init__(self, block: Block, core: Core) -> None:
        self.core, self.tasks = core, block.tasks
        steps = [(task.op, task.span) for task in self.tasks]
        timing = {step: (core.latency(*step), core.duration(*step)) for step in set(steps)}
        self.latency = [timing[step][0] for step in steps]
        self.duration = [timing[step][1] for step in steps]

        needs = {op: _need(core, op) for op, _ in sorted(timing)}
        self.needs = list(dict.fromkeys(needs.values()))
        numbers = {op: self.needs.index(need) for op, need in needs.items()}
        self.need_of = [numbers[op] for op, _ in steps]  # by its place in self.needs

        self.before: Edges = [[] for _ in self.tasks]
        self.behind: Edges = [[] for _ in self.tasks]
        self._link({op: core.unit(op).name for op in needs if core.unit(op).in_order})
        self.source_order = self.ordered(range(len(self.tasks)))
        # A pass that ends in sums gains nothing on the next, since the jump back hides them.
        self.laps = block.repeats and any(t.op in PRODUCTS and t.target for t in self.tasks)

    def _link(self, in_order_units: dict[Op, UnitName]) -> None:
        number = {task: k for k, task in enumerate(self.tasks)}
        latest: dict[UnitName, int] = {}
        for k, task in enumerate(self.tasks):
            waits = {number[reader]: 1 for reader in task.after}
            for source in (task.a, task.b, task.flag):
                if isinstance(source, Task):
                    waits[number[source]] = self.latency[number[source]]
            if unit := in_order_units.get(task.op):
                if unit in latest:
                    waits[latest[unit]] = self.duration[latest[unit]]
                latest[unit] = k
            for earlier, distance in waits.items():
                self.before[k].append((earlier, distance))
                self.behind[earlier].append((k, distance))

    @cached_property
    def carried(self) -> list[tuple[int, int]]:
        """Pairs of a task that updates a loop's state, and one of the next pass that reads it."""
        writers = {task.target: k for k, task in enumerate(self.tasks) if task.target}
        return [
            (writers[source], k)
            for k, task in enumerate(self.tasks)
            for source in task.inputs
            if isinstance(source, Place) and source in writers
        ]

    def fingerprint(self) -> str:
        """All that a schedule depends on."""
        interval = self.core.multiplier.interval
        carried = self.laps and self.carried
        text = repr((interval, self.needs, self.need_of, self.duration, self.before, carried))
        return hashlib.sha256(text.encode()).hexdigest()

    def ordered(self, keys: Sequence[float]) -> list[int]:
        """The tasks by key, as far as their dependences allow."""
        waiting = [len(edges) for edges in self.before]
        ready = sorted((keys[k], k) for k, count in enumerate(waiting) if not count)
        order = []
        while ready:
            order.append(heapq.heappop(ready)[1])
            for later, _ in self.behind[order[-1]]:
                waiting[later] -= 1
                if not waiting[later]:
                    heapq.heappush(ready, (keys[later], later))
        return order

    def _longest_paths(self, least: list[int], order: list[int], edges: Edges) -> list[int]:
        length = list(least)
        for k in order:
            for other, gap in edges[k]:
                if length[other] + gap > length[k]:
                    length[k] = length[other] + gap
        return length

    @cached_property
    def tails(self) -> list[int]:
        """The longest path from each issue to the block's end."""
        return self._longest_paths(self.duration, self.source_order[::-1], self.behind)

    def lower_bound(self) -> int:
        heads = self._longest_paths([0] * len(self.tasks), self.source_order, self.before)
        bound = max(*self.tails, len(self.tasks) - 1 + min(self.duration))
        for unit, uses in self._uses.items():
            starts = sum(use.hold for _, use in uses) // unit.interval
            waves = (starts - 1) // unit.count * unit.interval
            before = min(heads[k] + use.start for k, use in uses)
            after = min(self.tails[k] - (use.start + use.hold - unit.interval) for k, use in uses)
            bound = max(bound, before + waves + after)
        return bound

    @cached_property
    def _uses(self) -> dict[Unit, list[tuple[int, Use]]]:
        """Of each unit that tasks contend for, with the task's number."""
        found: dict[Unit, list[tuple[int, Use]]] = defaultdict(list)
        for number, need in enumerate(self.needs):
            for use in need.uses:
                found[use.unit] += [(k, use) for k, own in enumerate(self.need_of) if own == number]
        return found

    def least_period(self) -> int:
        """Of a loop, by the issue slots and the units alone."""
        loads = (
            ceil_div(sum(use.hold for _, use in uses), unit.count)
            for unit, uses in self._uses.items()
        )
        return max(len(self.tasks) + TRANSFER_CYCLES, *loads)

    def length(self, cycles: list[int]) -> int:
        return max(cycle + duration for cycle, duration in zip(cycles, self.duration, strict=True))

    def period(self, cycles: list[int]) -> int:
        """From the start of one pass of a loop to the start of the next."""
        issues = [
            Issue(cycles[k], task.op, task.span, tuple(task.inputs), task.target)
            for k, task in sorted(enumerate(self.tasks), key=lambda pair: cycles[pair[0]])
        ]
        jumped = issues[-1].cycle + 1 + TRANSFER_CYCLES
        first = issues[0].cycle
        return Flight(self.core, issues).earliest(jumped - first, lambda: issues)

    def cost(self, cycles: list[int]) -> int:
        return self.period(cycles) if self.laps else self.length(cycles)
