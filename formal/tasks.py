"""Turns a proof into SymbiYosys tasks, and runs them."""

import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from designs import Design
from twins import FIND_CONTROL, Twins, gathering_control, pair_of_cores

from isocore.emit.switches import resolved
from isocore.host import cache, tools

HERE = Path(__file__).parent
WORK = HERE.parent / "build" / "formal"
SECONDS = 1800
COVERS = "covers.txt"
SMT = "smtbmc bitwuzla"
PDR = "abc pdr"
BMC = "abc bmc3"
LOW, HIGH = "0", "~0"  # in every bit
MEMORIES = {"isocore_ram", "isocore_rom"}
HELPERS = ("isocore_steady", "isocore_past", "isocore_run_length", "isocore_joined")


@dataclass(frozen=True)
class Proof:
    """Signals are named as Yosys selects them: by their path from the top, with * and ?."""

    name: str
    top: str
    design: Design
    bug: Mapping[str, str]  # signals, and what to tie each to: LOW, HIGH or another's whole path
    depth: int  # of the induction, or of a bounded proof
    reach: int  # cycles within which the covers and the bug must show
    checkers: tuple[str, ...] = ()  # properties that are bound into the RTL
    contracts: tuple[str, ...] = ()  # modules whose own assertions are proved too
    models: tuple[str, ...] = ()  # modules that give way to their namesakes in models/
    parameters: Mapping[str, int] = field(default_factory=dict)
    abstract: tuple[str, ...] = ()  # Yosys commands that set signals free
    twins: Twins | None = None  # how two copies of the design are compared
    engine: str = SMT
    refuter: str | None = None  # for the planted bug, if not the engine's own kind
    bounded: bool = False  # it starts from any state and runs to its end, so it needs no induction
    quick: bool = True


class Verdict(NamedTuple):
    status: str  # PASS, FAIL, UNKNOWN, TIMEOUT or ERROR
    log: str

    @property
    def covers_reached(self) -> set[str]:
        return set(re.findall(r"Reached cover statement in step \d+ at \w+: (\S+)", self.log))


def _planting(bug: Mapping[str, str]) -> Iterator[str]:
    """Rewires the elaborated design, so a bug outlives any edit that keeps its signal's name."""
    for signal, wrong in bug.items():
        yield f"select -assert-min 1 w:{signal}; select -set broken w:{signal}"
        yield f"connect -nomap -set @broken {wrong}"


def _reading(proof: Proof, top: str, sources: Iterable[str]) -> str:
    # Small arrays are far quicker to solve as plain registers.
    memories = [] if MEMORIES & set(proof.models) else ["--no-implicit-memories"]
    parameters = proof.parameters if top == proof.top else {}
    overrides = (f"-G {name}={value}" for name, value in parameters.items())
    options = ["-j 1 --unroll-limit 1000000", *memories, "--top", top, *overrides]
    return " ".join(["read_slang", *options, *sources])


def _elaborate(proof: Proof, folder: Path, rtl: list[str], bug: Mapping[str, str]) -> None:
    def yosys(name: str, commands: Iterable[str]) -> None:
        (folder / f"{name}.ys").write_text("".join(f"{line}\n" for line in commands))
        command: list[str | Path] = [tools.find("yosys"), f"{name}.ys"]
        tools.run(command, folder, folder / f"{name}.log", f"reading {proof.name}", SECONDS)

    sources = [*rtl, *(f"properties/{name}.sv" for name in (*HELPERS, *proof.checkers))]
    top = f"properties/{proof.top}.sv"
    if proof.twins is Twins.ALL_STATE:
        pair = pair_of_cores(proof.design.switches)
        script = [_reading(proof, "isocore_core", sources), *_planting(bug), *pair]
        script.append(_reading(proof, proof.top, [top]))
    else:
        script = [_reading(proof, proof.top, [*sources, top]), *_planting(bug)]
    script += [
        *(f"select -assert-min 1 t:$check a:src=*/{name}.sv:* %i" for name in proof.contracts),
        f"select -write {COVERS} t:$check r:FLAVOR=cover %i",
        "cutpoint a:free",  # the solver chooses these signals anew in each cycle
        *proof.abstract,
    ]
    if bug:  # it must break a claim, which has a label, and not just a step of the induction
        script.append("delete t:$check r:FLAVOR=assert %i c:$* %i")
    if proof.twins is Twins.CONTROL:
        yosys("control", [*script, *FIND_CONTROL])
        script = list(gathering_control(folder))
    # Logic that no property can see costs the solver's parser time, and proves nothing.
    script += [f"hierarchy -top {proof.top}; flatten", f"delete -output {proof.top}"]
    script += ["setattr -unset keep w:* t:$*ff*", "opt_merge; opt_clean -purge"]
    script += ["proc; opt -keepdc -noff; wreduce -keepdc; memory_collect; opt -keepdc -purge"]
    yosys("elaborate", [*script, "write_rtlil design.il"])


