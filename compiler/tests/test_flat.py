"""A build as flat Verilog: what the file holds, and its answers in Icarus, in four states."""

import hashlib
import random
import runpy
import subprocess
from pathlib import Path

import pytest

import every_instruction
from isocore.design.folder import Build
from isocore.host import cache, tools
from isocore.machine.isa import Status
from isocore.params.parameter_file import to_toml
from isocore.synth.flat import flat_name, flat_verilog
from support import P64, P105, ROOT, expected_exchange, keys, long

BENCH = Path(__file__).with_name("flat_bench.v")
WRITE, READ, AWAIT_CLEAR = range(3)
PROGRAM = """
from isocore.lang import Data, Fp, operation, repeat, routine, select, shake256

@routine
def mix(x, y):
    return x * y - x

@operation("mixed", x=Fp, y=Fp, data=Data(5))
def mixed(x, y, data):
    def step(z, index):
        return select(data.bit(index), mix(z, y), mix(y, z) + 3)

    z = repeat(4, step, x)
    return {"z": z, "digest": shake256(7, data, z.to_bytes()) ^ y.to_bytes()[:7]}
"""


def built(cli, flags, folder="out", params=P64):
    Path("mixed.py").write_text(PROGRAM)
    Path(f"{params.name}.toml").write_text(to_toml(params))
    done = cli(f"build {params.name}.toml --effort 0 {flags} -o {folder}")
    assert done.status == 0, done.err
    return Build(Path(folder))


def mixed_case(seed, params=P64):
    """Inputs of the program above, and its outputs from integers and hashlib."""
    draw = random.Random(seed)
    x, y, data = draw.randrange(params.p), draw.randrange(params.p), draw.randbytes(5)
    z = x
    for index in range(4):
        z = (z * y - z if data[0] >> index & 1 else y * z - y + 3) % params.p
    x, y, z = (value.to_bytes(params.element_bytes, "little") for value in (x, y, z))
    digest = hashlib.shake_256(data + z).digest(7)
    return "mixed", x + y + data, z + bytes(a ^ b for a, b in zip(digest, y, strict=False))


