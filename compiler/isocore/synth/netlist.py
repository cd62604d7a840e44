"""Synthesises a design one unit at a time, and joins the units into one netlist.

A unit's netlist is cached by its elaborated form, so equal lanes, and builds that share a unit,
pay for it once. The price is that no logic is merged across a unit's ports.
"""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from isocore.design import soc
from isocore.design.folder import FILE_LIST, Build
from isocore.host import cache, tools, verilate
from isocore.synth import modules
from isocore.synth.modules import Fields, Module

# Given a unit's modules by name, the commands with which Yosys maps the one called `unit`.
Commands = Callable[[Mapping[str, Module]], bytes]

UNIT = "unit"
NETLIST = "netlist.json"
LOG = "yosys.log"
SCRIPT = "script.ys"
READ = "read_slang -j 1 --unroll-limit 1000000 --ignore-assertions"
# Yosys numbers what has no name across the whole design, which would hide equal modules. So
# elaboration numbers it again within each module, and mapping takes those names away.
ELABORATE = f"rename -enumerate -pattern unnamed.%\nwrite_json {NETLIST}\n".encode()
UNNAME = b"rename -hide */unnamed.*\n"
# By the name of the instance, or else of the module without its prefix, in the order of the
# report. Any other module is part of the unit that holds it.
LABELS = {
    "ecp5_top": "clock and serial port",
    "top": "bus",
    "core": "controller",
    "rom": "program ROM",
    "u_constants": "constant ROM",
    "datapath": "adder and write port",  # together, since the longest path runs through both
    "lookahead": "adder and write port",  # apart, or it may grow as deep as the adder's logic
    "regfile": "register RAM",
    "deep_regfile": "register RAM",  # in older build folders
    "fp2_mult": "sums inside Fp2 products",
    "inverter": "inverter",
    "trimmer": "trimmer",
    "mult_bank": "multipliers, shared part",
    "wide_lane": "multiplier lanes",
    "piecewise_lane": "multiplier lanes",
    "piecewise_strip": "multiplier lanes",  # they are alike, so one is mapped for all
    "systolic_array": "systolic arrays",
    "byte_unit": "byte unit",
    "shake": "hash",
    "serial_shake": "hash",
    "buffer": "byte buffer",
}


def script(name: str) -> bytes:
    return cache.data_path(f"scripts/yosys/{name}").read_bytes()


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def run_yosys(commands: bytes, work: Path, activity: str, deadline: tools.Deadline) -> None:
    (work / SCRIPT).write_bytes(commands)
    tools.run([tools.find("yosys"), "-s", SCRIPT], work, work / LOG, activity, deadline)


def design_files(build: Build) -> dict[str, bytes]:
    """The build's RTL and ROM images. The id register gets the id of the folder as it is now."""
    files, package = build.top_sources | build.roms, build.named(soc.BUILD_PACKAGE)
    if package in files:
        made_as = build.record.build_id.encode()
        files[package] = files[package].replace(made_as, build.id.encode())
    return files


@dataclass(frozen=True)
class Sources:
    files: Mapping[str, bytes]  # RTL in order, and ROM images
    prefix: str
    top: str
    options: Sequence[str] = ()  # for slang

    def write(self, work: Path, *options: str) -> bytes:
        """Gives the command that elaborates them."""
        (work / FILE_LIST).write_text("\n".join(verilate.stage(self.files, work)))
        words = [READ, "--top", self.top, *self.options, *options, "-F", FILE_LIST]
        return f"{' '.join(words)}\n".encode()


def top_sources(build: Build) -> Sources:
    return Sources(design_files(build), build.prefix, build.named(soc.TOP))


