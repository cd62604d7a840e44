"""A bitstream for the LFE5U-85F, from Yosys, nextpnr and ecppack."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from isocore.design.folder import Build
from isocore.emit.switches import RANDOM
from isocore.host import cache, tools
from isocore.host.errors import CheckError
from isocore.machine.cores import Core
from isocore.machine.multipliers.piecewise import Piecewise
from isocore.synth import boards, modules, netlist, outputs, parts, paths, yowasp
from isocore.synth.report import (
    DEFAULT_SECONDS,
    DEFAULT_SEED,
    Report,
    common_fields,
    routed_fields,
)

BITSTREAM = "isocore.bit"
ROUTE_LOG = "nextpnr.log"
ROUTE_REPORT = "nextpnr.json"
OUTPUTS = (BITSTREAM, ROUTE_LOG, ROUTE_REPORT, netlist.LOG)
DSP_BITS = 18
TIMING_WEIGHT = 30  # against wire length in the placer; nextpnr's own is 10


@dataclass(frozen=True)
class Ecp5Report(Report):
    clock_mhz: float
    fmax_mhz: float | None = None  # if it was routed
    milliseconds: dict[str, float | None] | None = None  # of each operation, at that clock
    bitstream: Path | None = None  # if it also meets its clock


def require_room(core: Core, part: parts.Part) -> None:
    """Refuses at once a core whose products of A and B alone outnumber the DSPs."""
    kind = core.multiplier
    other_bits = kind.digit_bits if isinstance(kind, Piecewise) else kind.width
    least = core.lanes // kind.phases * (kind.digit_bits * other_bits // DSP_BITS**2)
    if least > part.capacity.dsp:
        raise CheckError(
            f"the design does not fit the {part.name}: it needs at least {least:,} DSPs of "
            f"{part.capacity.dsp}; {parts.ADVICE['dsp']}, or take --core small"
        )


def mapped(build: Build, board: boards.Board, deadline: tools.Deadline) -> netlist.Unit:
    options = [*boards.SLANG_OPTIONS, *(f"-G {k}={v}" for k, v in board.parameters.items())]
    files = netlist.design_files(build) | boards.sources(build)
    sources = netlist.Sources(files, build.prefix, build.named(boards.TOP), options)
    return netlist.synthesise(sources, lambda _: netlist.script("ecp5.ys"), deadline)


def _core_clock(report: dict[str, Any]) -> str:
    """The PLL's input and feedback clock no register, so nextpnr times one clock."""
    if len(report["fmax"]) != 1:
        raise CheckError(f"the design must have one clock, but has {len(report['fmax'])}")
    return str(next(iter(report["fmax"])))


def _fmax(report: dict[str, Any]) -> float:
    return float(report["fmax"][_core_clock(report)]["achieved"])


def critical_cells(report: dict[str, Any]) -> list[tuple[int, str]]:
    edge = f"posedge {_core_clock(report)}"
    path = next(p["path"] for p in report["critical_paths"] if p["from"] == p["to"] == edge)
    cells, nanoseconds = [], 0.0
    for hop in path:
        nanoseconds += hop["delay"]
        if hop["type"] in ("clk-to-q", "logic", "setup"):
            cells.append((round(1000 * nanoseconds), hop["to"]["cell"].partition("$CCU2")[0]))
    return cells


def _route(
    top: netlist.Unit, board: boards.Board, seed: int, deadline: tools.Deadline, has_rings: bool
) -> Path:
    joining = netlist.script("ecp5_join.ys")
    pins = board.constraints()
    arguments = ["--85k", "--package", "CABGA381", "--speed", str(board.speed), "--seed", str(seed)]
    arguments += ["--json", "design.json", "--lpf", "pins.lpf", "--timing-allow-fail"]
    arguments += ["--placer-heap-timingweight", str(TIMING_WEIGHT)]
    arguments += ["--textcfg", "design.config", "--report", ROUTE_REPORT]
    arguments += ["--ignore-loops"] * has_rings

    def make(folder: Path) -> None:
        with netlist.scratch() as work:
            (work / "pins.lpf").write_text(pins, encoding="utf-8")
            reading = modules.write(work, top.joined("top"))
            netlist.run_yosys(reading + joining, work, "joining the units", deadline)
            yowasp.run("nextpnr-ecp5", arguments, work, folder / ROUTE_LOG, deadline)
            if _fmax(json.loads((work / ROUTE_REPORT).read_bytes())) >= board.pll.mhz:
                packing = ["--compress", "design.config", BITSTREAM]
                yowasp.run("ecppack", packing, work, work / "log", deadline)
                shutil.move(work / BITSTREAM, folder)
            shutil.move(work / ROUTE_REPORT, folder)

    key = cache.digest(tools.KEY, yowasp.KEY, *arguments, top.key, pins, joining)
    return cache.entry("routes", key, make)


def implement(
    build: Build,
    board: boards.Board,
    output: Path | None = None,
    seconds: float = DEFAULT_SECONDS,
    seed: int = DEFAULT_SEED,
) -> Ecp5Report:
    """A design that is too large or too slow gets a report with an `error`, and no bitstream."""
    require_room(build.core, board.part)
    yowasp.install()
    deadline = tools.Deadline(seconds)
    top = mapped(build, board, deadline)
    report = Ecp5Report(
        **common_fields(build, "ecp5", board.part, top, parts.ECP5_CELLS),
        critical_path=(),
        clock_mhz=round(board.pll.mhz, 2),
    )
    if not report.fits:
        if output:
            outputs.write(output, {netlist.LOG: top.log})
        return report

    folder = _route(top, board, seed, deadline, RANDOM in build.switches)
    made = {name: (folder / name).read_bytes() for name in OUTPUTS if (folder / name).exists()}
    routed = json.loads(made[ROUTE_REPORT])
    path = paths.describe(top, critical_cells(routed))
    if output:
        outputs.write(output, made | {netlist.LOG: top.log})
    report = replace(report, critical_path=path, **routed_fields(build, _fmax(routed)))
    if BITSTREAM in made:
        return replace(report, bitstream=(output or folder) / BITSTREAM)
    missed = (
        f"the routed design reaches {report.fmax_mhz:g} MHz, but its clock is "
        f"{report.clock_mhz:g} MHz, so there is no bitstream; lower --mhz, or try another --seed"
    )
    return replace(report, error=missed)
