"""The trimmer against plain integers."""

import random

import cocotb
import pytest

from benches import begin, corner_values, cycle, literal, report, run_unit
from isocore.machine.trimmer import Trimmer
from isocore.params.parameter_file import load
from support import long

NOTICE = 2  # cycles from an announcement to its operand, or its result
TAG_BITS = 8


@cocotb.test()
async def trims(unit):
    """Starts come back to back or with gaps, and a reset of every age drops one of them."""
    job, generator = begin(unit), random.Random(0)
    latency, starts, resets, now = job["latency"], {}, set(), 0
    for n, a in enumerate(job["inputs"]):
        if n < latency + NOTICE:
            starts[now] = a
            resets.add(now + n)
            now += n + 1
        starts[now] = a
        now += latency + (NOTICE if n < latency + NOTICE else n % 2 * generator.randrange(4))
    await cycle(unit, rst_ni=0, valid_i=0)
    tags, due, results = {}, set(), []
    for clock in range(now + NOTICE + 1):
        assert unit.valid_o.value == (clock in tags)
        if clock in tags:
            assert unit.tag_o.value == tags[clock]
        if clock in due:
            results.append(int(unit.result_o.value))
        tag = generator.getrandbits(TAG_BITS)
        if clock in starts:
            tags[clock + latency] = tag
            due.add(clock + latency + NOTICE)
        if clock in resets:
            tags, due = {}, set()
        a = starts.get(clock - NOTICE, generator.getrandbits(len(unit.a_i)))
        await cycle(unit, rst_ni=clock not in resets, valid_i=clock in starts, tag_i=tag, a_i=a)
    report(results)


@long
@pytest.mark.parametrize(
    ("p", "guard_bits"),
    [(2**32 - 5, 10), (2**127 - 1, 19), (load("csidh512").p, 51)],
    ids=["one slice", "a top slice of two bits", "csidh512"],
)
def test_it_divides_and_ends_below_twice_the_prime(p, guard_bits):
    bits, bound, generator = p.bit_length(), p << guard_bits, random.Random(0)
    trimmer = Trimmer.design(guard_bits, bits + guard_bits)
    inputs = [generator.randrange(bound) for _ in range(200)] + corner_values(p, bound, generator)
    inputs += [bound - p, *(p * generator.getrandbits(guard_bits) for _ in range(20))]
    parameters = {"Width": bits + guard_bits, "PrimeBits": bits, "Prime": literal(p, bits)}
    parameters |= {"Steps": trimmer.steps, "Latency": trimmer.latency, "TagBits": TAG_BITS}
    job = {"latency": trimmer.latency, "inputs": inputs}
    results = run_unit(__name__, "isocore_trimmer", parameters, job, ["addsub", "prim"])
    assert [r * trimmer.divisor % p for r in results] == [a % p for a in inputs]
    assert max(results) < 2 * p and results == [trimmer.result(a, p) for a in inputs]