def _tasks(proof: Proof) -> str:
    mode = "bmc" if proof.bounded else "prove"
    refuter = proof.refuter or (SMT if proof.engine == SMT else BMC)
    return f"""[tasks]
prove
cover
refute

[options]
prove: mode {mode}
prove: depth {proof.depth}
cover: mode cover
cover: cover_assert off
refute: mode bmc
~prove: depth {proof.reach}
~prove: vcd off
{"" if proof.engine == SMT else "prove: aigsmt bitwuzla"}
{"" if refuter == SMT else "refute: aigsmt bitwuzla"}
timeout {SECONDS}

[engines]
prove: {proof.engine}
cover: {SMT}
refute: {refuter}

[script]
read_rtlil design.il
# A proof may have an input that narrows the search for covers.
cover: delete -input w:guided_i; setundef -undriven -one w:guided_i

[files]
design.il
"""


def stage(proof: Proof, planted: bool = False, design: Mapping[str, str] | None = None) -> Path:
    """Makes a folder with the proof's sources, its elaborated design and `proof.sby`."""
    files = dict(design or proof.design.files())
    paths = {Path(path).stem: path for path in files}
    for name in proof.contracts:
        files[paths[name]] = f"`undef SYNTHESIS\n{files[paths[name]]}`define SYNTHESIS 1\n"
    for name in proof.models:
        # The model may wrap the real module, under another name.
        real = paths[name]
        files[real] = re.sub(rf"\bmodule {name}\b", f"module {name}_real", files[real])
        files[f"models/{name}.sv"] = (HERE / "models" / f"{name}.sv").read_text()
    rtl = [name for name in files if name.endswith(".sv")]
    for path in HERE.glob("properties/*"):
        files[f"properties/{path.name}"] = resolved(path.read_text(), proof.design.switches)
    files["proof.sby"] = _tasks(proof)
    solver = shlex.join([sys.executable, str(HERE / "bitwuzla_command.py")])
    files["bitwuzla"] = f'#!/bin/sh\nexec {solver} "$@"\n'

    folder = WORK / (proof.name + ("-changed" if planted or design else ""))
    shutil.rmtree(folder, ignore_errors=True)
    cache.write_files(folder, {name: text.encode() for name, text in files.items()})
    (folder / "bitwuzla").chmod(0o755)
    _elaborate(proof, folder, rtl, proof.bug if planted else {})
    return folder


def covers(folder: Path) -> set[str]:
    """Those of the source, before any optimisation could drop one."""
    return {line.partition("/")[2] for line in (folder / COVERS).read_text().splitlines()}


def run(folder: Path, task: str) -> Verdict:
    """Runs one task of a staged proof, on the native Yosys."""
    options = [f"--yosys={tools.find('yosys')}", f"--abc={tools.find('yosys-abc')}"]
    for script in ("smtbmc", "witness"):  # these need packages that only our Python has
        command = shlex.join([sys.executable, str(tools.find(f"yosys-{script}"))])
        options.append(f"--{script}={command}")
    sby = Path(sys.executable).with_name("yowasp-sby")
    env = tools.environment()
    env["PATH"] = f"{folder}:{env['PATH']}"
    done = subprocess.run(
        [str(sby), *options, "-f", "proof.sby", task],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    ended = re.search(r"DONE \((\w+), rc=\d+\)", done.stdout)
    return Verdict(ended[1] if ended else "ERROR", done.stdout + done.stderr)
