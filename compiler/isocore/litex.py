"""A build as a peripheral of a LiteX system. It needs the extra `litex`.

soc = SoCCore(platform, ...)
isocore.litex.add_isocore(soc, "build/sike")
"""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from isocore.api.boundary import PathName, public
from isocore.api.core import Core, load
from isocore.design.folder import Build
from isocore.design.sources import ROM_IMAGES
from isocore.emit.switches import RANDOM
from isocore.host import cache
from isocore.host.errors import InputError
from isocore.synth import flat

try:
    from litex.build.yosys_nextpnr_toolchain import YosysNextPNRToolchain
    from litex.gen import LiteXModule
    from litex.soc.integration.soc import SoC, SoCRegion
    from litex.soc.interconnect.axi import AXILiteInterface
    from migen import ClockSignal, Instance, ResetSignal, Signal
    from migen.fhdl.structure import _Value
except ModuleNotFoundError as error:
    advice = "install isocore with its extra, as in `pip install 'PATH/TO/isocore[litex]'`"
    raise ModuleNotFoundError(f"{error}; {advice}", name=error.name) from None

ADDRESS_BITS = 17
# LiteX puts paths into Verilog, Tcl and shell scripts as they are.
PLAIN_PATH = re.compile(r"[\w./+@,=-]+")
# For each channel of AXI4-Lite, the signals that the core takes, and those that it drives.
CHANNELS = {
    "aw": (("valid", "addr"), ("ready",)),
    "w": (("valid", "data", "strb"), ("ready",)),
    "b": (("ready",), ("valid", "resp")),
    "ar": (("valid", "addr"), ("ready",)),
    "r": (("ready",), ("valid", "data", "resp")),
}


def _plain(path: Path) -> str:
    if not PLAIN_PATH.fullmatch(str(path)):
        rule = "letters, digits and any of . / _ - + @ , ="
        raise InputError(f"LiteX cannot quote the path {str(path)!r}; use one with only {rule}")
    return str(path)


def _bus_ports(bus: AXILiteInterface) -> dict[str, Any]:
    ports = {}
    for channel, sides in CHANNELS.items():
        for direction, names in zip("io", sides, strict=True):
            for name in names:
                signal = getattr(getattr(bus, channel), name)
                port = f"{direction}_s_axi_{channel}{name}"
                ports[port] = signal[:ADDRESS_BITS] if name == "addr" else signal
    return ports


def _flat_file(build: Build) -> Path:
    name = flat.flat_name(build)
    return cache.holding("flat-tops", {name: flat.flat_verilog(build).encode()}) / name


def _require_noise(is_wanted: bool, noise: Any) -> None:
    if not is_wanted and noise is not None:
        raise InputError("noise is for a build with --random, and this one has no such port")
    if is_wanted and not (isinstance(noise, _Value) and len(noise) == 1):
        raise InputError("a build with --random needs noise: a one-bit signal from your source")


class Isocore(LiteXModule):
    """The build's top, in the `sys` clock domain. `add_isocore` makes and connects one."""

    def __init__(self, platform: Any, core: Core, verilog: bool, noise: Any) -> None:
        build = core.target.build
        self.bus = AXILiteInterface(data_width=32, address_width=32)
        self.zeroize = Signal(name=f"{build.prefix}_zeroize")
        self.irq = Signal(name=f"{build.prefix}_irq")
        # LiteX takes an interrupt from `ev.irq`. An EventManager would only add a third enable.
        self.ev = SimpleNamespace(irq=self.irq)
        self._platform, self._build = platform, build

        if verilog:
            sources, roms = [_flat_file(build)], {}
        else:
            # LiteX runs its tools in a folder of its own, so the images need whole paths.
            program, constants = (_plain(build.rom_folder / build.named(n)) for n in ROM_IMAGES)
            sources, roms = core.sources, {"p_ProgramFile": program, "p_ConstantFile": constants}
        for source in [_plain(path) for path in sources]:
            platform.add_source(source)
        self.specials += Instance(
            core.top,
            **roms,
            i_clk_i=ClockSignal(),
            i_rst_ni=~ResetSignal(),
            i_zeroize_i=self.zeroize,
            o_irq_o=self.irq,
            **({} if noise is None else {"i_noise_i": noise}),
            **_bus_ports(self.bus),
        )

    def do_finalize(self) -> None:
        """Puts the driver beside LiteX's own software, so that it is always this gateware's."""
        if self._platform.output_dir:
            software = Path(self._platform.output_dir, "software", self._build.prefix)
            shutil.copytree(self._build.folder / "driver", software, dirs_exist_ok=True)


@public
def add_isocore(
    soc: SoC,
    build: Core | PathName,
    *,
    origin: int | None = None,
    noise: Any = None,
    verilog: bool | None = None,
) -> Isocore:
    """Adds a core or a build folder to the system's bus and interrupts, under its prefix.

    `noise` is the one-bit signal that a build with `--random` samples in each cycle.
    `verilog` gives the tools flat Verilog. That is the default for Yosys, which needs it.
    """
    core = build if isinstance(build, Core) else load(build)
    name, size = core.target.build.prefix, 1 << ADDRESS_BITS
    if hasattr(soc, name) or name in soc.bus.regions:
        raise InputError(f"the system has something named {name}; build with another --prefix")
    region = SoCRegion(origin=origin, size=size, cached=False)
    if origin is not None and (origin % size or not soc.bus.check_region_is_io(region)):
        raise InputError(
            f"origin must be a multiple of {size:#x} in uncached memory, not {origin:#x}"
        )
    _require_noise(RANDOM in core.target.build.switches, noise)
    if verilog is None:
        verilog = isinstance(soc.platform.toolchain, YosysNextPNRToolchain)

    block = Isocore(soc.platform, core, verilog, noise)
    soc.add_module(name, block)
    soc.bus.add_slave(name, block.bus, region)
    if soc.irq.enabled:
        soc.irq.add(name)
    return block
