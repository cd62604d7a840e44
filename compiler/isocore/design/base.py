"""The hardware of a loadable build, as `--onto` takes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from isocore.machine.cores import MAX_ROM_WORDS, Core
from isocore.machine.hardware import Hardware


@dataclass(frozen=True)
class Base:
    digest: str  # of `files`
    build_id: str  # as its RTL was built with; an edit does not change it
    hardware: Hardware
    files: Mapping[str, bytes] = field(compare=False, repr=False)  # the RTL, its list and the ROMs

    def core(self, hardened: bool) -> Core:
        """The program's length has no budget, so that one which is too long can be measured."""
        core, registers = self.hardware.core, self.hardware.sizes.registers
        return replace(core, hardened=hardened, register_budget=registers, rom_budget=MAX_ROM_WORDS)
