"""Which of the machine's limits binds a run: the issue slot, the multipliers or latency."""

from typing import NamedTuple

from isocore.machine.cores import Core
from isocore.machine.isa import UnitName

# Results share one write port and blocks have edges, so even a full unit has idle cycles.
BINDING_SHARE = 2 / 3


class Load(NamedTuple):
    """The arithmetic of one run."""

    cycles: int
    products: int
    sums: int

    def issue_use(self) -> float:
        return (self.products + self.sums) / self.cycles

    def multiplier_use(self, core: Core) -> float:
        lanes = core.units[UnitName.MULTIPLIER]
        return self.products * lanes.interval / lanes.count / self.cycles

    def limit(self, core: Core) -> str:
        """If neither is nearly full, most cycles wait for a result."""
        uses = {"issue slot": self.issue_use(), "multipliers": self.multiplier_use(core)}
        fuller = max(uses, key=uses.__getitem__)
        return fuller if uses[fuller] >= BINDING_SHARE else "latency"
