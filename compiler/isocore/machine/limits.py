"""Which of the machine's limits binds a run: the issue slot, the multipliers or latency."""

from collections.abc import Mapping
from typing import NamedTuple

from isocore.machine.cores import Core
from isocore.machine.isa import PRODUCTS, SPECS, SUMS, Op, UnitName

# Results share one write port and blocks have edges, so even a full unit has idle cycles.
BINDING_SHARE = 2 / 3


class Load(NamedTuple):
    """The arithmetic of one run."""

    cycles: int
    products: int  # in Fp
    sums: int  # instructions, however wide
    instructions: int  # for those products and sums

    @staticmethod
    def of(cycles: int, issued: Mapping[Op, int]) -> "Load":
        products = sum(SPECS[op].products * times for op, times in issued.items())
        sums = sum(issued.get(op, 0) for op in SUMS)
        return Load(cycles, products, sums, sums + sum(issued.get(op, 0) for op in PRODUCTS))

    def product_cycles(self, core: Core) -> float:
        """What the products alone need."""
        lanes = core.units[UnitName.MULTIPLIER]
        return self.products * lanes.interval / lanes.count

    def issue_use(self) -> float:
        return self.instructions / self.cycles

    def multiplier_use(self, core: Core) -> float:
        return self.product_cycles(core) / self.cycles if self.products else 0

    def limit(self, core: Core) -> str:
        """If neither is nearly full, most cycles wait for a result."""
        uses = {"issue slot": self.issue_use(), "multipliers": self.multiplier_use(core)}
        fuller = max(uses, key=uses.__getitem__)
        return fuller if uses[fuller] >= BINDING_SHARE else "latency"
