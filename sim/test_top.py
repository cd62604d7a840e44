"""isocore_top through its bus, with cocotbext-axi. soc_bench.py has the scenarios."""

import pytest

from isocore.design import soc
from isocore.design.builder import build
from isocore.run.cocotb_host import run_module
from soc_builds import plain_values, small
from support import P64, ROOT, target

REACHABLE_GUARD = b'`verilator_config\npublic_flat_rw -module "isocore_sequencer" -var "shadow_q"\n'


@pytest.fixture
def run(monkeypatch):
    def run(scenario, without=None):
        recipe = small()
        built = build(recipe)
        high, low = divmod(int(built.id, 16), 1 << 32)
        job = {
            "scenario": scenario,
            "known": {name: value.hex() for name, value in plain_values(recipe, bytes(48)).items()},
            "keygen_inputs": [spec.name for spec in built.signatures["sike-keygen"].inputs],
            "cycles": {name: figures["cycles"] for name, figures in built.figures.items()},
            "input_bytes": built.image.sizes.input_bytes,
            "buffer_bytes": built.image.sizes.buffer_bytes,
            # Two multipliers and 64 bits; a hash unit, SIKE and three operations.
            "identity": [0x150C_0001, low, high, 0x2_0040, 0x1_0203],
        }
        monkeypatch.syspath_prepend(built.folder / "sim")
        sources = {"guard.vlt": REACHABLE_GUARD} | built.top_sources
        roms = {name: image for name, image in built.roms.items() if name != without}
        run_module("soc_bench", sources, soc.TOP, job, (), roms)

    return run


@pytest.mark.parametrize(
    "scenario",
    [
        "identity",
        "a_run_leaves_only_its_cycles",
        "missing_input",
        "bad_accesses",
        "back_pressure_and_strobes",
        "start_and_write_while_busy",
        "unknown_operation",
        "zeroize_in_mid_operation",
        "start_together_with_zeroize",
        "reset_in_mid_operation",
        "interrupt",
        "fault",
    ],
)
def test_top(run, scenario):
    run(scenario)


def test_a_message_through_the_bus(monkeypatch):
    program = ROOT / "compiler/tests/message_programs.py"
    built = target(P64, "fast", "none", program, effort=0, multipliers=2).build
    monkeypatch.syspath_prepend(built.folder / "sim")
    job = {"folder": str(built.folder)}
    run_module("message_bench", built.top_sources, soc.TOP, job, (), built.roms)


@pytest.mark.parametrize("image", ["program.hex", "constants.hex"])
def test_the_driver_reports_a_missing_image(run, image):
    run("bad_rom", without=image)
