"""Build folders in an integrator's tools: FuseSoC, Verilator, Yosys and a C compiler."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from isocore.design.builder import build
from isocore.design.export import export
from isocore.design.folder import FILE_LIST
from isocore.design.recipe import Recipe
from isocore.host import tools
from isocore.params.parameter_file import load
from soc_builds import full_size, small
from support import CSIDH51, EXAMPLES, P64, target

FUSESOC = Path(sys.executable).with_name("fusesoc")
STRICT_C = ("-std=c99", "-ffreestanding", "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror")

# Plain memory stands in for each block's registers, so this covers the mapped access too.
TWO_DRIVERS = """
#include "left/driver/left_driver.h"
#include "right/driver/right_driver.h"

static uint32_t left[16] = {0x150C0001, LEFT_BUILD_ID_LOW, LEFT_BUILD_ID_HIGH};
static uint32_t right[16] = {0x150C0001, RIGHT_BUILD_ID_LOW, RIGHT_BUILD_ID_HIGH};
static uint32_t nothing[16];
static unsigned char pk[LEFT_CRYPTO_PUBLICKEYBYTES + RIGHT_CRYPTO_PUBLICKEYBYTES];
static unsigned char sk[LEFT_CRYPTO_SECRETKEYBYTES + RIGHT_CRYPTO_SECRETKEYBYTES];

int randombytes(unsigned char *data, unsigned long long size) { return data && size; }

