"""What earlier code leaves in flight, and so how soon a schedule may follow it."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from isocore.machine.cores import Core
from isocore.machine.isa import WRITES_REGISTER, Op, UnitName


class Issue(NamedTuple):
    """An instruction, as far as its neighbours go. Any names will do for registers and flags."""

    cycle: int
    op: Op
    span: int = 0
    reads: tuple[Hashable, ...] = ()
    writes: Hashable = None


class _Hold(NamedTuple):
    unit: UnitName
    start: int
    end: int


class Flight:
    """Results that have not landed, their cycles at the write port, and units that are held."""

    def __init__(self, core: Core, issues: Iterable[Issue] = ()) -> None:
        self._core = core
        self._issues: list[Issue] = []
        self.end = 0  # from this cycle on, nothing is in flight
        self.add(issues)

    def add(self, issues: Iterable[Issue]) -> None:
        """Takes issues in order of cycle, and forgets whatever has finished by the last."""
        every = [*self._issues, *issues]
        ends = [issue.cycle + self._core.duration(issue.op, issue.span) for issue in every]
        self._issues = [i for i, end in zip(every, ends, strict=True) if end > every[-1].cycle]
        self.end = max(ends, default=0)

    def later(self, cycles: int) -> "Flight":
        return Flight(self._core, (i._replace(cycle=i.cycle + cycles) for i in self._issues))

    def earliest(self, start: int, issues: Callable[[], Iterable[Issue]]) -> int:
        """The first cycle from `start` at which these issues, in order of cycle, may begin."""
        if start >= self.end:
            return start
        ready: dict[Hashable, int] = {}
        landings, holds = set(), []
        for cycle, op, span, _, writes in self._issues:
            lands = cycle + self._core.latency(op, span)
            if writes is not None:
                ready[writes] = lands
            if op in WRITES_REGISTER:
                landings.add(lands)
            for unit, lead, hold in self._core.uses(op, span):
                holds.append(_Hold(unit.name, cycle + lead, cycle + lead + hold))

        def delay(begin: int) -> int:
            """0 if they fit; else no start within so many cycles can."""
            held = list(holds)
            for offset, op, span, reads, writes in issues():
                if (cycle := begin + offset) >= self.end:
                    break
                if (late := max(ready.get(name, 0) for name in (*reads, writes))) > cycle:
                    return late - cycle
                if op in WRITES_REGISTER and cycle + self._core.latency(op, span) in landings:
                    return 1
                for unit, lead, hold in self._core.uses(op, span):
                    taken = cycle + lead
                    rivals = (h for h in held if h.unit is unit.name and h.end > taken)
                    busy = sum((taken - rival.start) % unit.phases == 0 for rival in rivals)
                    if busy >= unit.count // unit.phases:
                        ends = (h.end for h in holds if h.unit is unit.name and h.end > taken)
                        return min(ends, default=taken + 1) - taken if unit.phases == 1 else 1
                    held.append(_Hold(unit.name, taken, taken + hold))
            return 0

        while wait := delay(start):
            start += wait
        return start
