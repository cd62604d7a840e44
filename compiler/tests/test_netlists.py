"""Synthesised netlists, on cell models, give the reference's outputs in the RTL's cycles."""

import re

import pytest

from boards import BOARD, HARNESS, OPTIONS, PARAMETERS, plugged
from isocore.host import tools, verilate
from isocore.run.serial.link import Port
from isocore.synth import boards, ecp5, modules, netlist
from isocore.synth import xc7 as synth
from support import P64, P105, ROOT, expected_exchange, keys, long, run, target

PATIENT = 600  # seconds
CELLS = ROOT / "sim/cells"
LIBRARIES = {"xc7": "xilinx/cells_sim.v", "ecp5": "lattice/cells_sim_ecp5.v"}


def cell_library(family):
    """Yosys's models, without the bare declarations that ours replace."""
    path = tools.prefix() / "share/yosys" / LIBRARIES[family]

    def included(found):
        return (path.parent / found[1]).read_text()

    text = path.read_text()
    while (expanded := re.sub(r'`include "(\S+)"', included, text)) != text:
        text = expanded
    own = {name: (CELLS / name).read_bytes() for name in ("sixteen.svh", "block_ram.sv")}
    own[f"{family}.sv"] = (CELLS / f"{family}.sv").read_bytes()
    for name in re.findall(r"^module (\w+)", own[f"{family}.sv"].decode(), re.MULTILINE):
        text = re.sub(rf"(?ms)^(\(\*[^\n]*\*\)\n)?module {name}\b.*?^endmodule", "", text)
    return {"yosys_cells.v": text.encode()} | own


def netlist_simulator(build, family, design, work):
    """`design` is the joined netlist: of the whole board for ecp5, and of the AXI top for xc7."""
    script = b"flatten; splitnets; opt_clean; write_verilog -noattr netlist.v"
    netlist.run_yosys(modules.write(work, design) + script, work, "", tools.Deadline(PATIENT))
    around = boards.sources(build)
    if family == "ecp5":
        around = {name: text for name, text in around.items() if boards.PLL_CELL in name}
    files = cell_library(family) | {"netlist.v": (work / "netlist.v").read_bytes()} | around
    parameters = ["--no-timing", *(PARAMETERS if family == "xc7" else ())]
    return verilate.simulator(files | HARNESS, boards.TOP, OPTIONS, parameters)


@long
@pytest.mark.parametrize(
    ("family", "params", "core", "options"),
    [
        ("xc7", P64, "small", {"digit_bits": 11}),  # few enough bits for the shifting reduction
        ("xc7", P105, "small", {"digit_bits": 12}),  # lazy, and its reducer's DSPs have a stage
        ("xc7", P64, "fast", {"multipliers": 1}),  # its columns have seven addends
        ("xc7", P64, "turbo", {"digit_bits": 11, "multipliers": 2}),  # it reduces in logic
        ("xc7", P64, "classic", {"multipliers": 2}),
        ("ecp5", P64, "small", {}),
        ("ecp5", P64, "fast", {"multipliers": 1, "digit_bits": 18, "tile": (18, 18)}),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_an_exchange_on_the_netlist(family, params, core, options, tmp_path):
    chosen, deadline = target(params, core, **options), tools.Deadline(3600)
    if family == "ecp5":
        design = ecp5.mapped(chosen.build, BOARD, deadline).joined(boards.TOP)
    else:
        top = synth.mapped(chosen.build, deadline, contents=True)
        assert top.cells() == synth.mapped(chosen.build, deadline).cells()
        assert bool(re.search(rb"Using template \S+count ", top.log)) == (core == "fast")
        design = top.joined("isocore_top")
    simulator = netlist_simulator(chosen.build, family, design, tmp_path)
    for seed in (1, 2):
        secrets = keys(params, seed)
        with plugged(simulator, tmp_path, seed) as board:  # a folder with no ROM images
            result = run(chosen, "sidh-exchange", Port(board.device, timeout=PATIENT), **secrets)
        assert result.outputs == expected_exchange(params, secrets)
        assert result.rounds == run(chosen, "sidh-exchange", **secrets).rounds
