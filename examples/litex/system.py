"""A VexRiscv system with isocore in it, for simulation."""

from collections.abc import Iterable
from contextlib import chdir
from typing import Any

from litex.build.generic_platform import GenericPlatform, Pins, Subsignal
from litex.build.io import CRG
from litex.soc.cores.gpio import GPIOOut
from litex.soc.integration.soc_core import SoCCore
from migen import Signal

import isocore
from isocore.emit.switches import RANDOM
from isocore.litex import add_isocore

NAME = "system"
CLOCK_HZ = 100_000_000  # only software sees this; the bench counts cycles
ROM_BYTES, RAM_BYTES = 0x20000, 0x2000  # with room for a loadable core's program
STREAM = {"valid": 1, "ready": 1, "data": 8}
CONSOLE = [
    Subsignal(f"{end}_{name}", Pins(bits))
    for end in ("source", "sink")
    for name, bits in STREAM.items()
]


class Bench(GenericPlatform):
    """In the place of a board. LiteX's own simulator needs C libraries of the system's."""

    def __init__(self) -> None:
        pins = [("clock", 0, Pins(1)), ("noise", 0, Pins(1)), ("serial", 0, *CONSOLE)]
        super().__init__("bench", pins, name=NAME)

    def build(self, design: Any, build_dir: str, **_: object) -> Any:
        """Writes the Verilog, and the first contents of its memories."""
        self.finalize(fragment := design.get_fragment())
        verilog = self.get_verilog(fragment, name=NAME, regular_comb=False)
        with chdir(build_dir):
            verilog.write(f"{NAME}.v")
            self.add_source(f"{NAME}.v")
        return verilog.ns


class System(SoCCore):
    def __init__(self, cores: Iterable[isocore.Core], bus: str) -> None:
        platform = Bench()
        self.crg = CRG(platform.request("clock"))
        super().__init__(
            platform,
            CLOCK_HZ,
            cpu_type="vexriscv",
            cpu_variant="lite",
            bus_standard=bus,
            uart_name="sim",
            integrated_rom_size=ROM_BYTES,
            integrated_sram_size=RAM_BYTES,
        )
        self.init_rom("rom", [0], auto_size=False)  # the firmware comes later; it needs the headers

        # A real alarm would come from a sensor. This one lets the firmware try it.
        alarm = Signal(name="alarm")
        self.tamper = GPIOOut(alarm)
        noise = platform.request("noise")
        for core in cores:
            is_random = RANDOM in core.target.build.switches
            block = add_isocore(self, core, noise=noise if is_random else None)
            self.comb += block.zeroize.eq(alarm)
