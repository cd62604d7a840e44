"""The list scheduler.

Tasks go, in order of priority, into the first cycle with a free issue slot, write port and
multiplier. The schedule is then packed to the right and to the left in turn, which closes gaps.
A seeded search repeats that from perturbed priorities, and keeps the shortest result.
"""

import hashlib
import heapq
import random
from collections.abc import Sequence
from dataclasses import dataclass

from isocore.backend.blocks import Block, Task
from isocore.machine.cores import Core
from isocore.machine.isa import BYTE_OPS, WRITES_REGISTER, Op

# For each task, the tasks that it waits for and the least distance from each.
Edges = list[list[tuple[int, int]]]

# A search places about this many tasks for each unit of effort, however long the block is.
PLACEMENTS_PER_EFFORT = 2000
MOST_ROUNDS_PER_EFFORT = 4

# Operations and builds have many blocks in common, and a search always ends the same way.
_searched: dict[tuple[str, int], list[int]] = {}


@dataclass
class Schedule:
    issues: list[tuple[int, Task]]  # in order of cycle
    cycles: int  # until every result is ready
    lower_bound: int


class _Problem:
    def __init__(self, block: Block, core: Core) -> None:
        self.core, self.tasks = core, block.tasks
        self.latency = [core.latency(task.op, task.span) for task in self.tasks]
        self.writes = [task.op in WRITES_REGISTER for task in self.tasks]
        self.is_product = [task.op is Op.MUL for task in self.tasks]
        number = {task: k for k, task in enumerate(self.tasks)}
        self.before: Edges = [[] for _ in self.tasks]
        self.behind: Edges = [[] for _ in self.tasks]
        last_byte_op: list[Task] = []
        for k, task in enumerate(self.tasks):
            feeding = [source for source in task.inputs if isinstance(source, Task)]
            if task.op in BYTE_OPS:
                feeding, last_byte_op = feeding + last_byte_op, [task]
            waits = {number[reader]: 1 for reader in task.after}
            waits |= {number[source]: self.latency[number[source]] for source in feeding}
            for earlier, distance in waits.items():
                self.before[k].append((earlier, distance))
                self.behind[earlier].append((k, distance))
        self.source_order = self.ordered(range(len(self.tasks)))

    def fingerprint(self) -> str:
        """All that a schedule depends on."""
        lanes = self.core.lanes, self.core.multiplier.interval, self.core.multiplier.phases
        text = repr((lanes, self.latency, self.writes, self.is_product, self.before))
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

    def longest_paths(self, backward: bool) -> list[int]:
        """From the block's start to each issue, or backward, from each issue to the block's end."""
        length = list(self.latency) if backward else [0] * len(self.tasks)
        edges = self.behind if backward else self.before
        for k in reversed(self.source_order) if backward else self.source_order:
            length[k] = max([length[k], *(length[other] + gap for other, gap in edges[k])])
        return length

    def lower_bound(self) -> int:
        heads, tails = self.longest_paths(False), self.longest_paths(True)
        bound = max(*tails, len(self.tasks) - 1 + min(self.latency))
        if products := [k for k, is_product in enumerate(self.is_product) if is_product]:
            waves = (len(products) - 1) // self.core.lanes * self.core.multiplier.interval
            edges = min(heads[k] for k in products) + min(tails[k] for k in products)
            bound = max(bound, waves + edges)
        return bound

    def place(self, order: list[int], backward: bool = False, in_order: bool = False) -> list[int]:
        """Issue cycles; backward, they count down from the end. Each resource is a bit mask."""
        multiplier = self.core.multiplier
        interval, phases = multiplier.interval, multiplier.phases
        occupied = sum(1 << cycle for cycle in range(0, interval, phases))
        edges = self.behind if backward else self.before
        latency, writes, is_product = self.latency, self.writes, self.is_product
        longest = max(latency)
        lanes = [0] * (self.core.lanes // phases)  # lanes[n]: cycles with more than n in use
        cycles = [0] * len(order)
        issued = written = no_lane = floor = 0
        for k in order:
            cycle = latency[k] if backward else floor
            for other, gap in edges[k]:
                if cycles[other] + gap > cycle:
                    cycle = cycles[other] + gap
            lands = longest - latency[k] if backward else latency[k]
            taken = issued >> cycle
            if writes[k]:
                taken |= written >> cycle + lands
            if is_product[k]:
                taken |= no_lane >> cycle
            cycle += (~taken & taken + 1).bit_length() - 1
            cycles[k] = cycle
            issued |= 1 << cycle
            if writes[k]:
                written |= 1 << cycle + lands
            if is_product[k]:
                extra = occupied << cycle
                for level, busy in enumerate(lanes):
                    lanes[level], filled, extra = busy | extra, extra, busy & extra
                    if not extra and level < len(lanes) - 1:
                        break
                else:
                    no_lane |= _starts_that_touch(filled, interval, phases)
            if in_order:
                floor = cycle
        return cycles

    def length(self, cycles: list[int]) -> int:
        return max(cycle + latency for cycle, latency in zip(cycles, self.latency, strict=True))

    def packed(self, cycles: list[int]) -> list[int]:
        for backward in (True, False):
            cycles = self.place(sorted(self.source_order, key=lambda k: -cycles[k]), backward)
        return cycles


def _starts_that_touch(full: int, interval: int, phases: int) -> int:
    """The cycles from which a product would still be running in a cycle of `full`."""
    reach, last = phases, (interval - 1) // phases * phases
    while reach <= last:
        step = min(reach, last + phases - reach)
        full |= full >> step
        reach += step
    return full


def _search(problem: _Problem, effort: int, lower_bound: int) -> list[int]:
    tails = problem.longest_paths(True)
    best = problem.packed(problem.place(problem.ordered([-tail for tail in tails])))
    shortest = problem.length(best)
    rounds = effort * min(PLACEMENTS_PER_EFFORT / len(best) / 3, MOST_ROUNDS_PER_EFFORT)
    generator = random.Random(0)
    for _ in range(int(rounds)):
        if shortest <= lower_bound:
            break
        spread = generator.choice((0.25, 0.5, 1, 2, 4)) * problem.core.multiplier.interval
        order = problem.ordered([cycle + spread * generator.random() for cycle in best])
        trial = problem.packed(problem.place(order))
        if problem.length(trial) <= shortest:
            best, shortest = trial, problem.length(trial)
    return best


def schedule(block: Block, core: Core, effort: int, in_order: bool = False) -> Schedule:
    """With `in_order`, tasks keep the source's order, which needs the fewest registers."""
    if not block.tasks:
        return Schedule([], core.latency(Op.ADD), 0)
    problem = _Problem(block, core)
    lower_bound = problem.lower_bound()
    if in_order:
        cycles = problem.place(problem.source_order, in_order=True)
    else:
        key = problem.fingerprint(), effort
        if key not in _searched:
            _searched[key] = _search(problem, effort, lower_bound)
        cycles = _searched[key]
    issues = sorted(zip(cycles, block.tasks, strict=True), key=lambda issue: issue[0])
    return Schedule(issues, problem.length(cycles), lower_bound)
