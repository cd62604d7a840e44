"""The schedules of one build's blocks, and how much search each of them gets."""

from collections.abc import Callable, Mapping

from isocore.backend.allocate import allocate_temporaries
from isocore.backend.blocks import Block
from isocore.backend.link import Scheduled, call_cycles
from isocore.backend.lower import lower_routine
from isocore.backend.schedule import schedule
from isocore.ir.graph import Routine
from isocore.lang.context import Overflow
from isocore.machine.cores import Core

# Polishing is counted in searches of the usual length.
POLISHING_SEARCHES = 80  # for a whole build
MOST_SEARCHES = 16  # for one block
LEAST_LOSS_PER_SEARCH = 500  # cycles


class Schedules:
    """Schedules each block once, when it is first asked for."""

    def __init__(self, core: Core, effort: int, report: Callable[[str], None]) -> None:
        self._core, self._effort, self._report = core, effort, report
        self._done: dict[Block | Routine, Scheduled] = {}
        self._quick: dict[Routine, int] = {}

    def __call__(self, source: Block | Routine) -> Scheduled:
        if source not in self._done:
            self._report(f"scheduling {source.name}")
            block = source if isinstance(source, Block) else lower_routine(source, self._core)
            self._done[source] = self._fitting(block, self._effort)
        return self._done[source]

    def polish(self, runs: Mapping[Block | Routine, int]) -> bool:
        """Searches longer in the blocks whose runs lose most to their bounds, if any lose much."""

        def loss(source: Block | Routine) -> int:
            timed = self(source).schedule
            return runs[source] * (timed.cycles - timed.lower_bound)

        losses = {source: loss(source) for source in runs}
        per_search = max(LEAST_LOSS_PER_SEARCH, sum(losses.values()) // POLISHING_SEARCHES)
        chosen = [source for source in runs if losses[source] >= 2 * per_search]
        for source in chosen:
            self._report(f"polishing {source.name}")
            searches = min(losses[source] // per_search, MOST_SEARCHES)
            self._done[source] = self._fitting(self(source).block, searches * self._effort)
        return bool(chosen)

    def _fitting(self, block: Block, effort: int) -> Scheduled:
        """The fastest schedule, unless keeping the source's order is the only way to fit."""
        if len(block.tasks) > self._core.rom_budget:
            raise Overflow(
                f"{block.name} has {len(block.tasks)} instructions, and overflows the ROM of "
                f"{self._core.rom_budget} words; use repeat() or a @routine, or raise --rom-words",
                block.tasks[self._core.rom_budget].line,
            )
        choices = []
        for in_order in (False, True):
            timed = schedule(block, self._core, effort, in_order)
            needs = allocate_temporaries(timed)
            choices.append(Scheduled(block, timed, needs))
            if needs.registers.count <= self._core.register_budget // 2 and needs.flags.count <= 16:
                return choices[-1]
        return min(choices, key=lambda c: c.temporaries.registers.count + c.temporaries.flags.count)

    def cost(self, routine: Routine, effort: int) -> int:
        """Without effort, it keeps no schedule: most such routines are candidates that lose."""
        if effort:
            return call_cycles(routine, self(routine).schedule)
        if routine not in self._quick:
            self._report(f"timing {routine.name}")
            block = lower_routine(routine, self._core)
            self._quick[routine] = call_cycles(routine, schedule(block, self._core, 0))
        return self._quick[routine]
