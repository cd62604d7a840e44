"""The edits that a developer makes to extend the machine, each in a copy of the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from isocore.params.parameter_file import to_toml
from support import P64, P105, ROOT, long

PIPELINE = "compiler/isocore/machine/pipeline.py"
CUBE = """from isocore.lang import Fp, operation

@operation("cube", x=Fp)
def cube(x):
    return {"y": x * x * x}
"""


def every(params):
    x, y = (value.to_bytes(params.element_bytes, "little").hex() for value in (3, 5))
    return f"every x={x} y={y} data=6d09112211220701"


class Checkout:
    def __init__(self, root):
        self.root = root
        for folder in ("compiler/isocore", "rtl", "sim", "driver", "constraints", "scripts"):
            shutil.copytree(ROOT / folder, root / folder)
        shutil.copy(ROOT / "compiler/tests/every_instruction.py", root)
        (root / "tiny.toml").write_text(to_toml(P64))

    def edit(self, name, pattern, replacement):
        text, count = re.subn(pattern, replacement, (self.root / name).read_text())
        assert count == 1
        (self.root / name).write_text(text)

    def attempt(self, line):
        main = "from isocore.cli.main import main; main()"
        command = [sys.executable, "-c", main, *shlex.split(line)]
        environment = os.environ | {"PYTHONPATH": str(self.root / "compiler")}
        return subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True, check=False
        )

    def isocore(self, line):
        done = self.attempt(f"{line} --json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def manifest(self, folder):
        return json.loads((self.root / folder / "manifest.json").read_text())

    def check_every_instruction(self, flags="", params=P64):
        """--check holds each register write of the RTL against the model and plain integers."""
        (self.root / "tiny.toml").write_text(to_toml(params))
        self.isocore(
            f"build tiny.toml --protocol none --program every_instruction.py -o out {flags}"
        )
        self.isocore(f"run out {every(params)} --check")
        return self.manifest("out")


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


STAGES = [
    *(("SHALLOW", "read", count) for count in (5, 7)),
    ("SHALLOW", "address", 1),
    *(("SHALLOW", "adder", count) for count in (2, 15)),
    *(("SHALLOW", "write", count) for count in (3, 5)),
    *(("SHALLOW", "forwarded", count) for count in (1, 2)),
    *(("SHALLOW", "dsp_stages", count) for count in (0, 2)),
    ("DEEP", "read", 5),
    ("DEEP", "adder", 6),
    ("DEEP", "write", 3),
    ("DEEP", "dsp_stages", 3),
]


@pytest.mark.parametrize(
    ("preset", "stage", "count"),
    [case if case == ("DEEP", "read", 5) else pytest.param(*case, marks=long) for case in STAGES],
)
def test_a_stage_count_is_one_number(checkout, preset, stage, count):
    checkout.edit(PIPELINE, rf"({preset} = Pipeline\(.*\b{stage}=)\d+", rf"\g<1>{count}")
    manifest = checkout.check_every_instruction("--multipliers 2" + " --deep" * (preset == "DEEP"))
    assert manifest["core"]["pipeline"][stage] == count + (stage == "adder")  # this adder reduces


@long
@pytest.mark.parametrize(("stage", "count"), [("adder", 2), ("dsp_stages", 0), ("dsp_stages", 2)])
def test_so_it_is_with_a_lazy_adder_and_the_shifting_reduction(checkout, stage, count):
    checkout.edit(PIPELINE, rf"(SHALLOW = Pipeline\(.*\b{stage}=)\d+", rf"\g<1>{count}")
    core = checkout.check_every_instruction("--multipliers 2 --digit-bits 10", P105)["core"]
    assert core["pipeline"][stage] == count and core["multiplier"]["lazy"]


@long
@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("ForwardedWrites", "register RAM"),
        ("MulLatency", "datapath"),
        ("LaneInterval", "multiplier"),
        ("ZeroLatency", "flags"),
        ("StoreLatency", "byte unit"),
    ],
)
def test_the_rtl_refuses_a_latency_that_is_not_its_own(checkout, name, unit):
    checkout.isocore("build tiny.toml --protocol none --program every_instruction.py -o out")
    package = "out/rtl/isocore_config_pkg.sv"
    checkout.edit(package, rf"(int {name} = \d+)", r"\1 - 1")
    done = checkout.attempt(f"run out {every(P64)}")
    assert done.returncode == 1
    assert f"the compiler and the {unit} disagree" in done.stderr


def add_the_manuals_multiplier(checkout):
    """Follows "Adding a multiplier", and returns its commands."""
    page = (ROOT / "docs/architecture.md").read_text()
    recipe = page[page.index("## Adding a multiplier") :]
    *files, registry = re.findall(r"\*\*\d\..*?`(\S+)`", recipe)
    *texts, registration, commands = re.findall(r"```\w+\n(.*?)```", recipe, re.DOTALL)
    for name, text in zip(files, texts, strict=True):
        (checkout.root / name).parent.mkdir(exist_ok=True)
        (checkout.root / name).write_text(text)
    importing, preset = registration.splitlines()
    checkout.edit(registry, r"(?=from isocore.params.primes)", f"{importing}\n")
    checkout.edit(registry, r"(?<=PRESETS = \{\n)", f"{preset}\n")
    return [line.removeprefix("isocore ") for line in commands.splitlines()]


def test_adding_a_multiplier(checkout):
    *_, exchange = map(checkout.isocore, add_the_manuals_multiplier(checkout))
    assert exchange["core"] == "toy" and exchange["agree"]


@long
def test_a_multiplier_that_is_quicker_than_the_adder(checkout):
    add_the_manuals_multiplier(checkout)
    manifest = checkout.check_every_instruction("--core toy --deep --multipliers 3")
    multiplier = manifest["core"]["multiplier"]
    assert (multiplier["kind"], multiplier["latency"], multiplier["interval"]) == ("toy", 4, 9)


@long
def test_a_high_opcode_widens_only_the_programs_that_use_it(checkout):
    """`sub` moves past 31, and a new instruction takes its number."""
    isa = "compiler/isocore/machine/isa.py"
    checkout.edit(isa, r"    SUB = 2\n", "    PAUSE = 2\n    SUB = 40\n")
    checkout.edit(isa, r"(?=steer\(Op.NOP)", 'steer(Op.PAUSE, "", "Nothing."), ')
    assert checkout.check_every_instruction()["encoding"]["opcode_bits"] == 6

    (checkout.root / "cube.py").write_text(CUBE)
    checkout.isocore("build tiny.toml --protocol none --program cube.py -o cube")
    assert checkout.manifest("cube")["encoding"]["opcode_bits"] == 5
    cubed = checkout.isocore("run cube cube x=0500000000000000 --check")
    assert cubed["outputs"]["y"] == (125).to_bytes(8, "little").hex()
