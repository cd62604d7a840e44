"""Short programs on a small core of each kind, against plain integers and the model's cycles.

They take milliseconds once they are built, so the RTL mutants meet them first.
"""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from isocore.design.export import export
from isocore.design.folder import Build
from isocore.design.sources import ROM_IMAGES
from isocore.emit import roms
from isocore.host.errors import CheckError
from isocore.ir.ops import Rejected
from isocore.machine.isa import Instruction, Op, Status
from isocore.model import model
from isocore.params.primes import plain_prime
from isocore.run import harness
from support import P64, long, quick, target

PROGRAM = Path(__file__).with_name("system_program.py")
PROGRAMS = {name: f"{name}_program.py" for name in ("extended", "turbo", "serial")}
# p + 1 ends in four and a half 16-bit digits of zeros, and its odd part fills two and a half.
P111 = plain_prime((0x6B_D3A5_97A9 << 72) - 1)
P66 = plain_prime((3 << 64) - 1)
P175 = plain_prime((0x6BD3_A597_AA05 << 128) - 1)
KINDS = {
    "folding": (P64, "fast", {"multipliers": 2, "harden": True}),
    "shifting": (P111, "fast", {"multipliers": 4, "digit_bits": 16, "tile": (8, 8)}),
    "systolic": (P64, "classic", {"multipliers": 4}),
    "deep": (P64, "small", {}),
    "extended": (P64, "fast", {"multipliers": 2}),
    "serial": (plain_prime(2**130 - 5), "fast", {"multipliers": 1, "inverter": True}),
    "piecewise": (P111, "fast", {"multipliers": 3, "lane_dsp": 4, "harden": True}),
    "turbo_piecewise": (P111, "turbo", {"lane_dsp": 12}),
    # With so small a tile DSPs bind, as they do at p751, and the long constant goes into logic.
    "turbo_lazy": (P175, "turbo", {"multipliers": 3, "digit_bits": 32, "tile": (8, 8)}),
    "turbo_reducing": (P66, "turbo", {"digit_bits": 16}),
}
# Whether each is lazy, the stages of its reduction in logic, and the spacing of its steps.
TURBO_SHAPES = {"turbo_lazy": (True, 3, 2), "turbo_reducing": (False, 1, 1)}
RUNS = 6


def system(kind):
    params, core, options = KINDS[kind]
    program = PROGRAM.with_name(PROGRAMS.get(kind.partition("_")[0], PROGRAM.name))
    return target(params, core, "none", program, effort=0, **options)


def draw(spec, params, generator):
    if spec.form == "message":
        return generator.randbytes(generator.randrange(300))
    if spec.name == "data":
        return bytes(generator.choice([0, 255, generator.randrange(256)]) for _ in range(spec.size))
    size, p = params.element_bytes, params.p
    choices = ([0, p - 1, *(generator.randrange(p) for _ in range(6))] for _ in range(spec.size))
    return b"".join(generator.choice(each).to_bytes(size, "little") for each in choices)[
        : spec.size
    ]


@cache
def cases(kind):
    """Each request, and its status, outputs and cycles."""
    chosen, generator, found = system(kind), random.Random(0), []
    params, build = chosen.params, chosen.build
    for name, operation in [*chosen.recipe.program.operations.items()] * RUNS:
        packed = b"".join(draw(spec, params, generator) for spec in operation.inputs(params))
        job = harness.request(build, name, packed)
        try:
            answer = Status.OK, b"".join(operation.evaluate(params, packed).values())
        except Rejected:
            answer = Status.REJECTED, bytes(job.output_bytes)
        cycles = model.run(build.image, job.number, job.inputs, message=job.message).cycles
        found.append((replace(job, expected_cycles=cycles), (*answer, cycles)))
    return found


@pytest.mark.parametrize("kind", quick(KINDS, "serial"))
def test_programs(kind):
    assert {answer[0] for _, answer in cases(kind)} == {Status.OK, Status.REJECTED}
    with harness.session(system(kind).build) as rtl:
        for job, answer in cases(kind):
            assert rtl.start(job) == answer, job.name


@long
@pytest.mark.parametrize("kind", TURBO_SHAPES)
def test_the_turbo_kinds_reach_the_new_units(kind):
    image = system(kind).build.image
    lane = image.core.multiplier
    assert (lane.lazy, lane.logic_stages, image.core.spacing) == TURBO_SHAPES[kind]
    used = {instruction.op for instruction in image.instructions}
    assert used >= {Op.MUL, Op.MUL2, Op.SQUARE2, Op.MUL_EACH, Op.PAIR, Op.INVERT}


def test_the_serial_kind_reaches_both_units():
    used = {instruction.op for instruction in system("serial").build.image.instructions}
    assert used >= {Op.INVERT, Op.LEGENDRE, Op.TRIM}


def closest(core, rule):
    """Two instructions, and the one distance between them that is just short of the rule."""
    if rule == "has fed the bank":
        return Op.MUL2, Op.MUL, 2 * core.spacing
    if rule == "while another runs":
        return Op.INVERT, Op.INVERT, core.hold(Op.INVERT) - 1
    return Op.INVERT, Op.PAIR, core.latency(Op.INVERT) - core.latency(Op.PAIR)


@long
@pytest.mark.parametrize("rule", ["has fed the bank", "while another runs", "the write port"])
def test_one_cycle_too_soon_trips_an_assertion_of_turbo(rule, tmp_path):
    chosen, (job, _) = system("turbo_reducing"), cases("turbo_reducing")[0]
    image = chosen.recipe.compiled.image
    first, second, distance = closest(image.core, rule)
    export(chosen.build, tmp_path / "build")

    def spread(op, register, cycles):
        """The instruction, with `nop` until the next is due."""
        step = 1 << image.encoding.idle_bits
        idles = [min(step, cycles - at) - 1 for at in range(0, cycles, step)]
        rest = (Instruction(Op.NOP, idle=idle) for idle in idles[1:])
        return [Instruction(op, register, idle=idles[0]), *rest]

    def run(cycles):
        code = [*spread(first, 1, cycles), *spread(second, 2, 16), Instruction(Op.HALT)]
        start, words = image.instructions[job.number].imm, list(image.words)
        words[start : start + len(code)] = map(image.encoding.encode, code)
        texts = roms.rom_images(replace(image, words=tuple(words)), roms.tags_of(image))
        for name, text in zip(ROM_IMAGES, texts, strict=True):
            (tmp_path / "build" / name).write_text(text)
        with harness.session(Build(tmp_path / "build")) as rtl:
            return rtl.start(job).status

    assert run(distance + 1) == Status.OK
    with pytest.raises(CheckError, match=f"an assertion of the RTL failed.*{rule}"):
        run(distance)
