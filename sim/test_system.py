"""Short programs on a small core of each kind, against plain integers and the model's cycles.

They take milliseconds once they are built, so the RTL mutants meet them first.
"""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from isocore.ir.ops import Rejected
from isocore.machine.isa import Status
from isocore.model import model
from isocore.params.primes import plain_prime
from isocore.run import harness
from support import P64, long, target

PROGRAM = Path(__file__).with_name("system_program.py")
EXTENDED = PROGRAM.with_name("extended_program.py")
# p + 1 ends in four and a half 16-bit digits of zeros, and its odd part fills two and a half.
P111 = plain_prime((0x6B_D3A5_97A9 << 72) - 1)
KINDS = {
    "folding": (P64, "fast", {"multipliers": 2, "harden": True}),
    "shifting": (P111, "fast", {"multipliers": 4, "digit_bits": 16, "tile": (8, 8)}),
    "systolic": (P64, "classic", {"multipliers": 4}),
    "deep": (P64, "small", {}),
    "extended": (P64, "fast", {"multipliers": 2}),
}
RUNS = 6


def system(kind):
    params, core, options = KINDS[kind]
    return target(
        params, core, "none", EXTENDED if kind == "extended" else PROGRAM, effort=0, **options
    )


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


@long
@pytest.mark.parametrize("kind", KINDS)
def test_programs(kind):
    assert {answer[0] for _, answer in cases(kind)} == {Status.OK, Status.REJECTED}
    with harness.session(system(kind).build) as rtl:
        for job, answer in cases(kind):
            assert rtl.start(job) == answer, job.name
