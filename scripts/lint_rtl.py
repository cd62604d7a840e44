"""Elaborates the RTL in Verilator, slang and Yosys, and fails on any warning, latch or extra clock.

Usage: lint_rtl.py [BUILD_FOLDER ...]    By default, builds that reach every generate branch.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pyslang

from isocore.design import soc
from isocore.design.builder import build
from isocore.design.folder import Build
from isocore.design.recipe import Recipe
from isocore.host import tools, verilate
from isocore.machine.cores import CoreOptions
from isocore.machine.noise import Noise
from isocore.params.parameter_file import load
from isocore.params.primes import sidh_prime
from isocore.synth import boards, netlist

FEW_ZERO_BITS = sidh_prime(33, 19, 1)
RECIPES = (
    Recipe(load("p434"), effort=0),
    Recipe(FEW_ZERO_BITS, CoreOptions("fast", 3, harden=True), effort=0, protocols=("sike",)),
    Recipe(load("sqisign1"), effort=0),
    Recipe(FEW_ZERO_BITS, CoreOptions("classic", 4), effort=0),
    Recipe(load("p751"), CoreOptions("turbo", 2), effort=0),  # lazy, Fp2, and reduces in logic
    Recipe(FEW_ZERO_BITS, CoreOptions("turbo"), effort=0, protocols=("sike",)),  # folds, Fp2
    Recipe(load("sqisign1"), CoreOptions("turbo", 2, fp2=False), effort=0),  # inverts
    Recipe(load("csidh512"), CoreOptions("fast", 1), effort=0, degree=3),  # trims
    Recipe(load("csidh512"), CoreOptions("fast", 2, lane_dsp=30), effort=0, degree=3),  # in pieces
    Recipe(FEW_ZERO_BITS, CoreOptions("turbo", 2), effort=0, loadable=True),
    Recipe(FEW_ZERO_BITS, CoreOptions("fast", 1), effort=0, loadable=True, noise=Noise.design(1)),
    Recipe(
        FEW_ZERO_BITS,
        CoreOptions("small"),
        effort=0,
        protocols=("sike",),
        prefix="other",
        noise=Noise.design(0.05),
    ),
)
# Selections that must be empty, or hold one wire, once the design is flat.
STRUCTURE = (
    "select -set latches t:$*latch* t:$sr t:$adff* t:$aldff* t:$dffsr*",
    "select -assert-none @latches",
    "select -set falling_edges t:$dff* t:$memwr* %u r:CLK_POLARITY<1 %i",
    "select -assert-none @falling_edges",
    "select -set clocks t:* %ci1:+[CLK] w:* %i",
    "select -assert-count 1 @clocks",
)


def _passes(tool: str, arguments: list[str], work: Path) -> bool:
    command = [str(tools.find(tool)), *arguments]
    return subprocess.run(command, cwd=work, env=tools.environment()).returncode == 0


def _slang(names: list[str], top: str, work: Path) -> bool:
    paths = (
        f"-I{work / name[2:]}" if name.startswith("-I") else f"{work / name}" for name in names
    )
    driver = pyslang.driver.Driver()
    driver.addStandardArgs()
    # A cast that is useless at one prime's width is needed at another's.
    line = shlex.join(["slang", "-Wextra", "-Wno-useless-cast", "-Werror", "--top", top, *paths])
    return bool(
        driver.parseCommandLine(line)
        and driver.processOptions()
        and driver.parseAllSources()
        and driver.runFullCompilation(quiet=True)
    )


def failures(built: Build, on_board: bool) -> list[str]:
    files = netlist.design_files(built) | (boards.sources(built) if on_board else {})
    top = built.named(boards.TOP if on_board else soc.TOP)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        names = verilate.stage(files, work)
        options = ["-Werror", *(boards.SLANG_OPTIONS if on_board else ()), "--top", top, *names]
        reading = f"{netlist.READ} {' '.join(options)}"
        script = "; ".join((reading, "proc", "opt_clean -purge", "check -assert", *STRUCTURE))
        lint = ["--quiet", "--lint-only", "-Wall", "--top-module", top, *names]
        # cocotb's runner makes every signal public, so each name must be legal in C++ too.
        public = ["--quiet", "--lint-only", "--public-flat-rw", "--top-module", top, *names]
        passed = {
            "Verilator with public signals": _passes("verilator", public, work),
            "Verilator": _passes("verilator", lint, work),
            "slang": _slang(names, top, work),
            "Yosys": _passes("yosys", ["-q", "-e", ".", "-p", script], work),
        }
    return [f"{tool} refuses {top}" for tool, is_clean in passed.items() if not is_clean]


def main(folders: list[str]) -> int:
    builds = [Build(Path(name)) for name in folders] or [build(recipe) for recipe in RECIPES]
    found = []
    for built in builds:
        print(f"linting {built.params.name} on {built.core.name}", flush=True)
        found += failures(built, on_board=False)
    if not folders:
        print("linting the board", flush=True)
        found += failures(builds[-1], on_board=True)
    for failure in found:
        print(failure, file=sys.stderr)
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