@dataclass(frozen=True)
class Unit:
    label: str
    path: str  # of its instance, with a dot at the end; empty for the top
    folder: Path  # its netlist and log, in the cache
    module: Module  # that netlist
    inner: Mapping[str, "Unit"]  # by the name of its instance in that netlist

    @cached_property
    def key(self) -> str:
        """Equal for units that are equal, with all within them."""
        return cache.digest(self.module.digest, *(unit.key for unit in self.inner.values()))

    def cells(self, label: str | None = None) -> Counter[str]:
        """Of this unit and all within it, or of those with one label."""
        chosen = (unit for unit in self.walk() if label in (None, unit.label))
        return sum((unit.module.counts for unit in chosen), Counter())

    @property
    def log(self) -> bytes:
        labels = {unit.folder: unit.label for unit in self.walk()}
        return b"\n".join(
            f"==== {label} ====\n".encode() + (folder / LOG).read_bytes()
            for folder, label in labels.items()
        )

    def walk(self) -> Iterator["Unit"]:
        yield self
        for unit in self.inner.values():
            yield from unit.walk()

    def holder(self, name: str) -> "Unit":
        """The unit that holds a cell or net of the flat netlist."""
        holders = (unit for unit in self.walk() if name.startswith(unit.path))
        return max(holders, key=lambda unit: len(unit.path))

    def joined(self, top: str) -> Iterator[tuple[str, Fields]]:
        """The whole design: the name and fields of one module for each distinct unit."""
        distinct = {unit.key: unit for unit in self.walk()}
        names = {key: f"{top}_{UNIT}{number}" for number, key in enumerate(distinct)}
        names[self.key] = top
        for key, unit in distinct.items():
            types = {instance: names[inner.key] for instance, inner in unit.inner.items()}
            yield names[key], unit.module.fields(types)


def _elaborate(sources: Sources, deadline: tools.Deadline) -> dict[str, Module]:
    with scratch() as work:
        commands = sources.write(work, "--best-effort-hierarchy") + ELABORATE
        run_yosys(commands, work, "elaborating with Yosys", deadline)
        return modules.read(work / NETLIST)


def _local_name(path: str) -> str:
    """slang names a module after its instance's path; here that is counted from the unit."""
    return f"{UNIT}$.{path.removesuffix('.')}" if path else UNIT


class _Synthesis:
    def __init__(self, sources: Sources, commands: Commands, deadline: tools.Deadline) -> None:
        self._prefix, self._commands, self._deadline = f"{sources.prefix}_", commands, deadline
        self._modules = _elaborate(sources, deadline)
        self._netlists: dict[Path, Module] = {}

    def _label(self, kind: str) -> str | None:
        module, _, path = kind.removeprefix(self._prefix).partition("$")
        return LABELS.get(path.rpartition(".")[2]) or LABELS.get(module)

    def unit(self, root: str, path: str) -> Unit:
        parts: dict[str, Module] = {}  # by their paths within the unit
        inner: dict[str, Unit] = {}

        def gather(kind: str, within: str) -> None:
            parts[within] = self._modules[kind]
            for instance, inner_kind in parts[within].instances.items():
                place = within + instance
                if self._label(inner_kind):
                    inner[place] = self.unit(inner_kind, f"{path}{place}.")
                    parts[f"{place}."] = self._modules[inner_kind].black_box
                else:
                    gather(inner_kind, f"{place}.")

        gather(root, "")
        label = self._label(root) or root
        folder = self._mapped(label, parts)
        if folder not in self._netlists:
            self._netlists[folder] = modules.read(folder / NETLIST)[UNIT]
        return Unit(label, path, folder, self._netlists[folder], inner)

    def _mapped(self, label: str, parts: Mapping[str, Module]) -> Path:
        named = {_local_name(within): module for within, module in parts.items()}
        commands = UNNAME + self._commands(named)

        def retyped() -> Iterator[tuple[str, Fields]]:
            for within, module in parts.items():
                types = {name: _local_name(f"{within}{name}.") for name in module.instances}
                yield _local_name(within), module.fields(types)

        def make(folder: Path) -> None:
            with scratch() as work:
                reading = modules.write(work, retyped())
                activity = f"synthesising with Yosys: {label}"
                run_yosys(reading + commands, work, activity, self._deadline)
                for name in (NETLIST, LOG):
                    shutil.move(work / name, folder)

        digests = (module.digest for module in named.values())
        return cache.entry("units", cache.digest(tools.KEY, commands, *named, *digests), make)


def synthesise(sources: Sources, commands: Commands, deadline: tools.Deadline) -> Unit:
    """The top unit."""
    return _Synthesis(sources, commands, deadline).unit(sources.top, "")
