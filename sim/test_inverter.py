"""The inverter against Python's own inverse and Euler's criterion, and the bound on its steps."""

import random
from itertools import product

import cocotb
import pytest

from benches import SLICE_BITS, begin, cycle, literal, report, run_unit
from divsteps import slowest_inputs, steps_needed
from isocore.machine.inverter import Inverter, proven_steps
from isocore.params.parameter_file import load
from support import long, quick

NOTICE = 2  # cycles from an announcement to its operand, or its result
TAG_BITS = 8
FULL_WIDTH = ["sqisign1", "p434", "p751", "csidh512"]


async def run(unit, job, generator, starts, resets, cycles):
    """Counts the right results.

    For some cycles, `starts` has an operand and whether its symbol is wanted. All else is noise.
    """
    p = job["p"]
    tags, results, checked = {}, {}, 0
    for now in range(cycles):
        assert unit.valid_o.value == (now in tags)
        if now in tags:
            assert unit.tag_o.value == tags.pop(now)
        if now in results:
            assert unit.result_o.value == results.pop(now)
            checked += 1
        tag, symbol = generator.getrandbits(TAG_BITS), generator.getrandbits(1)
        if now in starts:
            a, symbol = starts[now]
            wanted = pow(a, p // 2, p) == p - 1 if symbol else job["scale"] * pow(a, p - 2, p) % p
            due = now + job["latencies"][symbol]
            tags[due], results[due + NOTICE] = tag, wanted
        if now in resets:
            tags, results = {}, {}
        a, *_ = starts.get(now - NOTICE, [generator.getrandbits(p.bit_length())])
        controls = {"rst_ni": now not in resets, "valid_i": now in starts, "symbol_i": symbol}
        await cycle(unit, **controls, tag_i=tag, a_i=a)
    return checked


@cocotb.test()
async def inversions(unit):
    job, generator = begin(unit), random.Random(0)
    latencies, inputs = job["latencies"], list(product(job["inputs"], (0, 1)))
    generator.shuffle(inputs)
    starts, resets, now = {}, set(), 0
    for n, (a, symbol) in enumerate(inputs):
        starts[now] = a, symbol
        now += latencies[symbol] + (generator.randrange(1, 6) if n % 4 == 3 else 0)
    now += NOTICE
    # Each reset cuts one inversion short, and a whole one follows at once.
    for age in job["reset_ages"]:
        (a, symbol), starts[now + age + 1] = generator.choices(inputs, k=2)
        starts[now] = a, int(symbol and age < latencies[1] + NOTICE)
        resets.add(now + age)
        now += age + 1 + latencies[0] + NOTICE
    await cycle(unit, rst_ni=0, valid_i=0)
    report(await run(unit, job, generator, starts, resets, now + 1))


def check(p, inputs, slice_bits=SLICE_BITS):
    inverter, bits = Inverter.design(p, slice_bits), p.bit_length()
    steps, latency = inverter.steps, inverter.latency
    ages = [0, 1, 2, 3, 4, steps // 2, steps + 3, steps + 4, *range(latency - 3, latency + 2)]
    ages = ages if bits > 64 else list(range(latency + 2))
    parameters = {"PrimeBits": bits, "Prime": literal(p, bits), "Steps": steps, "Latency": latency}
    parameters |= {"TagBits": TAG_BITS, "SliceWidth": slice_bits}
    job = {"p": p, "scale": inverter.scale, "latencies": [latency, inverter.symbol_latency]}
    job |= {"inputs": inputs, "reset_ages": ages}
    checked = run_unit(__name__, "isocore_inverter", parameters, job, ["invert", "prim"])
    assert checked == 2 * len(inputs) + len(ages)


def hard_inputs(p, every_power=False):
    generator, bits = random.Random(0), p.bit_length()
    edges = [k + side for k in range(SLICE_BITS, bits, SLICE_BITS) for side in (-1, 0)]
    powers = [1 << k for k in (range(bits) if every_power else [1, 2, *edges, bits - 1])]
    beside_p = [p - 1, p - 2, p - 3, p // 2, p // 2 + 1, p - powers[-1], powers[-1] - 1]
    # These give the least and the greatest results, where the reduction is tightest.
    extremes = [Inverter.design(p).result(result) for result in (1, 2, p - 2, p - 1)]
    noise = [generator.randrange(p) for _ in range(16)]
    return [0, 1, 0, *powers, *beside_p, *extremes, *slowest_inputs(p, 8), *noise]


@pytest.mark.parametrize(
    "p", quick([2**32 - 5, 2**41 - 21, 2**61 - 1], 2**61 - 1), ids=lambda p: f"p{p.bit_length()}"
)
def test_small_primes(p):
    """With one slice, with a second of one bit, and with two."""
    check(p, hard_inputs(p, every_power=True))


@long
@pytest.mark.parametrize(("p", "slice_bits"), [(257, 3), (1021, 5)])
def test_every_input_in_narrow_slices(p, slice_bits):
    check(p, list(range(p)), slice_bits)


@long
@pytest.mark.parametrize("name", FULL_WIDTH)
def test_full_width(name):
    p = load(name).p
    check(p, hard_inputs(p, every_power=name == "sqisign1"))


def test_the_bound_holds_for_every_small_input():
    for p in range(3, 1 << 10, 2):
        assert max(steps_needed(p, a) for a in range(p)) <= proven_steps(p.bit_length())


@pytest.mark.parametrize("name", quick(FULL_WIDTH, "sqisign1"))
def test_the_bound_holds_for_the_slowest_inputs_found(name):
    p, generator = load(name).p, random.Random(0)
    by_chance = max(steps_needed(p, generator.randrange(p)) for _ in range(200))
    assert by_chance < steps_needed(p, *slowest_inputs(p, 1)) <= Inverter.design(p).steps


def test_the_description():
    inverter = Inverter.design(251)
    assert [inverter.result(a) * a % 251 for a in range(1, 251)] == [inverter.scale] * 250
    assert inverter.result(0) == 0
    for a in (-1, 251):
        with pytest.raises(ValueError, match="operand"):
            inverter.result(a)
    with pytest.raises(ValueError, match="odd prime"):
        Inverter.design(2)