def in_icarus(build, runs):
    """Runs each operation on its packed inputs, and gives its result code and output bytes."""
    regs = runpy.run_path(str(build.folder / build.named("sim/isocore_regs.py")))
    idle = (AWAIT_CLEAR, regs["REG_STATUS"], regs["STATUS_BUSY"], 0)
    steps = [idle]
    for name, packed, size in runs:
        for at in range(0, len(packed), 4):
            part = packed[at : at + 4]
            word, strobes = int.from_bytes(part, "little"), 2 ** len(part) - 1
            steps.append((WRITE, regs["REG_INPUT"] + at, word, strobes))
        start = regs["COMMAND_START"] | list(build.signatures).index(name)
        steps += [(WRITE, regs["REG_COMMAND"], start, 15), idle, (READ, regs["REG_STATUS"], 0, 0)]
        steps += [(READ, regs["REG_OUTPUT"] + at, 0, 0) for at in range(0, size, 4)]
    Path("steps.txt").write_text("".join("{:x} {:x} {:x} {:x}\n".format(*step) for step in steps))

    source = Path(flat_name(build))
    source.write_text(flat_verilog(build))
    compiling = [tools.icarus("iverilog"), "-g2005", f"-DTOP={source.stem}", BENCH, source]
    subprocess.run(compiling, check=True)
    done = subprocess.run([tools.icarus("vvp"), "-n", "a.out"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout

    words, answers = (int(word, 16) for word in done.stdout.split()), []
    for *_, size in runs:
        result = (next(words) & regs["STATUS_RESULT_MASK"]) >> regs["STATUS_RESULT_SHIFT"]
        outputs = b"".join(next(words).to_bytes(4, "little") for _ in range(0, size, 4))
        answers.append((result, outputs[:size]))
    return answers


def assert_right(build, cases):
    runs = [(name, packed, len(outputs)) for name, packed, outputs in cases]
    assert in_icarus(build, runs) == [(Status.OK, outputs) for *_, outputs in cases]


@pytest.mark.parametrize(
    "flags",
    [
        "--core fast --multipliers 1 --prefix left",
        pytest.param("--core fast", marks=long),
        pytest.param("--core fast --multipliers 2 --deep --serial-hash", marks=long),
        pytest.param("--core classic --multipliers 2", marks=long),
        pytest.param("--core classic --multipliers 4 --serial-hash", marks=long),
        pytest.param("--core small", marks=long),
        pytest.param("--core small --digit-bits 11 --no-serial-hash", marks=long),
    ],
)
def test_right_answers_from_unknown_state(cli, flags):
    assert_right(built(cli, f"--program mixed.py {flags}"), [mixed_case(1), mixed_case(2)])


@long
def test_a_lazy_core_from_unknown_state(cli):
    build = built(cli, "--program mixed.py --multipliers 2 --digit-bits 12", params=P105)
    assert build.image.core.multiplier.lazy
    assert_right(build, [mixed_case(1, P105), mixed_case(2, P105)])


@long
@pytest.mark.parametrize(
    "core",
    [
        "fast --multipliers 2",
        "classic --multipliers 2",
        "small",
        "turbo --digit-bits 11 --multipliers 2",
    ],
)
def test_sidh_public_keys(cli, core):
    secrets = keys(P64)
    expected = expected_exchange(P64, secrets)
    cases = [(f"sidh-keygen-{side}", secrets[f"sk{side}"], expected[f"pk{side}"]) for side in "ab"]
    assert_right(built(cli, f"--protocol sidh --core {core}"), cases)


@long
@pytest.mark.parametrize("core", ["fast", "classic --multipliers 2", "small", "small --harden"])
def test_every_instruction_and_both_refusals(cli, core):
    build = built(cli, f"--program {every_instruction.__file__} --core {core}")
    x, y = (random.Random(seed).randrange(P64.p).to_bytes(8, "little") for seed in (1, 2))
    refused, *accepted = (
        x + y + b"\x35\xa7abab\x00" + last for last in (b"\xc0", b"\x01", b"\x00")
    )
    outputs = [
        b"".join(every_instruction.every.evaluate(P64, packed).values()) for packed in accepted
    ]
    size = len(outputs[0])
    answers = in_icarus(build, [("every", packed, size) for packed in (b"", refused, *accepted)])
    assert answers[:2] == [(Status.MISSING_INPUT, bytes(size)), (Status.REJECTED, bytes(size))]
    assert answers[2:] == [(Status.OK, data) for data in outputs]


@long
def test_the_bench_sees_a_register_that_is_not_reset(cli):
    folder = built(cli, "--program mixed.py --core small").folder
    bridge = next(folder.rglob("isocore_axi_bridge.sv"))
    bridge.write_text(bridge.read_text().replace("!rst_ni", "1'b0"))
    with pytest.raises(AssertionError, match="an output is unknown"):
        assert_right(Build(folder), [mixed_case(1)])


def test_the_file_stands_alone_and_is_the_same_anywhere(cli, tmp_path, monkeypatch):
    build = built(cli, "--program mixed.py --core fast --multipliers 1 --prefix left")
    text = flat_verilog(build)
    assert text.count("\nmodule ") == 1 and "\nmodule left_top(" in text
    for foreign in ("$readmem", "assert", "isocore_", "/home/", "/tmp/", str(ROOT)):
        assert foreign not in text

    monkeypatch.setenv("ISOCORE_TOOLS", str(tools.prefix().parent))
    monkeypatch.setenv("ISOCORE_CACHE", str(tmp_path / "another cache"))
    assert flat_verilog(build) == text and any((cache.root() / "flat").iterdir())
