"""Builds and runs cocotb test modules on Verilator: for the `cocotb` back end, and the benches."""

import json
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import cocotb_tools.config
import find_libpython

from isocore.design.folder import Build
from isocore.host import tools, verilate
from isocore.host.errors import CheckError, InputError
from isocore.model.model import Outcome
from isocore.run import stand_in
from isocore.run.harness import TOP, Request

JOB_FILE = "job.json"
OUTCOME_FILE = "outcome.json"
NO_TIME_LIMIT = float("inf")
RANDOM_STATE = ("+verilator+rand+reset+2", "+verilator+seed+1")
PORTS = ("*_i", "*_ni", "*_o", "s_axi_*")


def _simulator(sources: Mapping[str, bytes], top: str, parameters: Sequence[str]) -> Path:
    libraries = cocotb_tools.config.libs_dir
    main = cocotb_tools.config.share_dir / "lib" / "verilator" / "verilator.cpp"
    # Only the ports are public, which makes the simulator many times faster.
    ports = (f'public_flat_rw -module "{top}" -var "{name}"\n' for name in PORTS)
    public = "`verilator_config\n" + "".join(ports)
    files = {"public.vlt": public.encode(), **sources, main.name: main.read_bytes()}
    link = f"-Wl,-rpath,'{libraries}' -L'{libraries}' -lcocotbvpi_verilator"
    options = ["--vpi", "--timescale", "1ns/1ns", "-LDFLAGS", link]
    return verilate.simulator(files, top, options, parameters)


def run_module(
    module: str,
    sources: Mapping[str, bytes],
    top: str,
    job: Mapping[str, Any],
    parameters: Sequence[str] = (),
    data_files: Mapping[str, bytes] | None = None,
    activity: str = "running cocotb",
) -> Any:
    """Runs every test of `module`, which finds `job` in JOB_FILE. Returns its OUTCOME_FILE."""
    libpython = find_libpython.find_libpython()
    if libpython is None:
        raise InputError("cocotb needs a Python that was built with a shared libpython")
    files, plusargs = stand_in.shared(sources)
    binary = _simulator(files, top, parameters)
    env = {key: value for key, value in os.environ.items() if not key.startswith("COCOTB_")} | {
        "GPI_USERS": f"{libpython};{cocotb_tools.config.pygpi_entry_point()}",
        "PYGPI_PYTHON_BIN": sys.executable,
        "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path),
        "COCOTB_TOPLEVEL": top,
        "COCOTB_TEST_MODULES": module,
        "COCOTB_RANDOM_SEED": "1",
        "COCOTB_TRUST_INERTIAL_WRITES": "1",
        "TOPLEVEL_LANG": "verilog",
    }
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        verilate.stage(data_files or {}, work)
        (work / JOB_FILE).write_text(json.dumps(job))
        command: list[str | Path] = [binary, *RANDOM_STATE, *plusargs]
        tools.run(command, work, work / "log", activity, NO_TIME_LIMIT, env)
        results = work / "results.xml"
        cases = list(ElementTree.parse(results).iter("testcase")) if results.exists() else []
        if not cases or any(part.tag in ("failure", "error") for case in cases for part in case):
            raise CheckError(f"cocotb failed:\n{(work / 'log').read_text()[-4000:]}")
        outcome = work / OUTCOME_FILE
        return json.loads(outcome.read_text()) if outcome.exists() else None


def start(build: Build, job: Request) -> Outcome:
    described = {
        "number": job.number,
        "inputs": job.inputs.hex(),
        "message": job.message.hex(),
        "output_bytes": job.output_bytes,
        "limit": job.limit,
        "draw": [job.draw.choice, job.draw.samples.hex()],
        "program": build.program.hex(),
    }
    activity = f"{job.name} under cocotb"
    module = "isocore.run.cocotb_driver"
    top = build.named(TOP)
    found = run_module(module, build.sources, top, described, (), build.roms, activity)
    if found is None:
        raise job.timeout()
    return job.outcome(found["status"], bytes.fromhex(found["output"]), found["cycles"])
