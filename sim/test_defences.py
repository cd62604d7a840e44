"""Zeroize leaves no trace of a key, and an upset releases no wrong result."""

import random
import subprocess
from pathlib import Path

import pytest

from isocore.host import tools, verilate
from isocore.machine.isa import Status
from isocore.synth import netlist
from support import CORES, P64, P105, long, target
from upsets import campaign

IN_PIECES = {"lane_dsp": 4, "multipliers": 2, "effort": 0}


@long
@pytest.mark.parametrize(
    ("params", "core"),
    [*((P64, core) for core in (*CORES, "turbo", "piecewise")), (P105, "small"), ("p434", "fast")],
    ids=lambda value: getattr(value, "name", value),
)
def test_all_state_is_the_same_for_two_keys_after_zeroize(params, core, tmp_path):
    preset, options = ("fast", IN_PIECES) if core == "piecewise" else (core, {})
    build = target(params, preset, "sike", **options).build
    main = Path(__file__).with_name("state_dump.cpp")
    sources = build.sources | {main.name: main.read_bytes()}
    simulator = verilate.simulator(sources, "isocore_core", ["--savable"])
    cycles, generator = build.figures["sike-decaps"]["cycles"], random.Random(0)
    number = str(list(build.signatures).index("sike-decaps"))
    files = [tmp_path / name for name in ("input", "before", "after")]

    def states(moment):
        files[0].write_bytes(generator.randbytes(build.image.sizes.input_bytes))
        done = subprocess.run([simulator, number, str(moment), *files], cwd=build.folder)
        assert done.returncode == Status.ZEROIZED
        return [path.read_bytes() for path in files[1:]]

    for moment in (0, cycles - 150, cycles + 5, *generator.sample(range(cycles), 12)):
        (before, after), (other_before, other_after) = states(moment), states(moment)
        assert before != other_before
        assert after == other_after, f"a zeroize at cycle {moment} leaves a trace"


@pytest.mark.parametrize("runs", [100, pytest.param(1000, marks=long)])
def test_no_upset_releases_a_wrong_result(runs):
    assert campaign(runs) == {"detected": runs}


def test_synthesis_keeps_the_guard(tmp_path):
    """Merged with the state, the copy would leave fault_o a constant, with no register behind."""
    sources = target(P64).build.sources
    chosen = {n: text for n, text in sources.items() if n.endswith(("_pkg.sv", "sequencer.sv"))}
    script = (
        f"{netlist.READ} --top isocore_sequencer {' '.join(verilate.stage(chosen, tmp_path))}",
        "synth -flatten; opt -full -share_all; opt_merge -share_all; opt_clean",
        "select -set registers o:fault_o %cie* %ci1 t:*DFF* %i",
        "tee -o copy select -count @registers w:shadow_q %a %ci1 %i",
        "tee -o both select -count @registers",
    )
    command = [tools.find("yosys"), "-p", "; ".join(script)]
    tools.run(command, tmp_path, tmp_path / "log", "synthesising")
    copy, both = (int((tmp_path / name).read_text().split()[0]) for name in ("copy", "both"))
    assert copy == both / 2 > 80
