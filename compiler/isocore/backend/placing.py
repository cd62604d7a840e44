"""Two ways to give a block's tasks their cycles: task by task, and cycle by cycle."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

from isocore.backend.calendar import Calendar
from isocore.backend.problem import Problem
from isocore.machine.isa import TRANSFER_CYCLES


class Placer:
    """With a `period`, it aims at a loop whose passes start so many cycles apart."""

    def __init__(self, problem: Problem, period: int = 0) -> None:
        self._problem, self._period = problem, period

    def _calendar(self, floors: list[int], backward: bool) -> Calendar:
        problem = self._problem
        # No schedule is longer than one that lets each task finish before the next starts.
        cycles = max(floors) + sum(problem.duration) + len(floors)
        return Calendar(problem.needs, cycles * (2 if self._period else 1), backward, self._period)

    def floors(self, opposite: Sequence[int] = (), backward: bool = False) -> list[int]:
        """How near each task may come to the block's start or, backward, to its end.

        A loop's state lands during the next pass. `opposite` has each task's distance from the
        other end, which says how much of that latency is hidden there.
        """
        problem = self._problem
        if not self._period:
            return problem.duration if backward else [0] * len(problem.tasks)
        floors = [1 + TRANSFER_CYCLES if backward else 0] * len(problem.tasks)
        for writer, reader in problem.carried:
            near, far = (writer, reader) if backward else (reader, writer)
            floors[near] = max(floors[near], problem.latency[writer] - opposite[far])
        return floors

    def by_task(
        self, order: list[int], floors: list[int], backward: bool = False, in_order: bool = False
    ) -> list[int]:
        """Each task takes the first cycle that is open. Backward, cycles count from the end."""
        book, need_of = self._calendar(floors, backward).book, self._problem.need_of
        edges = self._problem.behind if backward else self._problem.before
        cycles = list(floors)
        latest = 0
        for k in order:
            earliest = latest if in_order else cycles[k]
            for other, gap in edges[k]:
                if cycles[other] + gap > earliest:
                    earliest = cycles[other] + gap
            latest = cycles[k] = book(need_of[k], earliest)
        return cycles

    def by_cycle(self, keys: Sequence[float], floors: list[int], patience: float) -> list[int]:
        """Each cycle takes the ready task of least key, but a product's counts `patience` more.

        A product takes the write port from a later cycle's sum, so only another product can use
        that cycle. Products that wait for such cycles leave fewer of them empty.
        """
        problem, calendar = self._problem, self._calendar(floors, backward=False)
        delays = [patience if need.uses else 0 for need in problem.needs]
        ready: list[list[tuple[float, int]]] = [[] for _ in problem.needs]
        waiting, cycles = [len(edges) for edges in problem.before], list(floors)
        due = defaultdict(list)
        for k, count in enumerate(waiting):
            if not count:
                due[cycles[k]].append(k)
        cycle, left = 0, len(keys)
        while left:
            for k in due.pop(cycle, ()):
                need = problem.need_of[k]
                heapq.heappush(ready[need], (keys[k] + delays[need], k))
            best = None
            for need, heap in enumerate(ready):
                if heap and (best is None or heap[0] < best[0]) and calendar.is_open(need, cycle):
                    best = heap
            if best:
                _, k = heapq.heappop(best)
                cycles[k], left = calendar.book(problem.need_of[k], cycle), left - 1
                for later, gap in problem.behind[k]:
                    if cycle + gap > cycles[later]:
                        cycles[later] = cycle + gap
                    waiting[later] -= 1
                    if not waiting[later]:
                        due[cycles[later]].append(later)
            cycle += 1
        return cycles

    def packed(self, cycles: list[int]) -> list[int]:
        """Moves all tasks as late as they can go, and back as early, which closes gaps."""
        for backward in (True, False):
            order = sorted(self._problem.source_order, key=cycles.__getitem__, reverse=True)
            cycles = self.by_task(order, self.floors(cycles, backward), backward)
        return cycles
