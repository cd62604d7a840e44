"""Gathers what a build needs around its core: the top, the registers and the drivers."""

import json
import re
from collections.abc import Iterable
from functools import cache as memoised
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

from isocore.emit import integration, loadable
from isocore.emit.prefix import renamed, renamed_files
from isocore.emit.switches import LOADABLE, SWITCHES, resolved
from isocore.host import cache
from isocore.host.files import write_text

TOP = "isocore_top"
BUS_FOLDER = "rtl/bus/"
BOARD_FOLDER = "rtl/board/"
DESCRIPTION = "rtl/bus/isocore_regs.rdl"
BUILD_PACKAGE = "rtl/bus/isocore_build_pkg.sv"
TOP_FILE = f"rtl/{TOP}.sv"
# Folders of the project, and where their files go in a build.
COPIED = {"rtl/bus": "rtl/bus", "driver": "driver", "sim/soc": "sim"}
COPIED_SUFFIXES = (".sv", ".rdl", ".c", ".h", ".cpp", ".py")


def is_outside_core(name: str, prefix: str) -> bool:
    return name.startswith((BUS_FOLDER, BOARD_FOLDER)) or name == renamed(TOP_FILE, prefix)


@memoised
def written_files() -> dict[str, str]:
    """The hand-written files, by their paths in a build folder."""
    files = {
        f"{target}/{path.name}": path.read_text()
        for source, target in COPIED.items()
        for path in sorted(cache.data_path(source).iterdir())
        if path.suffix in COPIED_SUFFIXES
    }
    files["sim/isocore_bus_driver.py"] = (cache.PACKAGE / "run/bus_driver.py").read_text()
    return files | {TOP_FILE: cache.data_path(TOP_FILE).read_text()}


def _register_files(switches: tuple[str, ...]) -> dict[str, str]:
    """These are the same for every build with those switches, so PeakRDL seldom runs."""

    def make(folder: Path) -> None:
        from isocore.emit import registers  # slow to import

        top = registers.load(cache.data_path(DESCRIPTION), switches)
        files = {BUS_FOLDER + name: text for name, text in registers.rtl(top).items()}
        files["driver/isocore_regs.h"] = registers.c_header(top)
        files["sim/isocore_regs.py"] = registers.python_module(top)
        write_text(folder / "files.json", json.dumps(files))

    emit = cache.PACKAGE / "emit"
    emitters = map(Path.read_bytes, (emit / "registers.py", *sorted(emit.glob("templates/regs.*"))))
    description = resolved(written_files()[DESCRIPTION], switches)
    key = cache.digest(description, *emitters, version("peakrdl-regblock"))
    return dict(json.loads((cache.entry("registers", key, make) / "files.json").read_text()))


def common_files(prefix: str, switches: tuple[str, ...] = ()) -> dict[str, str]:
    """The files that say nothing of the build but these, in an order that compiles."""
    written = {name: resolved(text, switches) for name, text in written_files().items()}
    return renamed_files(_register_files(switches) | written, prefix)


@memoised
def register_map() -> SimpleNamespace:
    """The constants that a build folder's isocore_regs.py holds, with those of every option."""
    text = _register_files(SWITCHES)["sim/isocore_regs.py"]
    constants = re.findall(r"^(\w+) = 0x(\w+)$", text, re.MULTILINE)
    return SimpleNamespace(**{name: int(value, 16) for name, value in constants})


def features(facts: integration.Facts) -> int:
    """A loadable program's part of that register."""
    regs = vars(register_map())
    names = [*facts.protocols, *["hardened"] * facts.hardened]
    bits = (regs.get(f"FEATURES_{name.upper().replace('-', '_')}", 0) for name in names)
    return len(facts.operations) + int(sum(bits))


def own_files(
    facts: integration.Facts, rtl: Iterable[str], roms: Iterable[str], program: bytes = b""
) -> dict[str, str]:
    """The files that hold the build id."""
    files = {
        BUILD_PACKAGE: integration.build_package(facts),
        "driver/isocore_build.h": integration.c_header(facts),
        "sim/isocore_build.py": integration.python_module(facts),
        "isocore.core": integration.fusesoc_core(facts, version("isocore"), rtl, roms),
    }
    if program:
        files["driver/isocore_program.h"] = loadable.c_header(facts, program)
        files["sim/isocore_build.py"] += loadable.python_constant(program)
    switches = [LOADABLE] * bool(program)
    return {renamed(name, facts.prefix): resolved(text, switches) for name, text in files.items()}
