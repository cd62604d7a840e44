"""The register block, its C and Python constants, and its manual, from one SystemRDL file."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from peakrdl_regblock.cpuif.passthrough import PassthroughCpuif
from peakrdl_regblock.exporter import RegblockExporter
from peakrdl_regblock.udps import ALL_UDPS
from systemrdl.compiler import RDLCompiler
from systemrdl.node import AddrmapNode, FieldNode, MemNode, RegNode

from isocore.emit.switches import SWITCHES
from isocore.host.templates import render

# For each file of PeakRDL's: what Verilator's -Wall finds in it, and why that is harmless.
WAIVERS = {
    "isocore_regs_pkg.sv": ("UNUSEDPARAM", "the package describes the whole map, for any user"),
    "isocore_regs.sv": ("MULTIDRIVEN", "each process drives its own members of a shared struct"),
}


def load(description: Path, switches: Iterable[str] = SWITCHES) -> AddrmapNode:
    """By default, with the registers of every option."""
    compiler = RDLCompiler()
    for extension in ALL_UDPS:
        compiler.register_udp(extension)
    compiler.compile_file(str(description), defines=dict.fromkeys(switches, ""))
    return compiler.elaborate().top


def _waived(path: Path) -> str:
    warning, reason = WAIVERS[path.name]
    return render("isocore.emit", "regs.sv", text=path.read_text(), warning=warning, reason=reason)


def rtl(top: AddrmapNode) -> dict[str, str]:
    """The package and then the module, by file name."""
    with tempfile.TemporaryDirectory() as folder:
        RegblockExporter().export(
            top,
            folder,
            cpuif_cls=PassthroughCpuif,
            default_reset_activelow=True,
            err_if_bad_addr=True,
            err_if_bad_rw=True,
        )
        return {name: _waived(Path(folder, name)) for name in WAIVERS}


def _places(top: AddrmapNode) -> list[RegNode | MemNode]:
    return [node for node in top.children() if isinstance(node, RegNode | MemNode)]


def _constant(field: FieldNode) -> int | None:
    reset = field.get_property("reset")
    fixed = not (field.is_sw_writable or field.is_hw_writable)
    return reset if fixed and isinstance(reset, int) else None


def _constants(place: RegNode | MemNode) -> Iterator[tuple[str, int]]:
    yield f"REG_{place.inst_name}", place.absolute_address
    if isinstance(place, MemNode):
        yield f"{place.inst_name}_WINDOW_BYTES", place.size
        return
    for field in place.fields():
        name = f"{place.inst_name}_{field.inst_name.upper()}"
        if field.width == 1:
            yield name, 1 << field.low
        elif field.width < 32:
            yield f"{name}_MASK", (1 << field.width) - 1 << field.low
            yield f"{name}_SHIFT", field.low
        if field.width > 1 and (value := _constant(field)) is not None:
            yield name, value
        for member in field.get_property("encode") or ():
            yield f"{field.inst_name}_{member.name}".upper(), member.value


def c_header(top: AddrmapNode) -> str:
    return render("isocore.emit", "regs.h", groups=map(_constants, _places(top)))


def python_module(top: AddrmapNode) -> str:
    return render("isocore.emit", "regs.py", groups=map(_constants, _places(top)))


def _access(place: RegNode | MemNode) -> str:
    if isinstance(place, MemNode):
        readable, writable = place.is_sw_readable, place.is_sw_writable
    else:
        readable, writable = place.has_sw_readable, place.has_sw_writable
    return "read, write" if readable and writable else "read only" if readable else "write only"


def manual(top: AddrmapNode) -> str:
    return render("isocore.emit", "registers.md", places=_places(top), access=_access)
