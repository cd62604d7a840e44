"""An ECP5 board: its speed grade, pins, clock and serial port, and the RTL that goes on it."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from isocore.design import soc
from isocore.design.folder import Build
from isocore.emit.switches import RANDOM, resolved
from isocore.host import cache
from isocore.host.errors import InputError, unknown
from isocore.host.files import read_text
from isocore.synth import parts

TOP = "isocore_ecp5_top"
PORTS = ("osc_i", "button_ni", "led_o", "rx_i", "tx_o")
PLL_CELL = "EHXPLLL"
RING_CELL, RINGS_FILE = "LUT4", "isocore_ecp5_rings.sv"
SLANG_OPTIONS = ("--blackboxed-module", PLL_CELL, "--blackboxed-module", RING_CELL)
OSCILLATOR_MHZ = 25
VCO_MHZ = (400, 800)
MHZ_RANGE = (10, 200)
DEFAULT_BAUD = 115_200
LEAST_BIT_CYCLES = 8
MOST_BAUD_ERROR = 0.02


class Pll(NamedTuple):
    multiply: int
    divide: int

    @property
    def mhz(self) -> float:
        return OSCILLATOR_MHZ * self.multiply / self.divide


def choose_pll(mhz: float) -> Pll:
    """The fastest clock that is not above `mhz`, with the VCO as near mid-range as it can be."""
    if not MHZ_RANGE[0] <= mhz <= MHZ_RANGE[1]:
        raise InputError(f"--mhz must be from {MHZ_RANGE[0]} to {MHZ_RANGE[1]}, not {mhz:g}")
    least, most = (limit // OSCILLATOR_MHZ for limit in VCO_MHZ)
    settings = (Pll(m, d) for m in range(least, most + 1) for d in range(1, 129))
    return max(
        (pll for pll in settings if pll.mhz <= mhz),
        key=lambda pll: (pll.mhz, -abs(2 * pll.multiply - least - most)),
    )


@dataclass(frozen=True)
class Board:
    speed: int = 8
    mhz: float = 80
    baud: int = DEFAULT_BAUD
    pins: Path | None = None  # the ULX3S's, if None

    def __post_init__(self) -> None:
        clock = f"a clock of {self.pll.mhz:.4g} MHz"
        if self.baud < 300 or self.bit_cycles < LEAST_BIT_CYCLES:
            most = int(self.pll.mhz * 1e6 / LEAST_BIT_CYCLES)
            raise InputError(f"with {clock}, --baud must be from 300 to {most}, not {self.baud}")
        if abs(self.pll.mhz * 1e6 / self.bit_cycles / self.baud - 1) > MOST_BAUD_ERROR:
            raise InputError(f"{clock} cannot make --baud {self.baud} within 2%")

    @property
    def pll(self) -> Pll:
        return choose_pll(self.mhz)

    @property
    def bit_cycles(self) -> int:
        return round(self.pll.mhz * 1e6 / self.baud)

    @property
    def part(self) -> parts.Part:
        return parts.Part(f"LFE5U-85F-{self.speed}BG381", parts.LFE5U_85F)

    @property
    def parameters(self) -> dict[str, int]:
        """Of the top module."""
        pll = self.pll
        return {"Multiply": pll.multiply, "Divide": pll.divide, "BitCycles": self.bit_cycles}

    def constraints(self) -> str:
        """nextpnr would miss a pin only after synthesis, and a wrong oscillator not at all."""
        path = self.pins or cache.data_path("constraints/ulx3s.lpf")
        text = read_text(path, "the pin file")
        commands = re.sub(r"(#|//).*", "", text)
        located = re.findall(r'LOCATE\s+COMP\s+"?(\w+)', commands)
        if missing := [port for port in PORTS if port not in located]:
            raise InputError(f"the pin file {path} has no LOCATE COMP for {', '.join(missing)}")
        rate = rf'FREQUENCY\s+PORT\s+"?osc_i"?\s+{OSCILLATOR_MHZ}(\.0*)?\s+(?i:MHZ)'
        if not re.search(rate, commands):
            line = f'FREQUENCY PORT "osc_i" {OSCILLATOR_MHZ} MHZ;'
            raise InputError(f"the PLL takes only one rate, so {path} must say: {line}")
        return text


BOARDS = {"ulx3s": Board(speed=6, mhz=65)}


def choose(name: str | None, **changes: Any) -> Board:
    """A named board or the default one, with those changes that are not None."""
    if name is not None and name not in BOARDS:
        raise unknown("board", name, BOARDS)
    given = {key: value for key, value in changes.items() if value is not None}
    board = replace(BOARDS[name] if name else Board(), **given)
    board.constraints()  # an unreadable file fails before anything slow
    return board


def sources(build: Build) -> dict[str, bytes]:
    """The board's own RTL. It is no part of the build, so one build id serves every board."""
    paths = sorted(cache.data_path(soc.BOARD_FOLDER).glob("*.sv"))
    has_rings = RANDOM in build.switches
    named = {
        soc.BOARD_FOLDER + path.name: resolved(path.read_text(), build.switches)
        for path in paths
        if has_rings or path.name != RINGS_FILE
    }
    kinds = [PLL_CELL, *[RING_CELL] * has_rings]
    cells = {f"{kind}.sv": cache.data_path(f"sim/cells/{kind}.sv").read_bytes() for kind in kinds}
    return cells | {build.named(name): build.named(text).encode() for name, text in named.items()}