int main(void) {
  if (left_init((uintptr_t)nothing) != LEFT_ERROR_NO_DEVICE) return 1;
  if (left_init((uintptr_t)right) != LEFT_ERROR_WRONG_BUILD) return 2;
  if (left_zeroize() != LEFT_ERROR_NO_DEVICE || right[RIGHT_REG_COMMAND / 4]) return 3;
  if (left_init((uintptr_t)left) || right_init((uintptr_t)right)) return 4;
  if (left[LEFT_REG_COMMAND / 4] != LEFT_COMMAND_ZEROIZE) return 5;
  if (left_crypto_kem_keypair(pk, sk) != LEFT_ERROR_RANDOM) return 6;
  return right_crypto_kem_keypair(pk, sk) != RIGHT_ERROR_RANDOM;
}
"""


def tool(folder, *command):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, cwd=folder, env=tools.environment(), **options)


def succeeds(folder, *command):
    done = tool(folder, *command)
    assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout


def conda_tool(name):
    return next((tools.prefix() / "bin").glob(f"*-conda-*-gnu-{name}"))


def fusesoc(target):
    return (FUSESOC, "--cores-root", ".", "run", "--target", target, "isocore:ip:left")


@pytest.fixture
def folder(tmp_path):
    export(build(small(prefix="left")), tmp_path / "left")
    (tmp_path / "left/fusesoc.conf").write_text(f"[main]\ncache_root = {tmp_path / 'cache'}\n")
    return tmp_path / "left"


def test_fusesoc_lints_a_build_folder(folder):
    succeeds(folder, *fusesoc("lint"))
    top = folder / "rtl/left_top.sv"
    top.write_text(top.read_text().replace("endmodule", "logic spare;\nendmodule"))
    assert tool(folder, *fusesoc("lint")).returncode


@pytest.mark.long
def test_fusesoc_simulates_a_build_folder(folder):
    assert "SIKE: the shared secrets agree\nPASS" in succeeds(folder, *fusesoc("sim"))


@pytest.mark.long
@pytest.mark.parametrize("protocol", ["sidh", "none"])
def test_the_self_test_passes_with_its_own_images_only(protocol, tmp_path):
    program = EXAMPLES / "square_root.py" if protocol == "none" else None
    recipe = target(P64, protocol=protocol, program=program, effort=0, multipliers=2).recipe
    export(build(replace(recipe, prefix="left")), tmp_path)
    (tmp_path / "fusesoc.conf").write_text(f"[main]\ncache_root = {tmp_path / 'cache'}\n")
    assert "\nPASS" in succeeds(tmp_path, *fusesoc("sim"))
    work = next(tmp_path.glob("build/*/sim"))
    (work / "left_constants.hex").write_text("")
    spoiled = tool(work, "./Vleft_top")
    assert spoiled.returncode and "FAIL: a ROM image" in spoiled.stdout


@pytest.mark.long
def test_the_c_driver_runs_csidh_through_the_bus(tmp_path):
    export(build(Recipe(CSIDH51, effort=0, prefix="left")), tmp_path)
    (tmp_path / "fusesoc.conf").write_text(f"[main]\ncache_root = {tmp_path / 'cache'}\n")
    succeeds(tmp_path, conda_tool("gcc"), *STRICT_C, "-c", "driver/left_csidh.c")
    assert "CSIDH: the shared secrets agree\nPASS" in succeeds(tmp_path, *fusesoc("sim"))


@pytest.mark.long
def test_the_self_test_feeds_sqisign_a_message(tmp_path):
    export(build(Recipe(load("sqisign1"), effort=0, prefix="left")), tmp_path)
    (tmp_path / "fusesoc.conf").write_text(f"[main]\ncache_root = {tmp_path / 'cache'}\n")
    succeeds(tmp_path, conda_tool("gcc"), *STRICT_C, "-c", "driver/left_sign.c")
    needed = succeeds(tmp_path, conda_tool("nm"), "-u", "left_sign.o").split()
    assert needed == ["U", "left_run"]
    assert "left_crypto_sign_open" in succeeds(tmp_path, conda_tool("nm"), "left_sign.o")
    assert "\nPASS" in succeeds(tmp_path, *fusesoc("sim"))


def chip_with(prefixes):
    """Every port of each top becomes a port of the chip."""
    inputs = {"awaddr": 17, "araddr": 17, "wdata": 32, "wstrb": 4}
    inputs |= dict.fromkeys(("awvalid", "wvalid", "bready", "arvalid", "rready"), 1)
    outputs = {"rdata": 32, "rresp": 2, "bresp": 2}
    outputs |= dict.fromkeys(("awready", "wready", "bvalid", "arready", "rvalid"), 1)
    ports, body = ["input logic clk_i, rst_ni, zeroize_i"], ""
    for own in prefixes:
        for direction, widths in (("input", inputs), ("output", outputs)):
            ports += (f"{direction} logic [{w - 1}:0] {own}_{name}" for name, w in widths.items())
        ports.append(f"output logic {own}_irq")
        bus = "".join(f".s_axi_{name}({own}_{name}), " for name in inputs | outputs)
        body += f"{own}_top u_{own} ({bus}.irq_o({own}_irq), .*);\n"
    return f"module chip ({', '.join(ports)});\n{body}endmodule\n"


@pytest.mark.parametrize(
    "recipes",
    [
        pytest.param(lambda: (small(prefix="left"), small(True, "right")), id="small"),
        pytest.param(
            lambda: (full_size("p434", "left"), full_size("p751", "right")),
            id="p434-p751",
            marks=pytest.mark.long,
        ),
    ],
)
def test_two_builds_share_a_chip_and_a_program(recipes, tmp_path):
    for recipe in recipes():
        export(build(recipe), tmp_path / recipe.prefix)
    for image in tmp_path.glob("*/*.hex"):
        shutil.copy(image, tmp_path)
    assert len(list(tmp_path.glob("*.hex"))) == 4
    (tmp_path / "chip.sv").write_text(chip_with(("left", "right")))
    design = f"-F left/{FILE_LIST} -F right/{FILE_LIST} chip.sv"
    succeeds(tmp_path, tools.find("verilator"), "--lint-only", "-Wall", *design.split())
    reading = f"read_slang --unroll-limit 1000000 --top chip {design}"
    succeeds(tmp_path, tools.find("yosys"), "-p", reading)

    compiler, sources = conda_tool("gcc"), sorted(tmp_path.glob("*/driver/*.c"))
    succeeds(tmp_path, compiler, *STRICT_C, "-nostdlib", "-r", "-o", "drivers.o", *sources)
    needed = succeeds(tmp_path, conda_tool("nm"), "--undefined-only", "-j", "drivers.o").split()
    assert set(needed) - {"_GLOBAL_OFFSET_TABLE_"} == {"randombytes"}
    (tmp_path / "main.c").write_text(TWO_DRIVERS)
    succeeds(tmp_path, compiler, *STRICT_C, "-o", "both", "main.c", "drivers.o")
    succeeds(tmp_path, "./both")
