"""Divides each operation's cycles among its blocks and its control instructions."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from isocore.backend.blocks import Block
from isocore.backend.compiler import Compiled
from isocore.backend.schedule import Schedule
from isocore.emit.listing import load_of
from isocore.machine.cores import Core
from isocore.machine.limits import Load

SIGNIFICANT_SHARE = 0.01


@dataclass(frozen=True)
class Work:
    """A run's arithmetic, on one core."""

    core: Core
    load: Load

    @property
    def cycles(self) -> int:
        return self.load.cycles

    @property
    def multiplier_use(self) -> float:
        return self.load.multiplier_use(self.core)

    @property
    def product_cycles(self) -> float:
        return self.load.product_cycles(self.core)


@dataclass(frozen=True)
class Charge:
    """A block, and how often it runs. Its `load` is that of one call."""

    block: Block
    schedule: Schedule
    calls: int
    load: Load
    core: Core

    @property
    def name(self) -> str:
        return self.block.name

    @property
    def cycles(self) -> int:
        """Each call counts up to its last issue, since other code may run while it drains."""
        return self.calls * self.schedule.issuing

    @property
    def excess(self) -> int:
        return self.calls * (self.schedule.cycles - self.schedule.lower_bound)

    @property
    def multiplier_use(self) -> float:
        return self.load.multiplier_use(self.core)


@dataclass(frozen=True)
class Account(Work):
    name: str
    charges: list[Charge]  # costliest first

    @property
    def limit(self) -> str:
        return self.load.limit(self.core)

    @cached_property
    def control(self) -> int:
        """The cycles in which no block is issuing: steering, and waits for results in flight."""
        return self.cycles - sum(charge.cycles for charge in self.charges)

    @cached_property
    def lower_bounds(self) -> int:
        return self.cycles - self.control - self.excess

    @property
    def excess(self) -> int:
        """The cycles that schedules take beyond their bounds."""
        return sum(charge.excess for charge in self.charges)


def charges(compiled: Compiled, calls: Mapping[Block, int]) -> list[Charge]:
    """Every block of the build, costliest first."""
    core, blocks = compiled.image.core, compiled.blocks.values()
    every = (
        Charge(block, schedule, calls.get(block, 0), load_of(schedule.cycles, {block: 1}), core)
        for block, schedule, _ in blocks
    )
    return sorted(every, key=lambda charge: (-charge.cycles, -charge.schedule.cycles, charge.name))


def account(compiled: Compiled, name: str, cycles: int, calls: Mapping[Block, int]) -> Account:
    run = [charge for charge in charges(compiled, calls) if charge.calls]
    return Account(compiled.image.core, load_of(cycles, calls), name, run)


def total_calls(accounts: Iterable[Account]) -> Counter[Block]:
    calls = Counter[Block]()
    for each in accounts:
        calls.update({charge.block: charge.calls for charge in each.charges})
    return calls


def significant_blocks(accounts: Iterable[Account]) -> set[Block]:
    return {
        charge.block
        for each in accounts
        for charge in each.charges
        if charge.cycles >= SIGNIFICANT_SHARE * each.cycles
    }
